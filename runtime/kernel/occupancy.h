// What a kernel may ask of the device, and how many of its blocks fit on it at once.
#pragma once

#include "runtime/config/specification.h"
#include "runtime/kernel/kernel.h"

namespace margay::runtime {

class Occupancy {
 public:
  Occupancy(const Specification& device, const DeviceKernel& kernel)
      : Occupancy(device, kernel, kernel.settings()) {}
  Occupancy(const Specification& device, const DeviceKernel& kernel, KernelSettings settings)
      : device_(device),
        traits_(kernel.traits()),
        settings_(std::move(settings)),
        registers_(traits_.registerCount) {}

  Occupancy withFewerRegisters(u32 count) const {
    Occupancy other = *this;
    other.registers_ -= count;
    return other;
  }

  /// What the device and the kernel's launch bounds allow, and what its registers then leave.
  u32 boundOnThreads() const;
  u32 maxThreadsPerBlock() const;
  u32 registersPerThread() const { return std::max(registers_, 1U); }
  u32 maxDynamicSharedBytes() const;
  u32 maxClusterBlocks() const;
  /// The cluster size fixed by the kernel's code or by its settings.
  std::optional<Dim3> requiredCluster() const;

  /// Zero if such a block cannot be launched.
  u32 blocksPerSm(u64 threads, u64 dynamicSharedBytes) const;
  u32 residentBlocks(u64 threads, u64 dynamicSharedBytes) const;
  /// The most dynamic shared memory with which `blocks` blocks fit on an SM.
  u32 dynamicSharedBytesFor(u32 blocks) const;

 private:
  u32 warpsWithin(u32 registers) const;

  const Specification& device_;
  const LoweredKernel& traits_;
  const KernelSettings settings_;
  u32 registers_;
};

}  // namespace margay::runtime
