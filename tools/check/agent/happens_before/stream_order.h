// The kernels, routines and frees that have started, and the order that streams give them.
#pragma once

#include <deque>
#include <mutex>

#include "runtime/plugin/plugin.h"
#include "tools/check/agent/happens_before/vector_clock.h"
#include "tools/check/agent/reporting/accessor.h"

namespace margay::tools::check {

/// Every block of the process has a number of its own. Work that is no kernel counts as one block.
using BlockSerial = u64;

// The keys of clocks. Their times are a cluster's own, and order what came strictly before.
constexpr u64 threadKey(BlockSerial block, u32 warp, u32 lane) {
  return block << 11 | warp << 5 | lane;
}
constexpr u64 warpKey(BlockSerial block, u32 warp) { return threadKey(block, kWarpSize, warp); }
constexpr u64 blockKey(BlockSerial block) { return threadKey(block, kWarpSize + 1, 0); }

/// Work lies in chains, in which each item is ordered after the last. So a clock needs only one
/// time for a whole stream.
struct Work {
  enum class Kind : u8 { Kernel, Routine, Free };

  Kind kind = Kind::Kernel;
  const CheckedKernel* kernel = nullptr;
  Dim3 grid, block;
  const char* routine = nullptr;  ///< Its name, such as "copy".
  HostCalls calls{};              ///< Where it was queued.
  BlockSerial first = 0;
  u64 chain = 0;  ///< A key of clocks.
  u32 link = 0;

  bool holds(BlockSerial serial) const { return serial - first < grid.volume(); }
  bool endedFor(const VectorClock& clock) const { return clock.at(chain) >= link; }
};

struct StartedWork {
  const Work& work;
  VectorClock after;  ///< All that is ordered before it.
};

/// Any thread may call it.
class WorkLog {
 public:
  /// Adds work to the node that this thread acts for. Throws std::length_error if the
  /// process's blocks can no longer be numbered.
  StartedWork start(Work work);
  const Work& holding(BlockSerial serial);

 private:
  std::mutex mutex_;
  std::deque<Work> works_;
  std::vector<u32> lastLinks_;     ///< By chain.
  std::vector<u32> recentChains_;  ///< The last used is last.
  BlockSerial nextSerial_ = 1;
};

/// What is ordered before an item of the runtime's queued work.
struct WorkNode : runtime::HappensBeforeNode {
  /// The one that this thread acts for.
  static inline constinit thread_local WorkNode* current = nullptr;

  static std::shared_ptr<WorkNode> queuedHere();
  /// Makes a node the current one, and returns the last.
  static WorkNode* actFor(WorkNode* node);
  void followCurrent();

  VectorClock clock;
  HostCalls calls{};
  std::vector<std::shared_ptr<WorkNode>> earlier;  ///< Until it starts.
};

/// Orders something before what is left of the work that this thread acts for.
void followHere(const VectorClock& clock);

/// The host's threads count as one, since the order between them cannot be seen.
VectorClock hostClock();
void tellHost(const VectorClock& clock);

}  // namespace margay::tools::check
