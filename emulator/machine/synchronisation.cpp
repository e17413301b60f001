#include "emulator/machine/synchronisation.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/machine/observer.h"
#include "emulator/machine/ops/rows.h"

namespace margay::machine {
namespace {

using State = Strand::State;

WarpOp opOf(Warp& warp, const Strand& strand) {
  return {*strand.step, warp, strand.registers, strand.lanes};
}

Observer* observerOf(const Block& block) { return block.cluster->launch->observer; }

// ---- Collectives ----

bool alike(const Step& a, const Step& b) { return a.inst->op == b.inst->op && a.mods == b.mods; }

/// Runs one op for lanes whose operands are in different strands, through rows of its own.
void runAcross(Warp& warp, const Step& model, LaneMask lanes) {
  struct alignas(32) Values {
    u64 bits[kWarpSize];
  };
  const u32 count = model.dstCount + model.srcCount;
  std::vector<Values> values(count);
  std::vector<Row> rows;
  for (u32 i = 0; i < count; ++i)
    rows.push_back({i * sizeof(Values), ~std::uintptr_t{0}, model.rows[i].wide});
  Step joint = model;
  joint.rows = rows.data();
  const WarpOp op(joint, warp, reinterpret_cast<std::byte*>(values.data()), lanes);

  for (const Strand& strand : warp.strands) {
    for (u32 lane : Lanes(strand.lanes & lanes)) {
      // Sources follow the results, so `setDst` reaches their rows too.
      for (u32 i = 0; i < model.srcCount; ++i)
        op.setDst(model.dstCount + i, lane, opOf(warp, strand).src(i, lane));
    }
  }
  joint.handler(op);
  for (const Strand& strand : warp.strands) {
    for (u32 lane : Lanes(strand.lanes & lanes)) {
      for (u32 i = 0; i < model.dstCount; ++i) {
        opOf(warp, strand).setDst(i, lane, op.dst(i, lane));
      }
    }
  }
}

void tryCollective(Warp& warp, const Strand& first) {
  LaneMask present = 0, needed = first.lanes;
  while ((needed & warp.live & ~present) != 0) {
    const u32 lane = firstLane(needed & warp.live & ~present);
    const Strand& strand = *std::ranges::find_if(
        warp.strands, [&](const Strand& s) { return hasLane(s.lanes, lane); });
    if (strand.state != State::AtCollective || !alike(*strand.step, *first.step)) return;
    present |= strand.lanes;
    needed |= membersOf(opOf(warp, strand));
  }
  if (Observer* observer = observerOf(*warp.block))
    observer->lanesMeet(warp, present, *first.step->inst);
  runAcross(warp, *first.step, present);
  for (Strand& strand : warp.strands) {
    if ((strand.lanes & present) != 0) strand.state = State::Ready;
  }
}

// ---- Barriers of a block ----

void tryOpen(Block& block, u32 id) {
  Barrier& barrier = block.barriers[id];
  const u32 expected = barrier.expectedWarps != 0 ? barrier.expectedWarps : block.liveWarps;
  if (barrier.arrivedWarps == 0 || barrier.arrivedWarps < expected) return;
  for (Warp& warp : block.warps) {
    for (Strand& strand : warp.strands) {
      if (strand.state != State::InBarrier || strand.barrier != id) continue;
      strand.state = State::Ready;
      if (strand.step->dstCount == 0) continue;
      const auto mode = strand.step->mods.as<ir::BarrierMode>();
      const bool holds =
          mode == ir::BarrierMode::And ? barrier.votes == barrier.voters : barrier.votes != 0;
      const u32 result = mode == ir::BarrierMode::Popc ? barrier.votes : u32{holds};
      for (u32 lane : Lanes(strand.lanes)) opOf(warp, strand).setDst(0, lane, result);
    }
  }
  barrier = {};
  if (Observer* observer = observerOf(block)) observer->barrierOpens(block, id);
}

/// A barrier counts warps, and a warp arrives once all its live lanes have.
void tryEnter(Warp& warp) {
  const u8 id = warp.strands[0].barrier;
  if (!std::ranges::all_of(warp.strands, [&](const Strand& s) {
        return s.state == State::AtBarrier && s.barrier == id;
      }))
    return;
  Barrier& barrier = warp.block->barriers[id];
  ++barrier.arrivedWarps;
  for (Strand& strand : warp.strands) {
    const WarpOp op = opOf(warp, strand);
    barrier.expectedWarps = op.src32(1, firstLane(strand.lanes)) / kWarpSize;
    strand.state = op.mods().as<ir::BarrierMode>() == ir::BarrierMode::Arrive ? State::Ready
                                                                              : State::InBarrier;
    if (op.dstCount() == 0) continue;
    barrier.votes += static_cast<u32>(std::popcount(trueLanes(op.srcRow<u32>(2)) & strand.lanes));
    barrier.voters += static_cast<u32>(std::popcount(strand.lanes));
  }
  tryOpen(*warp.block, id);
}

void reachBarrier(Warp& warp, Strand& strand) {
  const WarpOp op = opOf(warp, strand);
  const u32 lane = firstLane(strand.lanes), id = op.src32(0, lane), threads = op.src32(1, lane);
  if (id >= kBarrierCount || threads % kWarpSize != 0) {
    op.fail(lane, Fault::Kind::IllegalInstruction, "invalid barrier",
            fmt::format(
                "named barrier {} and {} threads; there are {} barriers, which count whole warps",
                id, threads, kBarrierCount));
  }
  strand.state = State::AtBarrier;
  strand.barrier = static_cast<u8>(id);
  tryEnter(warp);
}

// ---- The barrier of a cluster ----

void tryOpenCluster(Cluster& cluster) {
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      if ((warp.live & ~warp.clusterArrived) != 0) return;
    }
  }
  for (Block& block : cluster.blocks) {
    for (Warp& warp : block.warps) {
      warp.clusterArrived = 0;
      for (Strand& strand : warp.strands) {
        if (strand.state == State::InClusterWait) strand.state = State::Ready;
      }
    }
  }
  if (Observer* observer = cluster.launch->observer) observer->clusterBarrierOpens(cluster);
}

}  // namespace

