// The host's float control word.
#pragma once

#include "emulator/ir/op.h"

namespace margay::machine {

/// The MXCSR that rounds so, flushes subnormal operands and results if asked, and never traps.
constexpr u32 floatMode(ir::Round round = ir::Round::Nearest, bool flush = false) {
  constexpr u32 kMaskAll = 0x1f80, kRoundShift = 13, kFlushBoth = 0x8040;
  return kMaskAll | static_cast<u32>(round) << kRoundShift | (flush ? kFlushBoth : 0);
}

/// Unlike _mm_setcsr, this keeps the compiler from moving loads and stores across it.
inline void setFloatMode(u32 mode) { asm volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }

/// While one lasts the thread has the default mode, whatever the program has set. At its end the
/// mode and the exception flags are as they were.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode();

 private:
  u32 sse_;
  u16 x87Control_, x87Flags_ = 0;
};

}  // namespace margay::machine
