#include "runtime/grid/watched_code.h"

#include "runtime/device/device.h"

namespace margay::runtime {
namespace {

/// Borrows one of the code's own runners for as long as it is bound.
class WatchedRunner final : public machine::Runner {
 public:
  WatchedRunner(KernelCode& code, const Plugin::RunnerPlugins& plugins)
      : code_(code), plugins_(plugins) {}

  void bind(const machine::Launch& launch, machine::Parking& parking, u32 slot) override {
    plugin_ = plugins_();
    launch_ = launch;
    launch_.observer = plugin_.get();
    inner_ = code_.takeRunner();
    inner_->bind(launch_, parking, slot);
  }

  void run(u64 first, u64 count) override {
    try {
      inner_->run(first, count);
    } catch (const std::exception& error) {
      if (plugin_) plugin_->runnerFails(error);
      throw;
    }
  }

  void unbind() override {
    inner_->unbind();
    if (!*launch_.cancelled) code_.giveRunner(std::move(inner_));
    plugin_.reset();
  }

 private:
  KernelCode& code_;
  const Plugin::RunnerPlugins& plugins_;
  std::shared_ptr<Plugin> plugin_;
  machine::Launch launch_;
  std::unique_ptr<machine::Runner> inner_;
};

class WatchedCode final : public machine::Executable {
 public:
  WatchedCode(KernelCode& code, Plugin::RunnerPlugins plugins)
      : code_(code), plugins_(std::move(plugins)) {}

  std::unique_ptr<machine::Runner> makeRunner() const override {
    return std::make_unique<WatchedRunner>(code_, plugins_);
  }

 private:
  KernelCode& code_;
  const Plugin::RunnerPlugins plugins_;
};

}  // namespace

std::unique_ptr<KernelCode> watchGrid(const Device& device, GridPlan& plan) {
  if (device.plugin() == nullptr) return nullptr;
  Plugin::RunnerPlugins plugins = device.plugin()->gridStarts(device, plan);
  auto code =
      std::make_unique<KernelCode>(std::make_unique<WatchedCode>(*plan.code, std::move(plugins)));
  plan.code = code.get();
  return code;
}

}  // namespace margay::runtime
