// Finds the divisions that compilers and programs spell as products. Only as Div and Rem do those
// by constants have bounds and shapes. Every integer dividend here is a word below 2^31.
#include "jit/passes/folder.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::RegClass;
using ir::Type;
__extension__ using u128 = unsigned __int128;

/// The divisor for which `n * factor >> count` is the quotient of every n up to `most`; else 0.
u64 divisorOf(u64 factor, u64 count, u64 most) {
  if (factor == 0 || count >= 64) return 0;
  const u128 unit = u128{1} << count, divisor = (unit + factor - 1) / factor;
  if (u128{factor} * most < unit) return most + 1;
  return (divisor * factor - unit) * most < unit ? static_cast<u64>(divisor) : 0;
}

}  // namespace

std::optional<std::array<ValueId, 2>> Folder::factorsOf(ValueId id) {
  const Node node = graph_[id];
  if (node.is(Op::Mul)) return std::array{node.args[0], node.args[1]};
  const u64 count = graph_.constantOperand(node, Op::Shl).value_or(64);
  if (count >= ir::bitsOf(node.cls)) return std::nullopt;
  return std::array{node.args[0], constant(node.cls, u64{1} << count)};
}

ValueId Folder::wordOf(ValueId wide, bool isSigned) {
  const Node& node = graph_[wide];
  if (node.isConstant()) {
    const u64 extended =
        isSigned ? static_cast<u64>(s64{static_cast<s32>(node.bits)}) : node.bits & lowBits(32);
    return extended == node.bits ? constant(RegClass::B32, node.bits) : kNone;
  }
  const bool extends = node.is(Op::Extend) && graph_.arg(node, 0).cls == RegClass::B32 &&
                       (node.isSmall() || node.mods.from == (isSigned ? Type::S32 : Type::U32));
  return extends ? node.args[0] : kNone;
}

/// Machine code adds a word to the high half of a product as a 64-bit addend whose low word is
/// zero.
ValueId Folder::highWordOfSum(const Node& sum) {
  for (size_t side = 0; side < 2 && sum.is(Op::Add); ++side) {
    const Node addend = graph_.arg(sum, side);
    if (!addend.is(Op::Pack) || graph_.arg(addend, 0).bound != 0) continue;
    const ValueId other = sum.args[1 - side];
    ValueId high = word(other, 1);
    const auto factors = factorsOf(other);
    for (const bool isSigned : {true, false}) {
      if (!factors) break;
      const ValueId x = wordOf((*factors)[0], isSigned), y = wordOf((*factors)[1], isSigned);
      if (x != kNone && y != kNone)
        high = pure(Op::MulHi, {.type = isSigned ? Type::S32 : Type::U32}, {x, y});
    }
    return pure(Op::Add, {.type = Type::U32}, {high, addend.args[1]});
  }
  return kNone;
}

ValueId Folder::quotientByShift(const Node& shifted, u64 count, bool isSigned) {
  const auto quotient = [&](ValueId dividend, u64 factor, u64 shift) {
    if (dividend == kNone || !graph_[dividend].isSmall()) return kNone;
    const u64 divisor = divisorOf(factor, shift, graph_[dividend].bound);
    return divisor != 0 && divisor <= lowBits(32)
               ? withConstant(Op::Div, Type::U32, dividend, divisor)
               : kNone;
  };
  if (shifted.cls == RegClass::B64) {
    // A shift by 32 is how machine code takes a high word, which the joiner must still see.
    const std::optional<u64> factor = graph_.constantOperand(shifted, Op::Mul);
    if (!factor || *factor > lowBits(32) || count <= 32) return kNone;
    const ValueId found = quotient(wordOf(shifted.args[0], false), *factor, count);
    return found == kNone ? kNone
                          : pure(Op::Extend, {.type = Type::U64, .from = Type::U32}, {found});
  }
  for (size_t side = 0; side < (shifted.is(Op::Add) ? 2 : 1); ++side) {
    const bool adds = shifted.is(Op::Add);
    const Node high = adds ? graph_.arg(shifted, side) : shifted;
    const std::optional<u64> bits = graph_.constantOperand(high, Op::MulHi);
    if (!bits || (adds && shifted.args[1 - side] != high.args[0])) continue;
    const s64 factor =
        (ir::isSigned(high.mods.type) ? s64{static_cast<s32>(*bits)} : static_cast<s64>(*bits)) +
        (adds ? s64{1} << 32 : 0);
    // Past this, the sum could have its sign set.
    if (factor < 0 || (isSigned && factor > s64{1} << 32 && !shifted.isSmall())) return kNone;
    return quotient(high.args[0], static_cast<u64>(factor), 32 + count);
  }
  return kNone;
}

