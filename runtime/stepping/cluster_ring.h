// Runs a grid's clusters on one thread, in an order that depends on nothing but what they compute.
#pragma once

#include <deque>

#include "runtime/kernel/kernel.h"

namespace margay::runtime {

/// A grid, as the runtime hands it to whatever steps through it.
struct SteppedGrid {
  machine::Launch launch;
  machine::Parking& parking;  ///< Gives up the worker.
  u64 residentClusters = 1;
};

/// A cluster runs to its end, unless it waits for another. Then they take turns.
class ClusterRing {
 public:
  enum class Event : u8 {
    Paused,
    Turn,  ///< A cluster has had its turn.
    Idle,  ///< No cluster is under way, and some have yet to start.
    Ended,
  };

  ClusterRing(const SteppedGrid& grid, KernelCode& code, u64 first);
  ~ClusterRing();

  /// Throws Fault, and leaves the clusters as they were then.
  Event run();
  /// Called from within a cluster. It returns at the next `run`.
  void pause();
  /// Drops the clusters under way.
  void restart(u64 first);
  /// The first that has not started.
  u64 next() const { return next_; }

 private:
  struct Slot;

  void admit();
  void passTurn();

  const SteppedGrid grid_;
  KernelCode& code_;
  u64 next_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::deque<Slot*> turns_;
  size_t waits_ = 0;  ///< Turns that have ended in waiting since the worker was last given up.
};

}  // namespace margay::runtime
