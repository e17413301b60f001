// A round under a seed. Each ready strand still runs to its next stop, but the warps do so in
// pieces and in a random order, and other clusters come between.
#include "emulator/ir/passes/preemption.h"
#include "emulator/machine/schedule/scheduler.h"
#include "emulator/machine/schedule/synchronisation.h"

namespace margay::machine {

void Scheduler::runShuffled() {
  turns_.clear();
  for (Block& block : cluster_.blocks) {
    for (Warp& warp : block.warps) {
      if (!warp.strands.empty()) turns_.push_back({&warp});
    }
  }
  while (!turns_.empty()) {
    Turn& turn = turns_[random_.below(turns_.size())];
    if (!advance(turn, random_.length(cluster_.launch->shuffling->turnBits))) {
      turn = turns_.back();
      turns_.pop_back();
    } else if (random_.below(2) == 0 && !spins_.checking()) {
      cluster_.parking->park(false);
    }
  }
}

bool Scheduler::advance(Turn& turn, u64 accesses) {
  Warp& warp = *turn.warp;
  for (; turn.strand < warp.strands.size(); ++turn.strand) {
    if (!std::exchange(turn.preempted, false) && !prepareTurn(warp, turn.strand)) continue;
    Strand& strand = warp.strands[turn.strand];
    Stop stop = resume(warp, strand);
    while (stop.kind == Stop::Kind::Sync && ir::isPreemptionPoint(*stop.step->inst)) {
      if (const LaneMask exited = strand.lanes & ~stop.lanes; exited != 0) {
        warp.live &= ~exited;
        strand.lanes = stop.lanes;
        lanesExited(warp);
      }
      if (--accesses == 0) return turn.preempted = true;
      stop = resume(warp, strand);
    }
    stopped(warp, turn.strand, stop);
  }
  return false;
}

}  // namespace margay::machine
