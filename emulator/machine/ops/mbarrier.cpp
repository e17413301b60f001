// Barriers that live in eight bytes of shared memory. A cluster has one worker at a time, so they
// need no locked access.
#include "emulator/machine/ops/mbarrier.h"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/lane_memory.h"
#include "emulator/machine/rows.h"

namespace margay::machine {
namespace {

using ir::MBarrierMode;
using State = MBarrierState;

/// Hopper ends the launch when a count leaves its range.
State afterArrival(const WarpOp& op, u32 lane, State state) {
  const s64 count = op.src32(2, lane);
  if (count > state.pending)
    op.fail(lane, {.cause = Cause::TooManyArrivals, .given = count, .limit = state.pending});
  state.pending -= count;
  if (op.mods().as<MBarrierMode>() == MBarrierMode::Drop) state.expected -= count;
  state.bytes += static_cast<s32>(op.src32(3, lane));
  if (std::abs(state.bytes) > State::kLimit)
    op.fail(lane, {.cause = Cause::TooManyBytes, .given = state.bytes, .limit = State::kLimit});
  if (state.pending == 0 && state.bytes == 0) {
    state.phase ^= 1;
    state.pending = state.expected;
  }
  return state;
}

bool samePhase(u64 word, u64 other) { return (word ^ other) >> ir::kMBarrierPhaseShift == 0; }

u64 updated(const WarpOp& op, u32 lane, u64 word) {
  switch (op.mods().as<MBarrierMode>()) {
    case MBarrierMode::Init: {
      const s64 count = op.src32(2, lane);
      return State{.expected = count, .pending = count}.word();
    }
    case MBarrierMode::Invalidate: return 0;
    case MBarrierMode::Read: return word;
    default: return afterArrival(op, lane, State::of(word)).word();
  }
}

}  // namespace

void mbarrier(const WarpOp& op) {
  const bool reads = op.mods().as<MBarrierMode>() == MBarrierMode::Read;
  LaneMemory memory(op, sizeof(u64), reads ? Access::Read : Access::Update);
  // Whole warps poll one barrier.
  if (const std::byte* host = reads && op.mods().space == ir::Space::Shared
                                  ? memory.findRun(0, kWarpSize, 0)
                                  : nullptr) {
    u64 word = 0;
    std::memcpy(&word, host, sizeof word);
    return broadcast(op, 0, word);
  }
  const std::byte* last = nullptr;
  u64 found = 0;  // By the first of the neighbouring lanes that name one barrier.
  for (u32 lane : op.lanes()) {
    std::byte* host = memory.locateShared(lane);
    u64 before = 0;
    std::memcpy(&before, host, sizeof before);
    if (std::exchange(last, host) != host) found = before;
    const bool arrives = op.mods().as<MBarrierMode>() >= MBarrierMode::Arrive;
    if (arrives && !samePhase(found, before) && op.src32(2, lane) != 0)
      op.fail(lane, {Cause::LateArrival});
    const u64 after = updated(op, lane, before);
    std::memcpy(host, &after, sizeof after);
    op.warp().block->cluster->phaseCompleted |= arrives && !samePhase(before, after);
    op.setDst(0, lane, before);
  }
}

}  // namespace margay::machine