/// ptxas divides with a reciprocal that is rounded down, and then steps the quotient up and the
/// remainder down if the remainder is too large.
ValueId Folder::quotientByCorrection(const Node& selection) {
  const Node test = graph_.arg(selection, 0);
  const u64 divisor = graph_.constantOperand(test, Op::Compare).value_or(0);
  const bool below = test.mods.compare == ir::Compare::Lt;
  if (selection.cls != RegClass::B32 || divisor == 0 || divisor > lowBits(31) ||
      test.mods.type != Type::U32 || (!below && test.mods.compare != ir::Compare::Ge)) {
    return kNone;
  }
  const ValueId remainder = test.args[0], kept = selection.args[below ? 1 : 2];
  const Node stepped = graph_.arg(selection, below ? 2 : 1);
  const std::optional<u64> step = graph_.constantOperand(stepped, Op::Add);
  if (!step || stepped.args[0] != kept) return kNone;

  // The estimate is among the last few operands of the remainder.
  std::vector<ValueId> near{remainder};
  for (size_t next = 0; next < std::min<size_t>(near.size(), 8); ++next) {
    const ValueId estimate = near[next];
    const Node node = graph_[estimate];
    const std::optional<u64> inverse = graph_.constantOperand(node, Op::MulHi);
    if (!inverse) {
      if (node.kind == Node::Kind::Pure)
        near.insert(near.end(), node.args.begin(), node.args.end());
      continue;
    }
    const Node& dividend = graph_.arg(node, 0);
    constexpr u64 kUnit = u64{1} << 32;
    if (node.mods.type != Type::U32 || !dividend.isSmall() || *inverse * divisor > kUnit ||
        (kUnit - *inverse * divisor) * dividend.bound >= divisor * kUnit) {
      continue;
    }
    WordSum difference = joiner_.newSum();
    difference.add(remainder, 1);
    difference.add(estimate, static_cast<u32>(divisor));
    difference.add(node.args[0], ~0U);
    if (!difference.isZero()) continue;
    if (kept == estimate && *step == 1)
      return withConstant(Op::Div, Type::U32, node.args[0], divisor);
    if (kept == remainder && *step + divisor == kUnit)
      return withConstant(Op::Rem, Type::U32, node.args[0], divisor);
  }
  return kNone;
}

ValueId Folder::remainderBySum(const Node& sum) {
  for (size_t side = sum.op == Op::Add ? 0 : 1; side < 2; ++side) {
    const Node& product = graph_.arg(sum, side);
    const u64 count = graph_.constantOperand(product, Op::Shl).value_or(32);
    const u64 factor =
        count < 32 ? u64{1} << count : graph_.constantOperand(product, Op::Mul).value_or(0);
    if (factor == 0) continue;
    const Node& quotient = graph_.arg(product, 0);
    const u64 shift = graph_.constantOperand(quotient, Op::Shr).value_or(32);
    const u64 divisor =
        shift < 32 ? u64{1} << shift : graph_.constantOperand(quotient, Op::Div).value_or(0);
    const ValueId dividend = sum.args[1 - side];
    if (divisor != 0 && divisor <= lowBits(31) && quotient.args[0] == dividend &&
        graph_[dividend].isSmall() &&
        static_cast<u32>(sum.op == Op::Add ? 0 - factor : factor) == divisor) {
      return withConstant(Op::Rem, Type::U32, dividend, divisor);
    }
  }
  return kNone;
}

ValueId Folder::rounded(RoundedOp op, ValueId lastStep) {
  const std::optional<Residual> residual = residualOf(graph_, lastStep);
  if (!residual) return kNone;
  ir::Mods mods{.type = graph_[lastStep].mods.type};
  const auto negated = [&, plain = mods](ValueId id) {
    return graph_[id].is(Op::FNeg) ? graph_[id].args[0] : pure(Op::FNeg, plain, {id});
  };
  if (op == RoundedOp::FlushedQuotient || op == RoundedOp::FlushedRoot) mods.flags = ir::kFtz;
  if (op == RoundedOp::Root || op == RoundedOp::FlushedRoot)
    return pure(Op::FSqrt, mods, {residual->addend});
  const ValueId dividend = residual->negated ? negated(residual->addend) : residual->addend;
  return pure(Op::FDiv, mods,
              {dividend, residual->negated ? residual->factor : negated(residual->factor)});
}

}  // namespace margay::jit
