// NVML's calls about a device's memory, and the processes that use it.
#include <unistd.h>

#include "cuda_shim/nvml/calls.h"
#include "runtime/process/process.h"

namespace margay::shim::nvml {
namespace {

struct MemoryInfo {
  u64 total, free, used;
};

struct MemoryInfo2 {
  u32 version;  ///< Its size, and 2 in the top byte.
  u64 total, reserved, free, used;
};

struct ProcessInfo {
  u32 pid;
  u64 usedBytes;
};

struct ProcessInfo2 : ProcessInfo {
  static constexpr u32 kNoMig = ~0U;

  u32 gpuInstance = kNoMig, computeInstance = kNoMig;
};

/// Nothing unless this process has started the emulator, and sees that device.
std::optional<u32> ordinalOf(u32 index) {
  const runtime::System* system = runtime::startedSystem();
  return system != nullptr ? system->ordinalOf(index) : std::nullopt;
}

/// What other processes leave the host short of counts as used.
MemoryInfo memoryOf(u32 index) {
  const u64 total = specificationOf(index).totalMemory();
  const std::optional<u32> ordinal = ordinalOf(index);
  const u64 free = std::min(total, ordinal ? runtime::startedSystem()->budget().freeBytes(*ordinal)
                                           : runtime::MemoryBudget::freeBytesAtStart(total));
  return {total, free, total - free};
}

bool hasContext(u32 ordinal) {
  return std::ranges::any_of(runtime::startedSystem()->contexts(), [&](const auto* context) {
    return context->ordinal() == ordinal && context->isActive();
  });
}

/// Each process has devices of its own, so no other ever uses one.
template <class Info>
Result listProcesses(DeviceHandle handle, u32* count, Info* processes) {
  return describe(handle, {count}, [&](u32 index) {
    const std::optional<u32> ordinal = ordinalOf(index);
    if (!ordinal || !hasContext(*ordinal)) return give(count, 0U);
    if (std::exchange(*count, 1) == 0) return Result::InsufficientSize;
    if (processes == nullptr) return Result::InvalidArgument;
    const u64 used = runtime::startedSystem()->budget().usedBytes(*ordinal);
    return give(processes, Info{ProcessInfo{static_cast<u32>(getpid()), used}});
  });
}

}  // namespace

MARGAY_EXPORT Result nvmlDeviceGetMemoryInfo(DeviceHandle handle, MemoryInfo* memory) {
  return describe(handle, {memory}, [&](u32 index) { return give(memory, memoryOf(index)); });
}

MARGAY_EXPORT Result nvmlDeviceGetMemoryInfo_v2(DeviceHandle handle, MemoryInfo2* memory) {
  return describe(handle, {memory}, [&](u32 index) {
    if (memory->version != (sizeof *memory | 2U << 24)) return Result::VersionMismatch;
    const MemoryInfo now = memoryOf(index);
    return give(memory, {memory->version, now.total, 0, now.free, now.used});
  });
}

MARGAY_EXPORT Result nvmlDeviceGetComputeRunningProcesses(DeviceHandle handle, u32* count,
                                                          ProcessInfo* processes) {
  return listProcesses(handle, count, processes);
}

MARGAY_EXPORT Result nvmlDeviceGetComputeRunningProcesses_v2(DeviceHandle handle, u32* count,
                                                             ProcessInfo2* processes) {
  return listProcesses(handle, count, processes);
}

MARGAY_EXPORT Result nvmlDeviceGetComputeRunningProcesses_v3(DeviceHandle handle, u32* count,
                                                             ProcessInfo2* processes) {
  return listProcesses(handle, count, processes);
}

}  // namespace margay::shim::nvml
