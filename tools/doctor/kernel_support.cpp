#include "tools/doctor/kernel_support.h"

#include <fmt/core.h>

#include <atomic>
#include <future>

#include "emulator/ptx/load.h"
#include "emulator/sass/load.h"
#include "tools/doctor/instruction_forms.h"

namespace margay::tools::doctor {
namespace {

class Survey {
 public:
  Survey(const std::vector<dump::Image>& images, Depth depth) : images_(images), depth_(depth) {}

  /// Several threads may call it at once.
  void work() {
    std::optional<FormReader> reader;
    if (depth_ == Depth::NewForms) reader.emplace();
    for (size_t index = 0; (index = next_++) < images_.size();) {
      try {
        lower(images_[index], reader);
      } catch (const CodeError& error) {
        const std::lock_guard lock(mutex_);
        support_.moduleFailures.insert(error.what());
      }
    }
  }

  KernelSupport take() { return std::move(support_); }

 private:
  void lower(const dump::Image& image, std::optional<FormReader>& reader) {
    constexpr DevicePtr kAnyAddress = u64{1} << 32;
    const bool isPtx = image.isa == Isa::Ptx;
    std::string code = image.unpack();
    std::map<std::string, Forms> forms;
    if (reader && !isPtx) forms = reader->read(code);
    const std::unique_ptr<Module> module = (isPtx ? ptx::load : sass::load)(
        std::move(code), fmt::format("sm_{}.{}", image.architecture, isPtx ? "ptx" : "cubin"));
    const Placement placement{std::vector(module->variables().size(), kAnyAddress), kAnyAddress};
    for (const std::string& name : module->kernels()) {
      const auto own = forms.find(name);
      if (!needsLowering(name, own != forms.end() && known_.hasAll(own->second))) continue;
      try {
        module->lower(name, placement);
        if (own != forms.end()) known_.add(own->second);
      } catch (const CodeError& error) {
        const std::lock_guard lock(mutex_);
        support_.failures[name] = error.what();
      }
    }
  }

  bool needsLowering(const std::string& kernel, bool repeatsForms) {
    const std::lock_guard lock(mutex_);
    if (!support_.kernels.insert(kernel).second) return false;
    support_.skippedSome |= repeatsForms;
    return !repeatsForms;
  }

  const std::vector<dump::Image>& images_;
  const Depth depth_;
  std::atomic<size_t> next_ = 0;
  KnownForms known_;
  std::mutex mutex_;
  KernelSupport support_;
};

}  // namespace

KernelSupport findSupport(const std::vector<dump::Image>& images, Depth depth, u32 threads) {
  Survey survey(images, depth);
  std::vector<std::future<void>> helpers(std::min<size_t>(threads, images.size()));
  for (std::future<void>& helper : helpers)
    helper = std::async(std::launch::async, [&] { survey.work(); });
  for (std::future<void>& helper : helpers) helper.get();
  return survey.take();
}

}  // namespace margay::tools::doctor
