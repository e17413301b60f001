// Chooses the form in which a pure op is computed.
#include "jit/analysis/emitters.h"
#include "jit/lower/lowering.h"

namespace margay::jit {
namespace {

using ir::Compare;
using ir::Op;

/// Logic on lane masks is one instruction, unless its operands must first be gathered from vectors.
bool lowerMaskLogic(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  const bool isLogic =
      node.op == Op::Select || node.op == Op::And || node.op == Op::Or || node.op == Op::Xor;
  if (node.cls != ir::RegClass::Pred || !isLogic) return false;
  const auto all = [&](auto has) {
    return std::ranges::all_of(node.args, [&](ValueId arg) { return (l.values.*has)(arg); });
  };
  if (all(&Values::hasSlices) && !all(&Values::hasBits)) return false;
  const Reg first = l.values.bits(node.args[0]), second = l.values.bits(node.args[1]);
  if (node.op == Op::Select) {
    const Reg otherwise = l.b.scalar(Code::AndNot, 4, first, l.values.bits(node.args[2]));
    l.values.defineBits(
        id, l.b.scalar(Code::Or, 4, otherwise, l.b.scalar(Code::And, 4, first, second)));
  } else {
    l.values.defineBits(id, l.b.scalar(node.op == Op::And  ? Code::And
                                       : node.op == Op::Or ? Code::Or
                                                           : Code::Xor,
                                       4, first, second));
  }
  return true;
}

/// Compares consecutive integers with one that is flat by counting how many lie below it.
bool lowerRangeTest(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  if (node.op != Op::Compare ||
      (node.mods.type != ir::Type::S32 && node.mods.type != ir::Type::U32) || l.geometry.rows > 1)
    return false;
  const size_t side = l.shapes[node.args[0]].isFlat() ? 1 : 0;
  const ValueId rising = node.args[side], limit = node.args[1 - side];
  if (l.shapes[rising].stride != 1 || !l.shapes.neverWraps(rising) || !l.shapes[limit].isFlat())
    return false;

  Builder& b = l.b;
  if (node.mods.compare == Compare::Eq && l.graph[limit].bound < kWarpSize &&
      b.constantOf(l.values.base(rising)) == 0) {
    l.values.defineBits(id, b.scalar(Code::ShiftLeft, 4, b.constant(1), l.values.base(limit)));
    return true;
  }
  const auto widened = [&](ValueId value) {
    const bool extends = ir::isSigned(node.mods.type) && l.graph[value].bound > lowBits(31);
    return extends ? b.extend(8, l.values.base(value), 4, true) : l.values.base(value);
  };
  const Reg end = widened(limit), distance = b.scalar(Code::Sub, 8, end, widened(rising));
  // The distance's high word is all ones if it is negative, and else zero.
  const auto from = [&](u32 extra) {
    const Reg within = b.scalar(Code::ShiftLeft, 4, b.constant(kAllLanes << extra), distance);
    return b.choose(Condition::Below, 8, distance, b.constant(kWarpSize), within,
                    b.scalarImm(Code::ShiftRight, 8, distance, 32));
  };
  const auto holds = [&](Compare outcome) {
    return (static_cast<u8>(node.mods.compare) & static_cast<u8>(outcome)) != 0;
  };
  const bool under = holds(side == 0 ? Compare::Lt : Compare::Gt), at = holds(Compare::Eq),
             over = holds(side == 0 ? Compare::Gt : Compare::Lt);
  Reg bits = under != at ? from(0) : b.constant(0);
  if (at != over) bits = under != at ? b.scalar(Code::Xor, 4, bits, from(1)) : from(1);
  l.values.describeBits(id, bits);
  l.values.defineBits(id, under ? b.invertLanes(bits) : bits);
  return true;
}

bool widensSigned(const Node& node) {
  if (node.isConstant()) return static_cast<s64>(node.bits) == static_cast<s32>(node.bits);
  return node.bound <= lowBits(31) || (node.is(Op::Extend) && node.mods.from == ir::Type::S32);
}

Emitter emitterOf(const Node& node) {
  if (node.op == Op::Convert) return conversionEmitter(node.mods);
  return ir::isFloat(node.mods.type) ? floatEmitter(node) : integerEmitter(node);
}

void lowerVector(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  // x86 negates a product for free, and like the GPU it leaves a NaN's sign alone.
  const auto isNegation = [&](size_t i) {
    return l.graph.arg(node, i).is(Op::FNeg) &&
           l.graph.arg(node, i).mods == ir::Mods{.type = node.mods.type};
  };
  const size_t negated = node.op != Op::FFma ? kNone
                         : isNegation(0)     ? 0
                         : isNegation(1)     ? 1
                                             : kNone;
  const bool signedProduct = node.op == Op::Mul && node.cls == ir::RegClass::B64 &&
                             widensSigned(l.graph.arg(node, 0)) &&
                             widensSigned(l.graph.arg(node, 1));

  std::array<Slices, 3> sources;
  for (size_t i = 0; i < node.args.size(); ++i) {
    sources[i] = l.values.slicesFor(id, i == negated ? l.graph.arg(node, i).args[0] : node.args[i]);
  }
  const Emitter emit = emitterOf(node);
  std::array<Slice, 3> previousArgs;
  Slice previous;
  l.values.defineSlices(id, l.eachSlice([&](u32 s) {
    const std::array args{sources[0][s], sources[1][s], sources[2][s]};
    if (std::exchange(previousArgs, args) == args) return previous;
    if (signedProduct)
      return previous = eachHalf([&](Reg x, Reg y) { return l.b.vector(Code::vpmuldq, x, y); },
                                 args[0], args[1]);
    return previous = emit({l, l.b, node, args[0], args[1], args[2], negated != kNone});
  }));
}

}  // namespace

bool hasEmitter(const Node& pure) {
  return pure.op == Op::Approximate || emitterOf(pure) != nullptr;
}

void lowerPure(Lowering& l, ValueId id) {
  if (l.graph[id].is(Op::Approximate)) return lowerApproximation(l, id);
  if (lowerMaskLogic(l, id) || lowerRangeTest(l, id) || lowerScalar(l, id)) return;
  lowerVector(l, id);
}

}  // namespace margay::jit
