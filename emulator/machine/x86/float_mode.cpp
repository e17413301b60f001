#include "emulator/machine/x86/float_mode.h"

#include <xmmintrin.h>

#include <cfenv>

namespace margay::machine {
namespace {

constexpr u32 kFlags = 0x3f;
/// The x87 unit has a mode of its own, from which `strtod` and `printf` take their rounding.
/// Nothing here computes with it, so its flags need no watching.
constexpr u16 kDefaultX87Control = 0x37f;

u16 x87Control() {
  u16 word = 0;
  asm volatile("fnstcw %0" : "=m"(word));
  return word;
}

/// Returns the flags that it had. `fldcw` would trap on an exception that is flagged and not
/// masked.
u16 exchangeX87(u16 control, u16 flags) {
  std::fenv_t state;
  asm volatile("fnstenv %0" : "=m"(state));
  const auto before = static_cast<u16>(state.__status_word & kFlags);
  state.__control_word = control;
  state.__status_word = static_cast<u16>((state.__status_word & ~kFlags) | flags);
  asm volatile("fldenv %0" : : "m"(state));
  return before;
}

}  // namespace

DefaultFloatMode::DefaultFloatMode() : sse_(_mm_getcsr()), x87Control_(x87Control()) {
  if ((sse_ & ~kFlags) != floatMode()) setFloatMode(floatMode());
  if (x87Control_ != kDefaultX87Control) x87Flags_ = exchangeX87(kDefaultX87Control, 0);
}

DefaultFloatMode::~DefaultFloatMode() {
  if (x87Control_ != kDefaultX87Control) exchangeX87(x87Control_, x87Flags_);
  if (sse_ != _mm_getcsr()) setFloatMode(sse_);
}

}  // namespace margay::machine
