// The address map: where the memory spaces appear among generic addresses, and how shared memory is
// laid out.
#pragma once

#include "emulator/base/scalars.h"

namespace margay {

// A generic address is a window plus an address in its space. The windows lie above every host
// address. All other generic addresses are global.
inline constexpr u64 kWindowBytes = u64{1} << 32;
inline constexpr DevicePtr kSharedWindow = 0x8001 * kWindowBytes;
inline constexpr DevicePtr kLocalWindow = 0x8002 * kWindowBytes;
inline constexpr DevicePtr kParamWindow = 0x8003 * kWindowBytes;

// Code with 32-bit pointers, and all machine code before Pascal, needs windows below 4 GiB. These
// are second views of the start of two of those above.
inline constexpr u64 kShortWindowBytes = u64{1} << 24;
inline constexpr DevicePtr kShortSharedWindow = 0xfd * kShortWindowBytes;
inline constexpr DevicePtr kShortLocalWindow = 0xfe * kShortWindowBytes;

inline constexpr u32 kConstantBankBytes = 64 * 1024;

inline constexpr u32 kReservedSharedBytes = 1024;

/// The bytes of each block's shared memory that the system keeps, before and after the block's own.
struct ReservedShared {
  u32 leading = 0, trailing = 0;

  constexpr u32 bytes() const { return leading + trailing; }
};

/// For machine code of sm_`architecture`. PTX is always laid out as on sm_90.
constexpr ReservedShared reservedShared(u32 architecture) {
  if (architecture >= 90) return {.leading = kReservedSharedBytes};
  return {.trailing = architecture >= 80 ? kReservedSharedBytes : 0};
}

/// Shared memory is allocated, and so checked, in pieces of this size.
inline constexpr u32 kSharedUnit = 128;

/// A shared address below 1 << kClusterRankShift is the block's own. Above that, the high bits are
/// one more than the rank of a block in the cluster.
inline constexpr u32 kClusterRankShift = 24;

}  // namespace margay
