// A kernel on a device: its IR, what it needs, and its settings.
#pragma once

#include <atomic>
#include <memory>

#include "emulator/ir/analysis/summary.h"
#include "emulator/module.h"
#include "runtime/code/binary.h"
#include "runtime/config/options.h"
#include "runtime/kernel/kernel_code.h"

namespace margay::runtime {

class KernelStatistics;
class LoadedModule;
class Tiers;
struct Toolchain;

/// Any thread may call any member.
class DeviceKernel {
 public:
  /// Lowers a kernel of a binary whose constant bank on that device is `constants`. Throws
  /// CodeError.
  DeviceKernel(LoadedModule& owner, Binary& binary, const std::string& name, u32 device,
               const Placement& placement, std::span<const std::byte> constants,
               Toolchain& toolchain);
  ~DeviceKernel();

  LoadedModule& owner() const { return owner_; }
  const std::string& name() const { return outline_->name; }
  const std::string& displayName() const { return displayName_; }
  /// All that lowering found but the program.
  const LoweredKernel& traits() const { return traits_; }
  const ir::Kernel& outline() const { return *outline_; }
  CodeFormat format() const { return format_; }
  /// The architecture of the machine code that a GPU would run.
  u32 binaryVersion() const { return binaryVersion_; }
  /// The stack that a thread needs, apart from recursion and `alloca`.
  u32 stackBytes() const { return stackBytes_; }
  /// Whether no cubin tells its registers and its stack.
  bool isEstimated() const { return estimated_; }
  /// How many registers fewer than `traits` says a GPU's own compiler might give it.
  u32 doubtfulRegisters() const { return doubtfulRegisters_; }
  std::span<const std::byte> constants() const { return constants_; }
  /// That of its loop that is likeliest to poll.
  ir::Polling polling() const { return summary_.polling; }
  /// Whether it has preemption points, for a seeded schedule.
  bool preemptible() const { return preemptible_; }
  bool calls(ir::Service service) const { return summary_.calls(service); }
  bool callsDeviceRuntime() const { return calls(ir::Service::DeviceRuntime); }
  bool readsSmId() const { return summary_.readsSmId; }
  KernelStatistics& statistics() const { return statistics_; }

  /// Those made for this context win over those made for the whole device.
  KernelSettings settings() const {
    KernelSettings own = settings_.get();
    own.inherit(deviceSettings_.get());
    return own;
  }
  template <class Change>
  void changeSettings(Change change) {
    settings_.change(change);
  }
  SharedSettings& deviceSettings() const { return deviceSettings_; }

  Tiers& tiers() { return *tiers_; }
  /// Going by the last launch, how many clusters take less time than waking a worker would.
  u64 briefClusters() const { return briefClusters_.load(std::memory_order_relaxed); }
  void setBriefClusters(u64 count) { briefClusters_.store(count, std::memory_order_relaxed); }

 private:
  void findResources(const sass::Resources* cubin, u32 architecture);

  LoadedModule& owner_;
  const std::string displayName_;
  KernelStatistics& statistics_;
  const CodeFormat format_;
  const std::span<const std::byte> constants_;
  const bool preemptible_;
  LoweredKernel traits_;
  const ir::Kernel* outline_ = nullptr;  ///< Its tiers hold it.
  ir::Summary summary_;

  u32 binaryVersion_ = 0, stackBytes_ = 0;
  bool estimated_ = false;
  u32 doubtfulRegisters_ = 0;

  SharedSettings settings_;
  SharedSettings& deviceSettings_;

  std::unique_ptr<Tiers> tiers_;
  std::atomic<u64> briefClusters_ = 0;
};

}  // namespace margay::runtime
