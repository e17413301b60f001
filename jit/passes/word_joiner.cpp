#include "jit/passes/word_joiner.h"

#include "jit/passes/folder.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::RegClass;
using ir::Type;

constexpr u32 kDeepest = 16, kDeepestSum = 3;

bool isShiftByConstant(const Graph& graph, const Node& node) {
  return node.is(Op::Shr) && graph.arg(node, 1).isConstant();
}

}  // namespace

ValueId wholeOfLowWord(const Graph& graph, ValueId id) {
  const Node& node = graph[id];
  const bool cuts = node.is(Op::Extend) && node.cls == RegClass::B32 &&
                    node.mods.from == Type::U32 && graph.arg(node, 0).cls == RegClass::B64;
  return cuts ? node.args[0] : kNone;
}

ValueId wholeOfHighWord(const Graph& graph, ValueId id) {
  const ValueId shifted = wholeOfLowWord(graph, id);
  if (shifted == kNone) return kNone;
  const Node& shift = graph[shifted];
  return isShiftByConstant(graph, shift) && graph.arg(shift, 1).bits == 32 ? shift.args[0] : kNone;
}

ValueId WordJoiner::join(ValueId low, ValueId high, BlockId block) {
  if (const ValueId whole = wholeOfHighWord(graph_, high); whole != kNone)
    return confirm(whole, low);
  if (isShiftByConstant(graph_, graph_[high])) return joinShift(low, high);
  const bool selects = graph_[low].is(Op::Select) && graph_[high].is(Op::Select) &&
                       graph_[low].args[0] == graph_[high].args[0];
  if ((!selects && !graph_[high].is(Op::Add)) || depth_ == kDeepest) return kNone;
  if (const auto known = joined_.find({low, high}); known != joined_.end()) {
    if (known->second == kNone) return kNone;
    const BlockId place = graph_[known->second].block;
    if (graph_.dominates(place, block) && graph_.inLoopsOf(place, block)) return known->second;
  }
  ++depth_;
  const ValueId joined = selects ? joinSelects(low, high) : joinSum(low, high, block);
  --depth_;
  return joined_[{low, high}] = joined;
}

/// A 64-bit product is a wide product of the low words, with two cross products added to its high
/// word.
ValueId WordJoiner::joinSum(ValueId low, ValueId high, BlockId block) {
  for (size_t side = 0; side < 2; ++side) {
    if (sums_ == kDeepestSum) break;
    ++sums_;
    const ValueId whole = join(low, graph_[high].args[side], block);
    --sums_;
    if (whole == kNone) continue;
    const ValueId joined = addToHighWord(whole, graph_[high].args[1 - side]);
    lowWords_.emplace(joined, low);
    return joined;
  }
  return kNone;
}

ValueId WordJoiner::addToHighWord(ValueId whole, ValueId word, u32 depth) {
  const Node sum = graph_[whole], addend = graph_[word];
  if (addend.is(Op::Add) && depth < kDeepestSum) {
    return addToHighWord(addToHighWord(whole, addend.args[0], depth + 1), addend.args[1],
                         depth + 1);
  }
  const auto plus = [&](ValueId x, ValueId y) {
    return folder_.pure(Op::Add, {.type = Type::U64}, {x, y});
  };
  if (const ValueId product = addToFactor(whole, word); product != kNone) return product;
  for (size_t side = 0; side < 2 && sum.is(Op::Add); ++side) {
    if (const ValueId product = addToFactor(sum.args[side], word); product != kNone)
      return plus(product, sum.args[1 - side]);
  }
  const ValueId wide = folder_.pure(Op::Extend, {.type = Type::U64, .from = Type::U32}, {word});
  return plus(whole, folder_.withConstant(Op::Shl, Type::U64, wide, 32));
}

/// `x * y + (high * y << 32)` is `Pack(x, high) * y`, if x is a word.
ValueId WordJoiner::addToFactor(ValueId product, ValueId word) {
  const auto wide = folder_.factorsOf(product), cross = folder_.factorsOf(word);
  for (size_t i = 0; i < 4 && wide && cross; ++i) {
    const ValueId x = folder_.wordOf((*wide)[i / 2], false), y = (*wide)[1 - i / 2];
    if (x == kNone || confirm(y, (*cross)[i % 2]) == kNone) continue;
    const ValueId longer = folder_.pack(x, (*cross)[1 - i % 2]);
    return folder_.pure(Op::Mul, {.type = Type::U64}, {longer, y});
  }
  return kNone;
}

ValueId WordJoiner::joinSelects(ValueId low, ValueId high) {
  const auto side = [&](size_t index) {
    return folder_.pack(graph_[low].args[index], graph_[high].args[index]);
  };
  const ValueId ifTrue = side(1), ifFalse = side(2);
  if (graph_[ifTrue].is(Op::Pack) && graph_[ifFalse].is(Op::Pack)) return kNone;
  const ValueId joined =
      folder_.pure(Op::Select, {.type = Type::U64}, {graph_[low].args[0], ifTrue, ifFalse});
  lowWords_.emplace(joined, low);
  return joined;
}

/// A word shifted right is the high half of that word, extended and shifted left.
ValueId WordJoiner::joinShift(ValueId low, ValueId high) {
  const Node shift = graph_[high];
  const u64 count = graph_.arg(shift, 1).bits;
  if (count >= 32) return kNone;
  const ValueId wide =
      folder_.pure(Op::Extend, {.type = Type::U64, .from = shift.mods.type}, {shift.args[0]});
  if (count == 31 && ir::isSigned(shift.mods.type) && confirm(wide, low) != kNone) return wide;
  return confirm(folder_.withConstant(Op::Shl, Type::U64, wide, 32 - count), low);
}

ValueId WordJoiner::confirm(ValueId whole, ValueId low) {
  WordSum difference(graph_, lowWords_);
  difference.add(whole, 1);
  difference.add(low, ~0U);
  if (!difference.isZero()) return kNone;
  lowWords_.emplace(whole, low);
  return whole;
}

}  // namespace margay::jit
