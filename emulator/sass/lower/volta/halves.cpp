// Arithmetic on pairs of 16-bit floats.
#include "emulator/recipes/floats.h"
#include "emulator/sass/lower/modifiers.h"
#include "emulator/sass/lower/opcodes.h"
#include "emulator/semantics/evaluate.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;
using ir::Op;

/// With .F32 the low halves are widened first. Adding -0 is how machine code converts one.
Expr inSinglePrecision(Op op, const ir::Mods& mods, const std::vector<Expr>& pairs) {
  constexpr u32 kNegativeZero = 0x8000;
  for (u32 i = 0; i < 2 && op == Op::FAdd && mods.flags == 0; ++i) {
    if (recipes::halfOf(pairs[i], 0).is(kNegativeZero))
      return recipes::halfOf(pairs[1 - i], 0).convert(Type::F32);
  }
  std::vector<Expr> sources;
  for (const Expr& pair : pairs) {
    Expr half = recipes::halfOf(pair, 0);
    if (mods.has(ir::kFtz)) half = half.apply(Op::FMul, {1.0}, {.flags = ir::kFtz});
    sources.push_back(half.convert(Type::F32));
  }
  return op == Op::FFma ? sources[0].apply(op, {sources[1], sources[2]}, mods)
                        : sources[0].apply(op, {sources[1]}, mods);
}

/// The compiler loads many a constant with HFMA2. Halves are computed in software, so their value
/// does not depend on the host's floating-point environment.
template <Op kOp>
void lowerArithmetic(Context& context) {
  context.ignore({"MMA"});
  const ir::Mods mods{.type = takePairType(context), .flags = takeFloatFlags(context)};
  const Operand& result = context.next();
  std::vector<Expr> sources{nextHalves(context, mods.type), nextHalves(context, mods.type)};
  if (kOp == Op::FFma) sources.push_back(nextHalves(context, mods.type));
  if (context.take("F32")) return context.write(result, inSinglePrecision(kOp, mods, sources));
  const Expr &a = sources[0], &b = sources[1], &c = sources.back();
  if (std::ranges::all_of(sources, &Expr::isConstant)) {
    return context.write(result, a.like(semantics::evaluate(kOp, mods, a.operand().bits,
                                                            b.operand().bits, c.operand().bits)));
  }
  context.write(result, kOp == Op::FFma ? a.apply(kOp, {b, c}, mods) : a.apply(kOp, {b}, mods));
}

constexpr Opcode kOpcodes[] = {
    {"HADD2", lowerArithmetic<Op::FAdd>},
    {"HMUL2", lowerArithmetic<Op::FMul>},
    {"HFMA2", lowerArithmetic<Op::FFma>},
};

}  // namespace

std::span<const Opcode> halfOpcodes() { return kOpcodes; }

}  // namespace margay::sass
