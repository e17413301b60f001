// Ops across the lanes of a warp, in registers: reads of another lane, and the shuffles, ballots
// and warp barriers whose members are all present.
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
  Reg content = b.constant(0);
  for (u32 s = 0; s < l.geometry.slices; ++s) {
    const Reg missing = b.vector(Code::vpand, spread, members[s].low);
    const Reg signs = b.scalar(Code::Signs, 4, b.vector(Code::vpcmpeqd, missing, b.splat(0)));
    content =
        b.scalar(Code::Add, 4, content, b.scalarImm(Code::ShiftLeft, 4, signs, s * kSliceLanes));
  }
  b.branch(Condition::Overlap, 4, kActive, b.scalarImm(Code::Xor, 4, content, kAllLanes), slowPath);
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
  call.give(0, l.eachSlice([&](u32 s) {
    const auto sourceOf = [&](u32 i) { return sources[s * kSliceLanes + i]; };
    Reg result = kNone;
    for (u32 from = 0; from < kMaxSlices; ++from) {
      s64 taken = 0;
      bool moves = false;
      for (u32 i = 0; i < kSliceLanes; ++i) {
        if (sourceOf(i) / kSliceLanes != from) continue;
        taken |= s64{1} << i;
        moves |= sourceOf(i) % kSliceLanes != i;
      }
      if (taken == 0) continue;
      const Reg moved =
          moves
              ? b.vector(Code::vpermd, b.wordsOf([&](u32 i) { return sourceOf(i) % kSliceLanes; }),
                         values[from].low)
              : values[from].low;
      result = result == kNone ? moved : b.vector(Code::vpblendd, result, moved, taken);
    }
    return Slice{result};
  }));
}

/// The words of a whole warp that one slice of lane numbers names.
Slice permute(Builder& b, const Slices& values, Reg source) {
  const Reg odd = b.vectorImm(Code::vpslld, source, 28);
  const auto fromPair = [&](u32 first) {
    const Reg even = b.vector(Code::vpermd, source, values[first].low);
    return b.blend(4, odd, b.vector(Code::vpermd, source, values[first + 1].low), even);
  };
  const Reg low = fromPair(0), high = fromPair(2);
  return Slice{b.blend(4, b.vectorImm(Code::vpslld, source, 27), high, low)};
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
  Reg outside = b.constant(0);
  const Slices results = l.eachSlice([&](u32 s) {
    const Reg lane = b.wordsOf([&](u32 i) { return s * kSliceLanes + i; });
    const Reg operand = b.vector(Code::vpand, operands[s].low, b.splat(31)), segment = field(s, 8);
    const Reg start = b.vector(Code::vpand, lane, segment);
    const auto within = [&](Reg bits) {
      return b.vector(Code::vpor, start, b.vector(Code::vpandn, segment, bits));
    };
    const Reg bound = within(field(s, 0));
    const Code step = mode == ShuffleMode::Up     ? Code::vpsubd
                      : mode == ShuffleMode::Down ? Code::vpaddd
                                                  : Code::vpxor;
    Reg source = mode == ShuffleMode::Index ? within(operand) : b.vector(step, lane, operand);
    const Reg beyond = mode == ShuffleMode::Up ? b.vector(Code::vpcmpgtd, bound, source)
                                               : b.vector(Code::vpcmpgtd, source, bound);
    source = b.blend(4, beyond, lane, source);
    outside = b.scalar(
        Code::Add, 4, outside,
        b.scalarImm(Code::ShiftLeft, 4, b.scalar(Code::Signs, 4, beyond), s * kSliceLanes));
    return permute(b, values, source);
  });
  if (call.isUsed(0)) call.give(0, results);
  if (call.isUsed(1)) call.giveBits(1, b.scalarImm(Code::Xor, 4, outside, kAllLanes));
}

void lowerShuffle(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  HandlerCall call(l, id);
  const Slices values = l.values.slices(node.args[1]);
  l.b.branch(Condition::NotEqual, 4, kActive, l.b.constant(kAllLanes), call.slowPath());
  call.endChecks();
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
    if (size != 4 || l.geometry.slices != kMaxSlices) return false;
    const Slices values = l.values.slices(source), lanes = l.values.slices(lane);
    l.values.defineSlices(id + 1,
                          l.eachSlice([&](u32 s) { return permute(l.b, values, lanes[s].low); }));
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
  } else if (node.op == Op::Shuffle && l.geometry.slices == kMaxSlices) {
    lowerShuffle(l, id);
  } else if (node.op == Op::WarpSync || node.op == Op::Reconverge) {
    lowerSync(l, id);
  } else {
    return false;
  }
  return true;
}

}  // namespace margay::jit
