// Ops across the lanes of a warp, in registers: reads of another lane, and the shuffles, ballots,
// reductions and warp barriers whose members are all present.
#include "emulator/semantics/shuffle.h"
#include "jit/lower/calls.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::ShuffleMode;
using x86::kActive;

/// The test of machine::mustStop.
void requireMembers(Lowering& l, const Node& node, HandlerCall& call) {
  Builder& b = l.b;
  const Reg present =
      node.mods.has(ir::kMayLeave) ? b.load(4, x86::inFrame(offsetof(Frame, lanes))) : kActive;
  const Reg absent =
      b.scalar(Code::AndNot, 4, present, b.load(4, x86::inFrame(offsetof(Frame, live))));
  if (l.shapes[node.args[0]].isUniform())
    return b.branch(Condition::Overlap, 4, absent, l.values.base(node.args[0]), call.slowPath());
  const Label slowPath = call.slowPath(), whole = b.newLabel();
  b.branch(Condition::Disjoint, 4, absent, absent, whole);
  const Slices members = l.values.slices(node.args[0]);
  const Reg spread = b.broadcast(4, absent);
  const Slices misses = l.eachSlice(
      [&](u32 s) { return Slice{compareInts(b, 4, Condition::Overlap, spread, members[s].low)}; });
  b.branch(Condition::Overlap, 4, kActive, bitsOf(b, misses, l.geometry.slices), slowPath);
  b.mark(whole);
}

Reg copyOfActive(Lowering& l) {
  const Reg copy = l.b.newScalar();
  l.b.move(copy, kActive);
  return copy;
}

void lowerSync(Lowering& l, ValueId id) {
  HandlerCall call(l, id);
  requireMembers(l, l.graph[id], call);
  call.endChecks();
  if (l.graph[id].bits != 0 && call.isUsed(0)) call.give(0, Bases{copyOfActive(l)});
  call.finish();
}

/// Also for a Match of a value that all lanes have.
void lowerBallot(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  HandlerCall call(l, id);
  const Reg bits = node.op == Op::Match ? l.b.constant(kAllLanes) : l.values.bits(node.args[1]);
  requireMembers(l, node, call);
  call.endChecks();
  const Reg votes = l.b.scalar(Code::And, 4, bits, kActive);
  if (call.isUsed(0) && call.wantsBases(0)) {
    call.give(0, Bases{l.b.scalar(Code::And, 4, votes, l.values.base(node.args[0]))});
  } else if (call.isUsed(0)) {
    const Slices members = l.values.slices(node.args[0]);
    const Reg spread = l.b.broadcast(4, votes);
    call.give(0, l.eachSlice([&](u32 s) {
      return Slice{l.b.vector(Code::vpand, spread, members[s].low)};
    }));
  }
  call.finish();
}

/// Of integers, where every active lane is a member.
void lowerRedux(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  Builder& b = l.b;
  const bool isSigned = ir::isSigned(node.mods.type);
  const auto [code, neutral] = [&]() -> std::pair<Code, u32> {
    switch (node.mods.as<ir::AtomicOp>()) {
      case ir::AtomicOp::And: return {Code::vpand, ~0U};
      case ir::AtomicOp::Or: return {Code::vpor, 0};
      case ir::AtomicOp::Xor: return {Code::vpxor, 0};
      case ir::AtomicOp::Min:
        return {isSigned ? Code::vpminsd : Code::vpminud, isSigned ? INT32_MAX : ~0U};
      case ir::AtomicOp::Max:
        return {isSigned ? Code::vpmaxsd : Code::vpmaxud, isSigned ? 1U << 31 : 0};
      default: return {Code::vpaddd, 0};
    }
  }();
  HandlerCall call(l, id);
  const Slices values = l.values.slices(node.args[1]), active = l.values.active();
  const Reg strangers = b.scalar(Code::AndNot, 4, l.values.base(node.args[0]), kActive);
  requireMembers(l, node, call);
  b.branch(Condition::Overlap, 4, strangers, strangers, call.slowPath());
  call.endChecks();
  Reg total = kNone;
  for (u32 s = 0; s < l.geometry.slices; ++s) {
    const Reg part = b.blend(4, active[s].low, values[s].low, b.splat(neutral));
    total = s == 0 ? part : b.vector(code, total, part);
  }
  for (u32 step = b.sliceLanes() / 2; step > 0; step /= 2)
    total = b.vector(code, total,
                     b.vector(Code::vpermd, b.wordsOf([&](u32 i) { return i ^ step; }), total));
  if (call.isUsed(0)) call.give(0, Bases{b.scalar(Code::FirstElement, 4, total)});
  call.finish();
}

