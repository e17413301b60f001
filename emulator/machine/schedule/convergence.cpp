#include "emulator/machine/schedule/convergence.h"

#include <algorithm>
#include <tuple>

#include "emulator/machine/observer.h"

namespace margay::machine {
namespace {

using State = Strand::State;

/// Recursion looks like a loop that polls if it has a volatile load, yet ptxas counts on its lanes
/// meeting again. So there a barrier waits until the others have yielded this many times.
constexpr u8 kPatienceInRecursion = 32;

/// What a strand asks of the members that it waits for.
enum class Demand : u8 {
  SameMask,
  AnyMask,  ///< Undefined in CUDA. It lets `margay check` see the masks that disagree.
  Nothing,  ///< It goes on with those that have come.
};

bool isReconverge(const Strand& strand) { return strand.step->inst->op == ir::Op::Reconverge; }

bool waitsAtLike(const Strand& strand, const Step& step) {
  return strand.state == State::AtCollective && strand.step->inst->op == step.inst->op &&
         strand.step->mods == step.mods;
}

LaneMask liveMembers(Warp& warp, const Strand& strand) {
  return opOf(warp, strand).src32(0, firstLane(strand.lanes)) & warp.live;
}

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

/// Inlining makes many copies of one instruction. A GPU has one, and lanes that meet there go on
/// as one.
void tellWhoGoesOnTogether(Warp& warp, LaneMask lanes) {
  const auto placeOf = [&](const Strand& strand) {
    const ir::OriginId id = strand.step->inst->origin;
    if (id == ir::kNone) return std::pair(ir::kNone, ir::kNone);
    const ir::Origin& origin = warp.block->cluster->kernel->whole().origins[id];
    return std::pair(origin.function, origin.position);
  };
  for (const Strand& strand : warp.strands) {
    if ((strand.lanes & lanes) == 0 || strand.step->dstCount == 0) continue;
    LaneMask together = 0;
    for (const Strand& other : warp.strands) {
      if ((other.lanes & lanes) != 0 && placeOf(other) == placeOf(strand)) together |= other.lanes;
    }
    broadcast(opOf(warp, strand), 0, together);
  }
}

void release(Warp& warp, const Step& step, LaneMask lanes) {
  if (Observer* observer = warp.block->cluster->launch->observer)
    observer->lanesMeet(warp, lanes, *step.inst);
  // The strands of these two differ in whether they want the result.
  if (step.inst->op == ir::Op::WarpSync || step.inst->op == ir::Op::Reconverge) {
    Step bare = step;
    bare.rows += std::exchange(bare.dstCount, 0);
    runAcross(warp, bare, lanes);
    tellWhoGoesOnTogether(warp, lanes);
  } else {
    runAcross(warp, step, lanes);
  }
  for (Strand& strand : warp.strands) {
    if ((strand.lanes & lanes) != 0) strand.state = State::Ready;
  }
}

/// Returns whether the op has run.
bool tryCollective(Warp& warp, const Strand& first, Demand demand) {
  const LaneMask members = liveMembers(warp, first);
  LaneMask present = 0;
  for (LaneMask left = first.lanes | members; left != 0;) {
    const Strand& strand = *std::ranges::find_if(
        warp.strands, [&](const Strand& each) { return hasLane(each.lanes, firstLane(left)); });
    left &= ~strand.lanes;
    if (waitsAtLike(strand, *first.step) &&
        (demand == Demand::AnyMask || liveMembers(warp, strand) == members)) {
      present |= strand.lanes;
      if (demand == Demand::AnyMask) left |= liveMembers(warp, strand) & ~present;
    } else if (demand != Demand::Nothing) {
      return false;
    }
  }
  release(warp, *first.step, present);
  return true;
}

/// The convergence barrier that lanes have left or yielded from is the innermost. Compilers give an
/// inner one the higher number.
const Strand* barrierToOpen(Warp& warp, LaneMask polling) {
  const auto rank = [&](const Strand& strand) {
    const ir::Mods& mods = strand.step->mods;
    return std::tuple(!mods.has(ir::kMayYield), std::popcount(liveMembers(warp, strand)),
                      ~mods.aux);
  };
  const Strand* best = nullptr;
  for (Strand& strand : warp.strands) {
    if (strand.state != State::AtCollective || !isReconverge(strand)) continue;
    if ((liveMembers(warp, strand) & polling) != 0) {
      if (!strand.step->mods.has(ir::kMayYield)) continue;
      if (strand.patience != 0 && --strand.patience != 0) continue;
    }
    if (best == nullptr || rank(strand) < rank(*best)) best = &strand;
  }
  return best;
}

}  // namespace

LaneMask membersOf(const WarpOp& op) {
  const u32* masks = op.srcRow<u32>(0);
  LaneMask members = 0;
  for (u32 lane = 0; lane < kWarpSize; ++lane)
    members |= (op.mask() & kLaneBits<u32>[lane]) != 0 ? masks[lane] : 0;
  return members;
}

bool masksDisagree(const WarpOp& op, LaneMask live) {
  for (LaneMask left = op.mask(); left != 0;) {
    const LaneMask members = op.src32(0, firstLane(left)) & live;
    for (u32 lane : Lanes(members & op.mask())) {
      if ((op.src32(0, lane) & live) != members) return true;
    }
    left &= ~members & (left - 1);
  }
  return false;
}

LaneMask lanesWithFirstMask(Warp& warp, const Strand& strand) {
  const WarpOp op = opOf(warp, strand);
  const LaneMask members = liveMembers(warp, strand);
  LaneMask lanes = 0;
  for (u32 lane : op.lanes()) lanes |= LaneMask{(op.src32(0, lane) & warp.live) == members} << lane;
  return lanes;
}

void reachCollective(Warp& warp, Strand& strand) {
  strand.state = State::AtCollective;
  strand.patience = strand.step->mods.has(ir::kReentrant) ? kPatienceInRecursion : 0;
  tryCollective(warp, strand, Demand::SameMask);
}

void retryCollectives(Warp& warp) {
  for (const Strand& strand : warp.strands) {
    if (strand.state == State::AtCollective) tryCollective(warp, strand, Demand::SameMask);
  }
}

void unblock(Warp& warp) {
  LaneMask polling = 0;
  for (const Strand& strand : warp.strands) {
    if (strand.state != State::Ready) continue;
    if (!strand.yielding) return;
    polling |= strand.lanes;
  }
  if (const Strand* strand = barrierToOpen(warp, polling)) {
    tryCollective(warp, *strand, Demand::Nothing);
    return;
  }
  if (polling != 0) return;
  for (const Strand& strand : warp.strands) {
    if (strand.state == State::AtCollective && tryCollective(warp, strand, Demand::AnyMask)) return;
  }
}

}  // namespace margay::machine
