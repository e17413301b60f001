// Integer ops on the bases of linear values, in general registers.
#include "jit/lower/lowering.h"

namespace margay::jit {
namespace {

using ir::Compare;
using ir::Op;

bool comparesIntegers(const Node& node) {
  const auto outcomes = static_cast<u8>(node.mods.compare);
  return node.is(Op::Compare) && !ir::isFloat(node.mods.type) && outcomes > 0 &&
         outcomes < static_cast<u8>(Compare::Num);
}

Reg compareRow(Lowering& l, const Node& node, u32 row, LaneMask lanes) {
  const Reg left = l.values.base(node.args[0], row), right = l.values.base(node.args[1], row);
  return l.b.choose(conditionOf(node.mods.compare, ir::isSigned(node.mods.type)),
                    l.values.sizeOf(node.args[0]), left, right, l.b.constant(lanes),
                    l.b.constant(0));
}

bool lowerCompare(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  if (!comparesIntegers(node) || !l.shapes[node.args[0]].isFlat() ||
      !l.shapes[node.args[1]].isFlat())
    return false;
  const bool uniform = l.shapes[id].isUniform();
  Reg bits = compareRow(l, node, 0, uniform ? kAllLanes : l.geometry.lanesOfRow(0));
  for (u32 row = 1; row < l.geometry.rows && !uniform; ++row)
    bits = l.b.scalar(Code::Or, 4, bits, compareRow(l, node, row, l.geometry.lanesOfRow(row)));
  l.values.defineBits(id, bits);
  return true;
}

/// One base of a pure op, as its emitter gets it.
struct BaseOp {
  Reg base(size_t index) const { return l.values.base(node.args[index], row); }
  std::array<Reg, 2> bases() const { return {base(0), base(1)}; }
  bool isSigned() const { return ir::isSigned(node.mods.type); }

