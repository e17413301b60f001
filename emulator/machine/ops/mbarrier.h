// The word of an mbarrier.
#pragma once

#include "emulator/ir/op.h"

namespace margay::machine {

/// The word holds each number negated, as Hopper's does.
struct MBarrierState {
  static constexpr u32 kCountBits = ir::kMBarrierCountBits, kByteBits = kCountBits + 1;
  static constexpr u32 kExpectedShift = 1, kBytesShift = kExpectedShift + kCountBits;
  static constexpr s64 kLimit = lowBits(kCountBits);

  u64 phase = 0;
  s64 expected = 0;  ///< The arrivals that each later phase needs.
  s64 pending = 0;   ///< The arrivals that this phase still needs.
  s64 bytes = 0;     ///< Promised less delivered.

  static MBarrierState of(u64 word) {
    const auto count = [&](u32 shift) { return static_cast<s64>(-(word >> shift) & kLimit); };
    const s64 bytes = static_cast<s64>(word << (64 - kBytesShift - kByteBits)) >> (64 - kByteBits);
    return {word >> ir::kMBarrierPhaseShift, count(kExpectedShift),
            count(ir::kMBarrierPendingShift), -bytes};
  }

  u64 word() const {
    const auto field = [](s64 value, u32 bits) { return static_cast<u64>(-value) & lowBits(bits); };
    return phase << ir::kMBarrierPhaseShift | field(expected, kCountBits) << kExpectedShift |
           field(pending, kCountBits) << ir::kMBarrierPendingShift |
           field(bytes, kByteBits) << kBytesShift;
  }
};

}  // namespace margay::machine
