// Additions with carries. Machine code adds 64-bit numbers a word at a time; where the two halves
// can be matched, the high one is lowered as a 64-bit addition, in which the JIT can see an
// address.
#pragma once

#include "emulator/sass/lower/context.h"

namespace margay::sass {

/// `value` is without the negation or inversion that `spelling` asks for. The spelling also tells
/// which low word a high word belongs with.
using Addend = CarrySource::Term;

Addend readAddend(Context& context, const Operand& source, Type type = Type::U32);

/// The predicates of an addition. Of the results, the first says that the sum overflowed, and the
/// second that it did so twice. Negation counts as adding the complement and one.
struct Carries {
  std::vector<Operand> results;
  std::vector<Operand> sources;
};

/// The predicates that stand next among the operands, less those at the end that do nothing.
std::vector<Operand> takeCarryResults(Context& context);
std::vector<Operand> takeCarrySources(Context& context);

/// Returns the sum of two or three words, or of two 64-bit values, and writes its carries.
Expr addUp(Context& context, std::vector<Addend> addends, const Carries& carries);

/// The word that LEA.HI takes from high:low shifted left. No `high` stands for the sign of `low`.
Expr shiftedHighWord(const Expr& low, const std::optional<Expr>& high, u64 count, bool ofPair);

}  // namespace margay::sass
