#include "runtime/kernel/occupancy.h"

#include <algorithm>

#include "emulator/base/address_map.h"

namespace margay::runtime {
namespace {

// An SM hands out registers in units, and has four equal register files.
constexpr u32 kRegisterUnit = 8;
constexpr u32 kPartitions = 4;
constexpr u32 kPortableClusterBlocks = 8;

u32 warpsOf(u32 threads) { return (threads + kWarpSize - 1) / kWarpSize; }

}  // namespace

u32 Occupancy::boundOnThreads() const {
  u64 threads = device_[Attribute::MaxThreadsPerBlock];
  if (traits_.maxThreads) threads = std::min(threads, traits_.maxThreads->volume());
  if (traits_.requiredThreads) threads = std::min(threads, traits_.requiredThreads->volume());
  return static_cast<u32>(threads);
}

u32 Occupancy::warpsWithin(u32 registers) const {
  const u32 perWarp = alignUp(registersPerThread(), kRegisterUnit) * kWarpSize;
  return registers / kPartitions / perWarp * kPartitions;
}

u32 Occupancy::maxThreadsPerBlock() const {
  return std::min(boundOnThreads(),
                  warpsWithin(device_[Attribute::MaxRegistersPerBlock]) * kWarpSize);
}

u32 Occupancy::maxDynamicSharedBytes() const {
  const u32 total = device_[Attribute::MaxSharedMemoryPerBlock];
  return settings_.maxDynamicSharedBytes.value_or(total -
                                                  std::min(total, traits_.staticSharedBytes));
}

u32 Occupancy::maxClusterBlocks() const {
  const u32 blocks =
      kPortableClusterBlocks * (settings_.largeClustersAllowed.value_or(false) ? 2 : 1);
  return std::min(blocks, traits_.maxClusterBlocks.value_or(blocks));
}

std::optional<Dim3> Occupancy::requiredCluster() const {
  if (traits_.requiredCluster) return traits_.requiredCluster;
  const auto [x, y, z] = settings_.requiredCluster;
  const Dim3 size{x.value_or(0), y.value_or(0), z.value_or(0)};
  return (size.x | size.y | size.z) != 0 ? std::optional(size) : std::nullopt;
}

u32 Occupancy::blocksPerSm(u64 threads, u64 dynamicSharedBytes) const {
  if (threads == 0 || threads > device_[Attribute::MaxThreadsPerBlock] ||
      dynamicSharedBytes > maxDynamicSharedBytes()) {
    return 0;
  }
  const u32 warps = std::min(device_[Attribute::MaxThreadsPerMultiprocessor] / kWarpSize,
                             warpsWithin(device_[Attribute::MaxRegistersPerMultiprocessor]));
  const u64 shared = traits_.staticSharedBytes + dynamicSharedBytes +
                     device_[Attribute::ReservedSharedMemoryPerBlock];
  const u32 byShared = device_[Attribute::MaxSharedMemoryPerMultiprocessor] /
                       alignUp(std::max(static_cast<u32>(shared), 1U), kSharedUnit);
  return std::min({device_[Attribute::MaxBlocksPerMultiprocessor],
                   warps / warpsOf(static_cast<u32>(threads)), byShared});
}

u32 Occupancy::residentBlocks(u64 threads, u64 dynamicSharedBytes) const {
  return blocksPerSm(threads, dynamicSharedBytes) * device_[Attribute::MultiprocessorCount];
}

u32 Occupancy::dynamicSharedBytesFor(u32 blocks) const {
  const u32 share =
      device_[Attribute::MaxSharedMemoryPerMultiprocessor] / blocks / kSharedUnit * kSharedUnit;
  const u32 fixed = traits_.staticSharedBytes + device_[Attribute::ReservedSharedMemoryPerBlock];
  return std::min(share - std::min(share, fixed), maxDynamicSharedBytes());
}

}  // namespace margay::runtime