LaneMask membersOf(const WarpOp& op) {
  const u32* masks = op.srcRow<u32>(0);
  LaneMask members = 0;
  for (u32 lane = 0; lane < kWarpSize; ++lane)
    members |= (op.mask() & kLaneBits<u32>[lane]) != 0 ? masks[lane] : 0;
  return members;
}

void arrive(Warp& warp, Strand& strand) {
  Observer* observer = observerOf(*warp.block);
  if (observer != nullptr && strand.step->kind == ir::OpKind::Barrier)
    observer->barrierReached(opOf(warp, strand));
  switch (strand.step->inst->op) {
    case ir::Op::Barrier: return reachBarrier(warp, strand);
    case ir::Op::ClusterArrive:
      warp.clusterArrived |= strand.lanes;
      return tryOpenCluster(*warp.block->cluster);
    case ir::Op::ClusterWait:
      if ((warp.clusterArrived & strand.lanes) != 0) strand.state = State::InClusterWait;
      return;
    default: strand.state = State::AtCollective; return tryCollective(warp, strand);
  }
}

void lanesExited(Warp& warp) {
  for (const Strand& strand : warp.strands) {
    if (strand.state == State::AtCollective) tryCollective(warp, strand);
  }
  if (warp.strands.empty()) {
    for (u32 id = 0; id < kBarrierCount; ++id) tryOpen(*warp.block, id);
  } else {
    tryEnter(warp);
  }
  if ((warp.live & ~warp.clusterArrived) == 0) tryOpenCluster(*warp.block->cluster);
}

}  // namespace margay::machine