void shuffleByConstants(Lowering& l, const Node& node, const Slices& values, HandlerCall& call) {
  Builder& b = l.b;
  std::array<u32, kWarpSize> sources{};
  LaneMask valid = 0;
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    const auto source = semantics::shuffleSource(node.mods.as<ShuffleMode>(), lane,
                                                 static_cast<u32>(l.graph.arg(node, 2).bits),
                                                 static_cast<u32>(l.graph.arg(node, 3).bits));
    sources[lane] = source.value_or(lane);
    valid |= LaneMask{source.has_value()} << lane;
  }
  if (call.isUsed(1)) call.giveBits(1, b.constant(valid));
  if (!call.isUsed(0)) return;
  std::vector<Reg> vectors;
  for (u32 s = 0; s < l.geometry.slices; ++s) vectors.push_back(values[s].low);
  call.give(0, l.eachSlice([&](u32 s) {
    x86::Words picks{};
    std::copy_n(&sources[s * b.sliceLanes()], b.sliceLanes(), picks.begin());
    return Slice{pickWords(b, vectors, picks)};
  }));
}

/// The vector form of semantics::shuffleSource.
void shuffleByVectors(Lowering& l, const Node& node, const Slices& values, HandlerCall& call) {
  Builder& b = l.b;
  const auto mode = node.mods.as<ShuffleMode>();
  const Slices operands = l.values.slices(node.args[2]), clamps = l.values.slices(node.args[3]);
  const Node& clamp = l.graph.arg(node, 3);
  const auto field = [&](u32 s, s64 shift) {
    if (clamp.isConstant()) return b.splat(clamp.bits >> shift & 31);
    return b.vector(Code::vpand, b.vectorImm(Code::vpsrld, clamps[s].low, shift), b.splat(31));
  };
  Slices outside;
  const Slices results = l.eachSlice([&](u32 s) {
    const Reg lane = b.wordsOf([&](u32 i) { return s * b.sliceLanes() + i; });
    const Reg operand = b.vector(Code::vpand, operands[s].low, b.splat(31)), segment = field(s, 8);
    const Reg start = b.vector(Code::vpand, lane, segment);
    const auto within = [&](Reg bits) {
      return b.vector(Code::vpor, start, b.vector(Code::vpandn, segment, bits));
    };
    const Reg bound = within(field(s, 0));
    const Code step = mode == ShuffleMode::Up     ? Code::vpsubd
                      : mode == ShuffleMode::Down ? Code::vpaddd
                                                  : Code::vpxor;
    const Reg source = mode == ShuffleMode::Index ? within(operand) : b.vector(step, lane, operand);
    outside[s].low = compareInts(
        b, 4, mode == ShuffleMode::Up ? Condition::Less : Condition::Greater, source, bound);
    return Slice{permuteWarp(b, values, b.blend(4, outside[s].low, lane, source))};
  });
  if (call.isUsed(0)) call.give(0, results);
  if (call.isUsed(1)) call.giveBits(1, b.invertLanes(bitsOf(b, outside, l.geometry.slices)));
}

