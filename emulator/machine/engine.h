// What the runtime sees of the interpreter and the JIT.
#pragma once

#include <memory>

#include "emulator/machine/fault.h"
#include "emulator/machine/launch.h"

namespace margay::machine {

/// How a cluster gives up its worker.
class Parking {
 public:
  /// Lets other clusters and other launches run, and returns later, possibly on another thread.
  /// `polling` says that the cluster is waiting for something outside itself; if not, it has only
  /// been running for long, and the call may return at once.
  virtual void park(bool polling) = 0;
  /// Parks a cluster that will do nothing but go round its loops until something else writes to
  /// global memory; each of its threads has gone round once since it last parked. Throws
  /// Fault if nothing is left that could write.
  virtual void spin(const Waiter& /*waiter*/) { park(true); }
  /// Takes a cluster that has not started out of the grid, and gives its number. It may always
  /// fail.
  virtual std::optional<u64> cancelCluster() { return std::nullopt; }

 protected:
  ~Parking() = default;
};

/// The state of one cluster (by default one block) at a time. It is costly to make and cheap to
/// reuse, in later launches too. It keeps no thread-local state, and needs the default float mode.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Both arguments must last until `unbind`. `slot` is a place on the SMs, for %smid.
  virtual void bind(const Launch& launch, Parking& parking, u32 slot) = 0;
  /// Runs `count` clusters from number `first`, each to its end. Throws Fault.
  virtual void run(u64 first, u64 count) = 0;
  /// Lets go of the launch's memory.
  virtual void unbind() = 0;
  /// Roughly the memory that it keeps from one launch to the next.
  virtual size_t heldBytes() const { return 0; }
};

/// A kernel made ready for one engine. Immutable, and must outlive its runners.
class Executable {
 public:
  virtual ~Executable() = default;
  virtual std::unique_ptr<Runner> makeRunner() const = 0;
};

}  // namespace margay::machine
