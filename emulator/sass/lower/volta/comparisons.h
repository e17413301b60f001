// The parts that every instruction which compares is made of.
#pragma once

#include "emulator/sass/lower/context.h"

namespace margay::sass {

inline constexpr Choice<ir::Compare> kComparisons[] = {
    {"LT", ir::Compare::Lt},   {"EQ", ir::Compare::Eq},   {"LE", ir::Compare::Le},
    {"GT", ir::Compare::Gt},   {"NE", ir::Compare::Ne},   {"GE", ir::Compare::Ge},
    {"NUM", ir::Compare::Num}, {"NAN", ir::Compare::Nan}, {"LTU", ir::Compare::Ltu},
    {"EQU", ir::Compare::Equ}, {"LEU", ir::Compare::Leu}, {"GTU", ir::Compare::Gtu},
    {"NEU", ir::Compare::Neu}, {"GEU", ir::Compare::Geu}, {"F", ir::Compare::Never},
    {"T", ir::Compare::Always}};

/// Every outcome is combined with a predicate source.
class Combiner {
 public:
  explicit Combiner(Context& context)
      : op_(context.require(kOps)), other_(context.source(Type::Pred)) {}

  Expr operator()(const Expr& outcome) const { return outcome.apply(op_, {other_}); }

 private:
  static constexpr Choice<ir::Op> kOps[] = {
      {"AND", ir::Op::And}, {"OR", ir::Op::Or}, {"XOR", ir::Op::Xor}};

  ir::Op op_;
  Expr other_;
};

/// The first predicate gets the outcome, and the second its negation, each combined.
void writeBothWays(Context& context, std::span<const Operand, 2> results, const Combiner& combine,
                   const Expr& outcome);

/// Compares the next two operands as the modifiers say.
Expr compareFloats(Context& context, Type type);

/// What a true outcome is written as: 1.0 with .BF, and otherwise all ones.
Expr takeTruth(Context& context, Type type);

}  // namespace margay::sass
