// The versions, and the constants for devices, streams and events that both APIs number alike.
// tests/cuda_shim/abi checks each abi.h against the toolkit's headers.
#pragma once

#include "emulator/base/scalars.h"

namespace margay::shim {

inline constexpr int kCuda11Version = 11080;
inline constexpr int kDriverVersion = 13000;

enum class StreamHandle : u64 { Default = 0, Legacy = 1, PerThread = 2 };

inline constexpr u32 kStreamNonBlocking = 1;
inline constexpr u32 kEventBlockingSync = 1;
inline constexpr u32 kEventDisableTiming = 2;
inline constexpr u32 kEventInterprocess = 4;
inline constexpr u32 kEventExternal = 1;
inline constexpr u32 kDeviceMask = 0xff;
inline constexpr u32 kDeviceScheduleMask = 7;
inline constexpr u32 kDeviceMapHost = 8;
inline constexpr int kCpuDeviceId = -1;
inline constexpr int kInvalidDeviceId = -2;
inline constexpr int kLastCacheConfig = 3;
inline constexpr int kFourByteBanks = 1;
inline constexpr int kLastSharedMemConfig = 2;

enum class PeerAttribute : int {
  PerformanceRank = 1,
  AccessSupported,
  NativeAtomicSupported,
  ArrayAccessSupported,
  OnlyPartialNativeAtomicSupported,
};

}  // namespace margay::shim
