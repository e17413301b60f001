// The CC register: what `.CC` writes to it, and what `.X` and the conditions read from it.
#pragma once

#include "emulator/sass/lower/context.h"

namespace margay::sass::pre_volta {

/// Each is a predicate of its own, in the order of kFlagNames.
enum class Flag : u8 {
  Zero,
  Sign,
  Carry,
  Overflow,
  SecondCarry,  ///< IADD3 can carry twice. IADD3.X and XMAD.X read this.
};

Operand operandOf(Flag flag);
Expr readFlag(Context& context, Flag flag);
void writeFlag(Context& context, Flag flag, const Expr& value);
void clearFlags(Context& context, std::initializer_list<Flag> flags);

/// A register that is written, and whether it had `.CC`.
struct Result {
  Operand reg;
  bool setsFlags;
};
Result nextResult(Context& context);

/// Zero and Sign, for an integer or a float. An `extended` one is the upper word of a number, which
/// is zero only if the word before it was.
void writeZeroAndSign(Context& context, const Expr& value, bool extended);
/// The register, and with `.CC` the flags of an operation that cannot carry.
void writeResult(Context& context, const Result& result, const Expr& value, bool extended = false);

/// The outcome of a condition such as NEU or SFT.
Expr testFlags(Context& context, std::string_view condition);

}  // namespace margay::sass::pre_volta
