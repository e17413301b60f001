// Notices when all that a cluster's threads do is to spin in loops that only others can end.
#pragma once

#include "emulator/machine/state.h"

namespace margay::machine {

/// A strand that stops twice at one back edge may have left the loop and come back between. So once
/// the same stops have repeated for a while, the watch has every back edge stop: if they still
/// repeat, no strand is leaving its loop.
class SpinWatch {
 public:
  enum class Verdict : u8 {
    Running,      ///< As far as is known.
    NeedsOthers,  ///< Only a write to global memory from outside the cluster can release it.
    Deadlocked,
  };

  /// Call after a round in which every strand that ran stopped at the same poll as before.
  Verdict judge(const Cluster& cluster);
  /// Call at any other stop.
  void reset() {
    rounds_ = 0;
    suspected_ = Verdict::Running;
  }

  bool checking() const { return suspected_ != Verdict::Running; }
  /// Where each warp waits. Valid while the verdict is NeedsOthers.
  const Waiter& places() const { return places_; }

 private:
  u64 rounds_ = 0;
  Verdict suspected_ = Verdict::Running;
  Waiter places_;
};

}  // namespace margay::machine
