#include "tools/profile/profiler.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "runtime/device/device.h"
#include "runtime/grid/grid.h"
#include "runtime/kernel/occupancy.h"
#include "tools/process/wire.h"
#include "tools/profile/counter.h"
#include "tools/source/source_map.h"

namespace margay::tools::profile {
namespace {

/// A kernel's code, and the sum of what its runners have counted.
class Profiled {
 public:
  Profiled(runtime::LoadedKernel& loaded, std::string path);

  runtime::KernelCode& code() { return kernel_.code.value(); }

  void addLaunch(const runtime::Device& device, const runtime::GridPlan& plan) {
    const runtime::Occupancy occupancy(device.specification(), *plan.kernel);
    const machine::Launch& launch = plan.launch;
    const u32 blocks = occupancy.blocksPerSm(launch.block.volume(), launch.dynamicSharedBytes);
    const u64 threads = blocks * alignUp<u64>(launch.block.volume(), kWarpSize);
    const std::lock_guard lock(mutex_);
    record_.registers = occupancy.registersPerThread();
    record_.estimated = plan.kernel->isEstimated();
    record_.addShape({launch.block, launch.dynamicSharedBytes, blocks,
                      static_cast<double>(threads) /
                          device.specification()[runtime::Attribute::MaxThreadsPerMultiprocessor],
                      1, launch.grid.volume()});
  }

  /// What it counts is added to the sum when it goes.
  std::shared_ptr<Counter> makeCounter() {
    return {new Counter(kernel_), [this](Counter* counter) {
              const std::unique_ptr<Counter> owned(counter);
              const std::lock_guard lock(mutex_);
              counter->moveTo(record_);
            }};
  }

  void save() {
    const std::lock_guard lock(mutex_);
    std::ofstream file(path_);
    file << wire::encode(record_);
    file.close();
    if (!file || std::rename(path_.c_str(), (path_ + std::string(kRecordSuffix)).c_str()) != 0)
      runtime::report("cannot keep the profile's counts in " + path_);
  }

 private:
  ProfiledKernel kernel_;
  const std::string path_;
  std::mutex mutex_;
  KernelRecord record_;
};

/// A program is known by the name that it was started with, which may be on the PATH.
std::string pathOf(const std::string& binary) {
  std::error_code error;
  return std::filesystem::canonical(binary == program_invocation_name ? "/proc/self/exe" : binary,
                                    error);
}

std::vector<SourceLine> inlinedCalls(std::span<const SourceFrame> frames,
                                     std::vector<std::string>& files) {
  std::vector<SourceLine> calls;
  for (const SourceFrame& frame : frames.subspan(1)) {
    if (frame.file.empty() || frames[0].file.empty()) continue;
    auto file = std::ranges::find(files, frame.file);
    if (file == files.end()) file = files.emplace(file, frame.file);
    calls.push_back({static_cast<u32>(file - files.begin()), frame.line});
  }
  return calls;
}

Profiled::Profiled(runtime::LoadedKernel& loaded, std::string path)
    : kernel_(loaded), path_(std::move(path)) {
  const ir::Kernel& ir = kernel_.ir;
  record_ = {.name = ir.name,
             .binary = pathOf(loaded.binary.name()),
             .format = kernel_.format,
             .sharedBytes = loaded.marked.staticSharedBytes,
             .stackBytes = ir.localBytes,
             .functions = ir.functions,
             .files = ir.files,
             .loops = kernel_.loops};
  const SourceMap source(loaded, ir);
  for (const ir::OriginId id : kernel_.sites) {
    const ir::Origin& origin = ir.origins[id];
    record_.sites.push_back({origin.function, origin.position,
                             origin.file < ir.files.size() ? origin.file : ir::kNone, origin.line,
                             origin.text, inlinedCalls(source.framesAt(id), record_.files)});
  }
}

class Profiler final : public runtime::Plugin {
 public:
  explicit Profiler(const std::string& folder)
      : prefix_(fmt::format("{}/{:020}-{}", folder,
                            runtime::Clock::now().time_since_epoch().count(), getpid())) {}

  void kernelLoaded(runtime::LoadedKernel& loaded) override {
    kernels_.add(loaded.kernel,
                 std::make_shared<Profiled>(loaded, fmt::format("{}-{:010}", prefix_, count_++)));
  }

  RunnerPlugins gridStarts(const runtime::Device& device, runtime::GridPlan& plan) override {
    const std::shared_ptr<Profiled> profiled = kernels_.of(*plan.kernel);
    profiled->addLaunch(device, plan);
    plan.code = &profiled->code();
    const std::shared_ptr<void> saveAtEnd(nullptr, [profiled](void*) { profiled->save(); });
    return [profiled, saveAtEnd] { return profiled->makeCounter(); };
  }

 private:
  const std::string prefix_;
  std::atomic<u32> count_ = 0;
  runtime::KernelRecords<Profiled> kernels_;
};

}  // namespace

runtime::Plugin* makeProfiler(const std::string& folder) { return new Profiler(folder); }

}  // namespace margay::tools::profile
