#include "jit/lower/speculated_address.h"

namespace margay::jit {

using ir::Op;

SpeculatedAddress::SpeculatedAddress(Lowering& lowering, ValueId address) : l_(lowering) {
  const Pattern pattern = patternOf(address);
  bases_ = pattern.bases;
  stride_ = pattern.stride;
}

void SpeculatedAddress::test(Label miss) const {
  for (const Failure& failure : failures_)
    l_.b.branch(failure.condition, 4, failure.value, l_.b.constant(failure.limit), miss);
}

SpeculatedAddress::Pattern SpeculatedAddress::patternOf(ValueId value) {
  if (l_.shapes[value].isLinear()) return ofLinear(value);
  if (l_.speculation.isDeferred(value)) return ofDeferred(value);
  const s64 stride = l_.speculation.strideOf(value);
  const Values::Run run = l_.values.run(value, stride);
  failures_.push_back(
      {Condition::NotEqual, run.agreeing, static_cast<u32>(lowBits(l_.geometry.sliceLanes))});
  return {run.bases, stride};
}

SpeculatedAddress::Pattern SpeculatedAddress::ofLinear(ValueId value) {
  Builder& b = l_.b;
  const Shape& shape = l_.shapes[value];
  Pattern pattern{.stride = shape.stride};
  for (u32 row = 0; row < l_.geometry.rows; ++row) pattern.bases[row] = l_.values.base(value, row);
  if (shape.term == kNone) return pattern;

  const Pattern term = patternOf(shape.term);
  const s64 span = term.stride * (l_.geometry.rowLanes - 1);
  pattern.stride += shape.scale * term.stride;
  for (u32 row = 0; row < l_.geometry.rows; ++row) {
    if (span != 0) {
      const auto [condition, limit] = wrapTest(span, shape.signedTerm);
      failures_.push_back({condition, term.bases[row], limit});
    }
    pattern.bases[row] =
        b.scalar(Code::Add, 8, scaledIndex(b, shape, term.bases[row]), pattern.bases[row]);
  }
  return pattern;
}

SpeculatedAddress::Pattern SpeculatedAddress::ofDeferred(ValueId value) {
  const Node& node = l_.graph[value];
  const Pattern left = patternOf(node.args[0]), right = patternOf(node.args[1]);
  const Code code = node.op == Op::Add   ? Code::Add
                    : node.op == Op::Sub ? Code::Sub
                    : node.op == Op::Mul ? Code::Mul
                                         : Code::ShiftLeft;
  Pattern pattern{.stride = l_.speculation.strideOf(value)};
  for (u32 row = 0; row < l_.geometry.rows; ++row) {
    pattern.bases[row] =
        l_.b.scalar(code, l_.values.sizeOf(value), left.bases[row], right.bases[row]);
  }
  return pattern;
}

std::pair<Condition, u32> wrapTest(s64 span, bool isSigned) {
  const s64 end = span > 0 ? (isSigned ? INT32_MAX : s64{UINT32_MAX}) : (isSigned ? INT32_MIN : 0);
  return {conditionOf(span > 0 ? ir::Compare::Gt : ir::Compare::Lt, isSigned),
          static_cast<u32>(end - span)};
}

Reg scaledIndex(Builder& b, const Shape& shape, Reg index) {
  const auto scale = static_cast<u64>(shape.scale);
  const Reg widened = shape.signedTerm ? b.extend(8, index, 4, true) : index;
  return std::has_single_bit(scale)
             ? b.scalarImm(Code::ShiftLeft, 8, widened, static_cast<u64>(std::countr_zero(scale)))
             : b.scalarImm(Code::Mul, 8, widened, scale);
}

}  // namespace margay::jit