  Lowering& l;
  ValueId id;
  u32 row;
  const Node& node = l.graph[id];
  u8 size = l.values.sizeOf(id);
};
using BaseEmitter = Reg (*)(const BaseOp&);

Reg shift(const BaseOp& o) {
  Builder& b = o.l.b;
  const Node& node = o.node;
  const u8 size = o.size;
  const auto [value, count] = o.bases();
  const u32 width = size * 8U;
  const Code code = node.op == Op::Shl ? Code::ShiftLeft
                    : o.isSigned()     ? Code::ShiftRightSigned
                                       : Code::ShiftRight;
  if (o.l.graph.arg(node, 1).bound < width) return b.scalar(code, size, value, count);
  const Reg last = b.constant(width - 1);
  if (code == Code::ShiftRightSigned)
    return b.scalar(code, size, value, b.choose(Condition::Above, 4, count, last, last, count));
  return b.choose(Condition::Above, 4, count, last, b.constant(0),
                  b.scalar(code, size, value, count));
}

template <Code kCode>
Reg binary(const BaseOp& o) {
  const auto [x, y] = o.bases();
  return o.l.b.scalar(kCode, o.size, x, y);
}

template <Code kCode>
Reg count(const BaseOp& o) {
  return o.l.b.scalar(kCode, o.l.values.sizeOf(o.node.args[0]), o.base(0));
}

template <Compare kKeepsFirst>
Reg extremum(const BaseOp& o) {
  const auto [x, y] = o.bases();
  return o.l.b.choose(conditionOf(kKeepsFirst, o.isSigned()), o.size, x, y, x, y);
}

Reg select(const BaseOp& o) {
  const Reg bits = o.l.values.bits(o.node.args[0]), ifTrue = o.base(1);
  return o.l.b.choose(Condition::Overlap, 4, bits, bits, ifTrue, o.base(2));
}

Reg pack(const BaseOp& o) {
  const auto [low, high] = o.bases();
  return o.l.b.scalar(Code::Or, 8, o.l.b.scalarImm(Code::ShiftLeft, 8, high, 32), low);
}

Reg mulHi32(const BaseOp& o) {
  Builder& b = o.l.b;
  const auto [x, y] = o.bases();
  const Reg left = b.extend(8, x, 4, o.isSigned());
  return b.scalarImm(Code::ShiftRight, 8,
                     b.scalar(Code::Mul, 8, left, b.extend(8, y, 4, o.isSigned())), 32);
}

Reg divide32(const BaseOp& o) {
  Builder& b = o.l.b;
  const auto [x, y] = o.bases();
  const auto resultOf = [&, x = x, y = y](Reg quotient) {
    return o.node.op == Op::Div ? quotient
                                : b.scalar(Code::Sub, 4, x, b.scalar(Code::Mul, 4, quotient, y));
  };
  if (dividesByConstant(o.l.graph, o.node)) {
    const Reciprocal reciprocal(o.l.graph.arg(o.node, 1).bits);
    return resultOf(b.scalarImm(Code::ShiftRight, 8,
                                b.scalarImm(Code::Mul, 8, x, reciprocal.factor), reciprocal.shift));
  }
  // x86 traps on a divisor of zero, and on a signed quotient that is too large. So it divides
  // magnitudes, and by 1 in place of zero.
  const auto negatedBy = [&](Reg signs, Reg value) {
    return o.isSigned() ? b.scalar(Code::Sub, 4, b.scalar(Code::Xor, 4, value, signs), signs)
                        : value;
  };
  const Reg xSigns = b.scalarImm(Code::ShiftRightSigned, 4, x, 31),
            ySigns = b.scalarImm(Code::ShiftRightSigned, 4, y, 31);
  const Reg dividend = negatedBy(xSigns, x), zero = b.constant(0);
  const Reg magnitude =
      b.scalar(Code::Divide, 4, dividend,
               b.choose(Condition::Equal, 4, y, zero, b.constant(1), negatedBy(ySigns, y)));
  return b.choose(Condition::Equal, 4, y, zero, b.constant(~0U),
                  resultOf(negatedBy(b.scalar(Code::Xor, 4, xSigns, ySigns), magnitude)));
}

Reg extend(const BaseOp& o) {
  const ir::Type from = o.node.mods.from;
  if (o.l.shapes[o.id].term != kNone) return o.l.b.constant(0);
  if (o.size == 8 && from == ir::Type::U32) return o.base(0);
  return o.l.b.extend(o.size, o.base(0), ir::bitsOf(from) / 8, ir::isSigned(from));
}

/// Null for an op that only vectors compute.
BaseEmitter baseEmitter(const Node& node) {
  switch (node.op) {
    case Op::Select: return select;
    case Op::Add: return binary<Code::Add>;
    case Op::Sub: return binary<Code::Sub>;
    case Op::Mul: return binary<Code::Mul>;
    case Op::And: return binary<Code::And>;
    case Op::Or: return binary<Code::Or>;
    case Op::Xor: return binary<Code::Xor>;
    case Op::Shl:
    case Op::Shr: return shift;
    case Op::Min: return extremum<Compare::Lt>;
    case Op::Max: return extremum<Compare::Gt>;
    case Op::Popc: return count<Code::CountOnes>;
    case Op::Clz: return count<Code::CountLeadingZeros>;
    case Op::Pack: return pack;
    case Op::MulHi: return node.cls == ir::RegClass::B32 ? mulHi32 : nullptr;
    case Op::Div:
    case Op::Rem: return node.cls == ir::RegClass::B32 ? divide32 : nullptr;
    case Op::Extend: return extend;
    default: return nullptr;
  }
}

}  // namespace

Condition conditionOf(Compare compare, bool isSigned) {
  switch (compare) {
    case Compare::Lt: return isSigned ? Condition::Less : Condition::Below;
    case Compare::Le: return isSigned ? Condition::LessEqual : Condition::BelowEqual;
    case Compare::Gt: return isSigned ? Condition::Greater : Condition::Above;
    case Compare::Ge: return isSigned ? Condition::GreaterEqual : Condition::AboveEqual;
    case Compare::Eq: return Condition::Equal;
    default: return Condition::NotEqual;
  }
}

bool isScalarCompare(const Lowering& l, ValueId id) {
  return comparesIntegers(l.graph[id]) && l.shapes[id].isUniform();
}

bool lowerScalar(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  if (node.cls == ir::RegClass::Pred) return lowerCompare(l, id);
  const BaseEmitter emit = baseEmitter(node);
  if (!l.shapes[id].isLinear() || emit == nullptr) return false;
  // Bit tricks on a flat float stay in the vector registers that hold it.
  const auto inScalars = [&](ValueId arg) {
    return l.graph[arg].cls == ir::RegClass::Pred || l.values.hasBases(arg);
  };
  if (l.shapes[id].isFlat() && !l.wantsScalar[id] && !std::ranges::all_of(node.args, inScalars))
    return false;
  Bases bases{};
  for (u32 row = 0; row < l.values.baseCount(id); ++row) bases[row] = emit({l, id, row});
  l.values.defineBases(id, bases);
  return true;
}

}  // namespace margay::jit
