#include "emulator/machine/schedule/spin_watch.h"

#include <algorithm>
#include <set>

#include "emulator/machine/schedule/wait_loops.h"
#include "emulator/machine/schedule/warp_places.h"

namespace margay::machine {
namespace {

/// Most waits end sooner, and never pay for the analysis.
constexpr u64 kRoundsBeforeChecking = 256;
/// Enough for what the loops write on their first laps to reach every other.
constexpr u64 kRoundsToCheck = 64;

SpinWatch::Verdict verdictIfNoLoopEnds(const Cluster& cluster) {
  std::set<u32> loops;
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      for (const Strand& strand : warp.strands) {
        if (strand.state == Strand::State::Ready) loops.insert(strand.loop);
      }
    }
  }
  bool global = false;
  for (const u32 loop : loops) {
    const ir::Kernel& kernel = cluster.kernel->whole();
    const ir::Wait wait = ir::classifyWait(kernel, kernel.loops[loop]);
    if (wait == ir::Wait::Unknown) return SpinWatch::Verdict::Running;
    global |= wait == ir::Wait::OnGlobalMemory;
  }
  if (!global) return SpinWatch::Verdict::Deadlocked;
  // Memory that the program registered may be shared with another process.
  const bool foreign =
      std::ranges::any_of(cluster.regions, [](const Region& region) { return !region.owner; });
  return foreign ? SpinWatch::Verdict::Running : SpinWatch::Verdict::NeedsOthers;
}

}  // namespace

SpinWatch::Verdict SpinWatch::judge(const Cluster& cluster) {
  if (++rounds_ == kRoundsBeforeChecking) suspected_ = verdictIfNoLoopEnds(cluster);
  constexpr u64 kSure = kRoundsBeforeChecking + kRoundsToCheck;
  if (rounds_ == kSure && suspected_ == Verdict::NeedsOthers) places_ = waitingPlaces(cluster);
  return rounds_ < kSure ? Verdict::Running : suspected_;
}

}  // namespace margay::machine
