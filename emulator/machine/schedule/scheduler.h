// Runs a cluster's warps in turn. Both engines derive from it, so both schedule alike.
#pragma once

#include "emulator/machine/engine.h"
#include "emulator/machine/pages.h"
#include "emulator/machine/schedule/local_memory.h"
#include "emulator/machine/schedule/spin_watch.h"
#include "emulator/machine/shuffling.h"
#include "emulator/machine/state.h"

namespace margay::machine {

/// Why an engine stopped running a strand.
struct Stop {
  enum class Kind : u8 {
    Exit,   ///< No lane is left.
    Sync,   ///< At a barrier, or at a collective op some of whose members are elsewhere.
    Yield,  ///< A back edge spent the budget.
    Poll,   ///< The same, in a loop that may be waiting for another thread.
  };

  Kind kind = Kind::Exit;
  LaneMask lanes = 0;   ///< The strand's lanes that have not exited.
  LaneMask active = 0;  ///< Those that stopped here; the rest wait further on.
  const Step* step = nullptr;
  u32 loop = ir::kNone;  ///< For Yield and Poll, the index in ir::Kernel::loops.
};

/// Back edges that a cluster may take before it yields.
struct Budget {
  static constexpr s32 kLoops = 1 << 16;
  static constexpr s32 kPolls = 1 << 14;

  /// What a back edge of such a loop takes from `polls`.
  static constexpr s32 cost(ir::Polling polling) {
    return polling == ir::Polling::Probably ? kPolls / 8 : 1;
  }

  s32 loops = kLoops;
  s32 polls = kPolls;
};

class Scheduler : public Runner {
 public:
  explicit Scheduler(const ir::Kernel& kernel) { cluster_.kernel = &kernel; }

  void bind(const Launch& launch, Parking& parking, u32 slot) override;
  void run(u64 first, u64 count) final;
  void unbind() final;
  size_t heldBytes() const override { return sizeof *this + shared_.size() + local_.ownBytes(); }

 protected:
  /// Puts a warp's one strand at the start of the kernel.
  virtual void start(Warp& warp, Strand& strand) = 0;
  /// Runs a strand on from where it stopped, past the op that it stopped at.
  virtual Stop resume(Warp& warp, Strand& strand) = 0;
  /// Leaves only the active lanes in a stopped strand, and gives the others to `rest`.
  virtual void split(Strand& strand, Strand& rest) = 0;
  /// Gives `rest` its lanes of a stopped strand that has only active ones. They stay where they
  /// are.
  virtual void divide(Strand& strand, Strand& rest) = 0;
  /// Joins two strands that have just passed one op, if the engine can. Then `from` is dropped.
  virtual bool merge(Strand& into, Strand& from) = 0;
  /// Takes back the frame of a strand that is being dropped.
  virtual void retire(Warp& /*warp*/, Strand& /*strand*/) {}
  virtual void refillBudget() = 0;

  /// Runs the cluster whose blocks have just been given their ids.
  virtual void runCluster();
  /// A chance to run a block whose warps are all whole and ready, and to pass their plain barriers
  /// without the scheduler. The engine calls `stopped` for each warp that it left stopped.
  virtual void runTogether(Block& /*block*/) {}

  void startWarps();
  void schedule();
  void stopped(Warp& warp, size_t strand, const Stop& stop);
  bool cancelled() const;
  /// What `refillBudget` gives. With no polls in it, every polling loop's back edge is a stop.
  Budget fullBudget() const;

  Cluster cluster_;

 private:
  /// What happened in one turn of every ready strand.
  struct Round {
    bool ran = false, progressed = false, yielded = false, polled = false;
    bool moved = false;  ///< Some lane stopped elsewhere than the time before.
  };

  /// How far a warp has got in a shuffled round.
  struct Turn {
    Warp* warp = nullptr;
    size_t strand = 0;
    bool preempted = false;
  };

  void layOut(const Launch& launch);
  /// Returns whether the warp has such a strand, and it is ready.
  bool prepareTurn(Warp& warp, size_t strand);
  /// Runs it if so. Returns whether it stopped only because the budget was spent.
  bool takeTurn(Warp& warp, size_t strand);
  void runInOrder();
  void runShuffled();
  /// Returns true if the warp has made that many accesses, and false if its turn is over.
  bool advance(Turn& turn, u64 accesses);
  void yield(Warp& warp, size_t strand, const Stop& stop, bool stuck);
  bool watchdogExpired() const;
  void separate(Warp& warp, size_t strand, LaneMask active);
  void wait(Warp& warp, size_t strand);
  void reunite(Warp& warp);
  void park(u32& polls);
  [[noreturn]] void reportDeadlock() const;

  Pages shared_;
  LocalMemory local_;
  Dim3 laidOut_{0, 0, 0};  ///< The block size that Cluster::threadIds holds.
  Round round_;
  SpinWatch spins_;
  bool overdue_ = false;         ///< The round goes on only to learn where the other warps are.
  bool hasYieldPoints_ = false;  ///< That a warp has stopped at.
  Random random_;
  std::vector<Turn> turns_;
};

}  // namespace margay::machine
