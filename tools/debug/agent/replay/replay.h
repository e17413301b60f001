// A launch on the interpreter that can be paused, and run again up to any earlier trace position.
#pragma once

#include <functional>

#include "runtime/stepping/cluster_ring.h"
#include "tools/debug/agent/replay/debugged_kernel.h"
#include "tools/debug/agent/replay/history.h"

namespace margay::tools::debug {

/// A point in a launch's run, at which some lanes of a warp are about to run an instruction.
struct TracePosition {
  u64 time = 0;  ///< How many there have been, with this one.
  u64 block = 0;
  u32 warp = 0;
  LaneMask lanes = 0;
  ir::OriginId origin = ir::kNone;

  bool inWarpOf(Thread thread) const { return block == thread.block && warp == thread.warp(); }
  bool has(Thread thread) const {
    return inWarpOf(thread) && machine::hasLane(lanes, thread.lane());
  }
  Thread thread(u32 lane) const { return {block, warp * kWarpSize + lane}; }
  Thread first() const { return thread(machine::firstLane(lanes)); }
};

struct WarpState {
  const machine::Warp* warp = nullptr;
  std::byte* registers = nullptr;
  u64 created = 0;
  bool started = false;
  /// By lane, the calls of subroutines that it is in, and the instruction that it last began.
  std::array<std::vector<ir::OriginId>, kWarpSize> calls;
  std::array<ir::OriginId, kWarpSize> last{};
  LaneMask returning = 0;
  /// By lane, the registers of each function that it is in, from the kernel on, as they were at its
  /// latest call. They are kept only for the sake of the source's variables.
  std::array<std::vector<std::map<ir::RegId, u64>>, kWarpSize> callers;
};

/// A launch does the same each time that it runs from the same memory. So going back is undoing the
/// writes since a checkpoint, where no cluster was under way, and running on from there.
class Replay final : runtime::Plugin {
 public:
  enum class Outcome : u8 { Paused, Idle, Ended, Faulted };
  struct Write {
    u32 lane, size;
    ir::Space space;
    u64 address;
  };

  /// Beyond this, the oldest checkpoints are dropped.
  static constexpr size_t kMaxJournalBytes = size_t{512} << 20;

  Replay(DebuggedKernel& kernel, const runtime::SteppedGrid& grid, ServiceLog& log,
         u64 firstCluster);

  /// The handler of ir::Op::Clock in the code that it runs.
  static void readClock(const machine::WarpOp& op);

  const DebuggedKernel& kernel() const { return kernel_; }
  const machine::Launch& launch() const { return launch_; }
  const TracePosition& now() const { return now_; }
  const TracePosition& previous() const { return previous_; }
  /// Those of the instruction that ran last.
  const std::vector<Write>& writes() const { return writes_; }
  u64 nextCluster() const { return ring_.next(); }
  /// The blocks under way, with their warps.
  const std::map<u64, std::vector<WarpState>>& blocks() const { return blocks_; }
  /// Null if its block is not under way.
  const WarpState* find(Thread thread) const;
  std::span<std::byte> registerBytes(const WarpState& warp, ir::RegId reg, u32 lane) const;
  /// `origin`, and then the calls that a lane there is in.
  std::vector<ir::OriginId> callsAround(const WarpState& warp, u32 lane, ir::OriginId origin) const;
  /// Set after Outcome::Faulted, until the launch goes back.
  const std::exception_ptr& fault() const { return fault_; }
  /// The one that last touched memory or called a service, or else the first that is active.
  Thread suspect() const { return now_.thread(suspect_); }

  /// Runs to a later trace position at which `stop` holds.
  Outcome advance(const std::function<bool()>& stop, bool leaveWhenIdle = false);

  // These go back. They throw CommandError if they cannot.
  /// To a trace position, or to the first in the history if that is later.
  void seek(u64 time);
  /// To before a cluster started. `advance` must follow.
  void rewindToCluster(u64 cluster);
  /// `wanted` is called at earlier positions and at this one, in stretches, and may give a time to
  /// go to. Goes to the latest of those before now. If there is none after `floor`, it returns
  /// false, and `seek` must follow.
  bool seekLatest(const std::function<std::optional<u64>()>& wanted, u64 floor);
  /// The time at which a block that is under way started.
  u64 blockStart(u64 block) const { return blocks_.at(block)[0].created; }

  /// Makes a change now, and again whenever this trace position is replayed.
  void edit(std::function<void()> change);
  /// Call it before global memory is changed.
  void saveOld(const machine::Region& region, DevicePtr address, u32 size) {
    checkpoints_.back().journal.save(region, address, size);
  }

 private:
  struct Checkpoint {
    u64 time = 0, traceHash = 0, cluster = 0;
    Journal journal;
  };

  void blockStarts(const machine::Block& block) override;
  void blockEnds(const machine::Block& block) override;
  void instruction(const machine::Warp& warp, LaneMask lanes, ir::OriginId origin,
                   machine::Registers& registers) override;
  void access(const machine::Warp& warp, const machine::MemoryAccess& access) override;
  u64 call(machine::Environment& device, ir::Service service, std::span<const u64> arguments,
           machine::Caller& caller) override;

  runtime::SteppedGrid observed(runtime::SteppedGrid grid);
  void followCalls(WarpState& warp, const machine::Registers& registers) const;
  void noteCaller(WarpState& warp, const machine::Registers& registers) const;
  void addCheckpoint();
  void restoreBefore(u64 time);
  void runTo(u64 time, const std::function<void()>& visit);

  DebuggedKernel& kernel_;
  ServiceLog& log_;
  machine::Launch launch_;
  const u64 startNanoseconds_;
  TracePosition now_, previous_;
  u64 traceHash_ = 0;  ///< A hash of all the trace positions so far.
  u32 suspect_ = 0;
  std::vector<Write> writes_;
  std::map<u64, std::vector<WarpState>> blocks_;
  std::deque<Checkpoint> checkpoints_;
  std::multimap<u64, std::function<void()>> edits_;
  std::exception_ptr fault_;
  const std::function<bool()>* stop_ = nullptr;
  runtime::ClusterRing ring_;
};

/// The number of an element of a box, x varying fastest.
constexpr u64 numberIn(Dim3 box, Dim3 at) { return (u64{at.z} * box.y + at.y) * box.x + at.x; }

}  // namespace margay::tools::debug