void lowerShuffle(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  HandlerCall call(l, id);
  Slices values = l.values.slices(node.args[1]);
  const Label some = l.b.newLabel(), ready = l.b.newLabel();
  call.slowPath();
  for (u32 s = 0; s < l.geometry.slices; ++s) {
    const Reg copy = l.b.newVector();
    l.b.move(copy, std::exchange(values[s].low, copy));
  }
  l.b.branch(Condition::NotEqual, 4, kActive, l.b.constant(kAllLanes), some);
  {
    // An inactive lane gives zero.
    const Values::Skippable cold(l.values, true);
    l.b.mark(some, true);
    requireMembers(l, node, call);
    const Slices active = l.values.active();
    for (u32 s = 0; s < l.geometry.slices; ++s)
      l.b.move(values[s].low, l.b.blend(4, active[s].low, values[s].low, l.b.splat(0)));
    l.b.jump(ready);
  }
  call.endChecks();
  l.b.mark(ready);
  if (call.wantsBases(0)) {
    Pointer row = x86::inContext(l.native.contextRows);
    storeRow(l, row, values);
    row.index = l.b.scalarImm(Code::ShiftLeft, 4,
                              l.b.scalarImm(Code::And, 4, l.values.base(node.args[2]), 31), 2);
    if (call.isUsed(0)) call.give(0, Bases{l.b.load(4, row)});
    if (call.isUsed(1)) call.giveBits(1, l.b.constant(kAllLanes));
  } else if (l.graph.arg(node, 2).isConstant() && l.graph.arg(node, 3).isConstant()) {
    shuffleByConstants(l, node, values, call);
  } else {
    shuffleByVectors(l, node, values, call);
  }
  call.finish();
}

}  // namespace

bool lowerReadLane(Lowering& l, ValueId id) {
  const ValueId source = l.graph[id].args[0], lane = l.graph[id].args[1];
  const u8 size = l.values.sizeOf(source);
  if (l.shapes[source].isUniform()) {
    l.values.defineBases(id + 1, {l.values.base(source)});
    return true;
  }
  if (!l.shapes[lane].isUniform()) {
    if (size != 4 || l.geometry.lanes() != kWarpSize) return false;
    const Slices values = l.values.slices(source), lanes = l.values.slices(lane);
    l.values.defineSlices(
        id + 1, l.eachSlice([&](u32 s) { return Slice{permuteWarp(l.b, values, lanes[s].low)}; }));
    return true;
  }
  // The value is laid out in the frame just before the loop that goes through its lanes.
  Pointer row = l.reserveInFrame(size * kWarpSize);
  const bool invariant = l.graph.hoisted(l.graph[source].block, l.block) != l.block;
  const BlockId place = invariant ? l.graph.loopOf(l.block)->header - 1 : l.block;
  std::vector<x86::Inst>* here = l.b.appendTo(&l.bodies[place]);
  l.values.moveTo(place);
  storeRow(l, row, l.values.slices(source));
  l.values.moveTo(l.block);
  l.b.appendTo(here);
  row.index = l.b.scalarImm(Code::ShiftLeft, 4, l.values.base(lane), size / 4 + 1);
  l.values.defineBases(id + 1, {l.b.load(size, row)});
  return true;
}

bool lowerCollective(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  if (node.op == Op::Ballot || (node.op == Op::Match && l.shapes[node.args[1]].isUniform())) {
    lowerBallot(l, id);
  } else if (node.op == Op::Shuffle && l.geometry.lanes() == kWarpSize) {
    lowerShuffle(l, id);
  } else if (node.op == Op::Redux && !ir::isFloat(node.mods.type) &&
             l.shapes[node.args[0]].isUniform()) {
    lowerRedux(l, id);
  } else if (node.op == Op::WarpSync || node.op == Op::Reconverge) {
    lowerSync(l, id);
  } else {
    return false;
  }
  return true;
}

}  // namespace margay::jit
