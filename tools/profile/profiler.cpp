#include "tools/profile/profiler.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "runtime/device/device.h"
#include "runtime/kernel/occupancy.h"
#include "tools/process/wire.h"
#include "tools/profile/counter.h"
#include "tools/source/source_map.h"

namespace margay::tools::profile {
namespace {

/// A kernel's code, whose runners count, and the sum of what they have counted.
class Profiled {
 public:
  Profiled(runtime::LoadedKernel& loaded, std::string path);

  runtime::KernelCode& code() { return code_; }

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

  void collect(Counter& counter) {
    const std::lock_guard lock(mutex_);
    counter.moveTo(record_);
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
  class Runner;
  struct Executable;

  ProfiledKernel kernel_;
  const std::string path_;
  std::mutex mutex_;
  KernelRecord record_;
  runtime::KernelCode code_;
};

/// Each has its own observer, so counting takes no lock.
class Profiled::Runner final : public machine::Runner {
 public:
  explicit Runner(Profiled& owner)
      : owner_(owner), counter_(owner.kernel_), inner_(owner.kernel_.code->takeRunner()) {}

  void bind(const machine::Launch& launch, machine::Parking& parking, u32 slot) override {
    launch_ = launch;
    launch_.observer = &counter_;
    inner_->bind(launch_, parking, slot);
  }
  void run(u64 first, u64 count) override {
    try {
      inner_->run(first, count);
    } catch (const machine::Fault&) {
      owner_.collect(counter_);
      throw;
    }
  }
  void unbind() override {
    owner_.collect(counter_);
    inner_->unbind();
  }
  size_t heldBytes() const override { return inner_->heldBytes(); }

 private:
  Profiled& owner_;
  Counter counter_;
  machine::Launch launch_;
  const std::unique_ptr<machine::Runner> inner_;
};

struct Profiled::Executable final : machine::Executable {
  explicit Executable(Profiled& profiled) : owner(profiled) {}
  std::unique_ptr<machine::Runner> makeRunner() const override {
    return std::make_unique<Runner>(owner);
  }

  Profiled& owner;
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
    : kernel_(loaded), path_(std::move(path)), code_(std::make_unique<Executable>(*this), false) {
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

class Profiler final : public runtime::Tool {
 public:
  explicit Profiler(const std::string& folder)
      : prefix_(fmt::format("{}/{:020}-{}", folder,
                            runtime::Clock::now().time_since_epoch().count(), getpid())) {}

  void kernelLoaded(runtime::LoadedKernel loaded) override {
    kernels_.add(loaded.kernel,
                 std::make_shared<Profiled>(loaded, fmt::format("{}-{:010}", prefix_, count_++)));
  }

  std::shared_ptr<void> gridStarts(const runtime::Device& device,
                                   runtime::GridPlan& plan) override {
    const std::shared_ptr<Profiled> profiled = kernels_.of(*plan.kernel);
    profiled->addLaunch(device, plan);
    plan.code = &profiled->code();
    return {nullptr, [profiled](void*) { profiled->save(); }};
  }

 private:
  const std::string prefix_;
  std::atomic<u32> count_ = 0;
  runtime::KernelRecords<Profiled> kernels_;
};

}  // namespace

runtime::Tool* makeProfiler(const std::string& folder) { return new Profiler(folder); }

}  // namespace margay::tools::profile
