// The host's float control word.
#pragma once

#include <xmmintrin.h>

#include "emulator/ir/op.h"

namespace margay::machine {

/// The MXCSR that rounds so, flushes subnormal operands and results if asked, and never traps.
constexpr u32 floatMode(ir::Round round = ir::Round::Nearest, bool flush = false) {
  constexpr u32 kMaskAll = 0x1f80, kRoundShift = 13, kFlushBoth = 0x8040;
  return kMaskAll | static_cast<u32>(round) << kRoundShift | (flush ? kFlushBoth : 0);
}

/// Unlike _mm_setcsr, this keeps the compiler from moving loads and stores across it.
inline void setFloatMode(u32 mode) { asm volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }

/// Round to nearest, subnormals kept, exceptions masked, whatever the host program has set.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : saved_(_mm_getcsr()) {
    if ((saved_ & ~kStickyFlags) != kDefault) _mm_setcsr(kDefault);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if ((saved_ & ~kStickyFlags) != kDefault) _mm_setcsr(saved_);
  }

 private:
  static constexpr u32 kDefault = floatMode(), kStickyFlags = 0x3f;
  u32 saved_;
};

}  // namespace margay::machine
