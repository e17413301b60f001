#include "tools/check/agent/checker.h"

#include <cstdlib>

#include "emulator/base/numbers.h"
#include "emulator/interp/interpreter.h"
#include "runtime/stepping/marked_kernel.h"
#include "tools/check/agent/host_checks.h"
#include "tools/check/agent/kernel_checks.h"

namespace margay::tools::check {
namespace {

/// One launch's code. Its runners are the kernel's own, each with checks of its own.
class CheckedGrid final : public machine::Executable {
 public:
  CheckedGrid(CheckerState& checker, const CheckedKernel& kernel, runtime::KernelCode& code,
              const machine::Launch& launch)
      : checker_(checker),
        kernel_(kernel),
        code_(code),
        started_(checker.workLog.start({Work::Kind::Kernel, &kernel, launch.grid, launch.block})) {}
  ~CheckedGrid() override { checker_.log.flush(); }

  std::unique_ptr<machine::Runner> makeRunner() const override {
    return std::make_unique<Runner>(*this);
  }

 private:
  class Runner final : public machine::Runner {
   public:
    explicit Runner(const CheckedGrid& grid) : grid_(grid) {}

    void bind(const machine::Launch& launch, machine::Parking& parking, u32 slot) override {
      checks_.emplace(grid_.checker_, grid_.kernel_, grid_.started_, launch);
      inner_ = grid_.code_.takeRunner();
      inner_->bind(checks_->launch(), parking, slot);
    }
    void run(u64 first, u64 count) override {
      try {
        inner_->run(first, count);
      } catch (const machine::Fault& fault) {
        checks_->fail(fault);
      } catch (const std::bad_alloc&) {
        grid_.checker_.log.addIncomplete(
            "a kernel was ended because the checker ran out of memory");
        throw;
      }
    }
    void unbind() override {
      inner_->unbind();
      const std::atomic<bool>* cancelled = checks_->launch().cancelled;
      if (cancelled == nullptr || !*cancelled) grid_.code_.giveRunner(std::move(inner_));
      checks_.reset();
    }

   private:
    const CheckedGrid& grid_;
    std::optional<KernelChecks> checks_;
    std::unique_ptr<machine::Runner> inner_;
  };

  CheckerState& checker_;
  const CheckedKernel& kernel_;
  runtime::KernelCode& code_;
  const StartedWork started_;
};

/// Access records name its instructions, so it lasts as long as the process.
struct Instrumented {
  Instrumented(runtime::LoadedKernel& loaded, u32 tools)
      : kernel(std::move(loaded.marked), loaded.module, tools),
        // Code that counts as interpreted would be replaced by the JIT's.
        code(interp::decode(kernel.ir(), interp::DeadRegisters::Reused,
                            [&](const machine::Step& step) {
                              if (step.inst->origin == ir::kNone) return step.handler;
                              Site& site = kernel.sites[step.inst->origin];
                              site.handler = step.handler;
                              return KernelChecks::handlerFor(site, tools);
                            }),
             false) {}

  CheckedKernel kernel;
  runtime::KernelCode code;
};

u64 numberIn(const char* variable) {
  const char* text = std::getenv(variable);
  const std::optional<u64> number = toUnsigned(text != nullptr ? text : "");
  if (!number) throw std::runtime_error(std::string(variable) + " is not as margay check set it");
  return *number;
}

class Checker final : public runtime::Tool {
 public:
  explicit Checker(const std::string& folder)
      : tools_(static_cast<u32>(numberIn(kToolsVariable))), checker_(folder, tools_) {
    limitShadow(numberIn(kShadowVariable));
  }

  void kernelLoaded(runtime::LoadedKernel loaded) override {
    const std::vector<Variable>& variables = loaded.module.variables();
    for (size_t index = 0; index < variables.size(); ++index)
      checker_.allocations.nameVariable(loaded.placement.variables[index], variables[index].name);
    const auto instrumented = std::make_shared<Instrumented>(loaded, tools_);
    kernels_.add(loaded.kernel, instrumented);
    const std::lock_guard lock(mutex_);
    everLoaded_.push_back(instrumented);
  }

  std::shared_ptr<void> gridStarts(const runtime::Device& /*device*/,
                                   runtime::GridPlan& plan) override {
    const std::shared_ptr<Instrumented> instrumented = kernels_.of(*plan.kernel);
    auto code = std::make_shared<runtime::KernelCode>(
        std::make_unique<CheckedGrid>(checker_, instrumented->kernel, instrumented->code,
                                      plan.launch),
        false);
    plan.code = code.get();
    return code;
  }

  void programEnds() override {
    host_.findLeaks();
    checker_.log.flush();
  }

  runtime::MemoryWatcher* memoryWatcher() override {
    hideLibraryAt(__builtin_return_address(0));
    return &host_;
  }
  runtime::TrailMaker trailMaker() override {
    return checker_.wants(kRacecheck) ? makeTrail : nullptr;
  }

 private:
  const u32 tools_;
  CheckerState checker_;
  HostChecks host_{checker_};
  runtime::KernelRecords<Instrumented> kernels_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Instrumented>> everLoaded_;
};

}  // namespace

runtime::Tool* makeChecker(const std::string& folder) { return new Checker(folder); }

}  // namespace margay::tools::check
