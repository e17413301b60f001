#include "runtime/nested/pending_launches.h"

#include <algorithm>

#include "runtime/base/status.h"
#include "runtime/grid/grid.h"

namespace margay::runtime {
namespace {

/// A child that polls this many times in a row outlasts a GPU's launches too, since each time is
/// many turns of its loop. One that watches a clock turns faster here, so only time can tell.
constexpr u32 kLongWait = 1024;
/// After this long, a shorter run of polls will do.
constexpr std::chrono::milliseconds kPatience{500};
constexpr u32 kPatientTurns = 256, kShortWait = 64;

bool uses(const DeviceKernel& kernel, ir::Op op) {
  return std::ranges::any_of(kernel.outline().whole().blocks, [op](const ir::Block& block) {
    return std::ranges::find(block.insts, op, &ir::Inst::op) != block.insts.end();
  });
}

/// Lets a child run, and returns whether it turns out to wait for something.
bool getsStuck(const std::weak_ptr<PollCount>& child, bool readsClock) {
  const auto hasPolled = [&](u32 times) {
    const auto polls = child.lock();
    return polls && *polls >= times;
  };
  const Clock::time_point end = Clock::now() + kPatience;
  for (u32 turn = 0; turn < kPatientTurns || Clock::now() < end; ++turn) {
    if (child.expired() || !giveWay()) return false;
    if (!readsClock && hasPolled(kLongWait)) return true;
  }
  return hasPolled(kShortWait);
}

}  // namespace

u64 PendingLaunches::admit(const Launch& launch, GridPlan& child, u64 limit) {
  std::unique_lock lock(mutex_);
  require(depth_ < limit, Status::LaunchPendingCountExceeded);
  const u64 room = limit - depth_;
  if (launch.tail) {
    require(tails_ < room, Status::LaunchPendingCountExceeded);
    ++tails_;
    // It takes its parent's place.
    return std::max<u64>(depth_, 1);
  }
  if (!launchers_.contains(launch.thread) && launchesAtOnce()) {
    require(launchers_.size() < room, Status::LaunchPendingCountExceeded);
    launchers_.insert(launch.thread);
  }
  if (launch.queue && !watchedQueue_ && child.kernel->polling() == ir::Polling::Probably) {
    watchedQueue_ = launch.queue;
    watchedReadsClock_ = uses(*child.kernel, ir::Op::Clock);
    watched_ = child.polls = std::make_shared<PollCount>(0);
  }
  if (launch.queue == watchedQueue_ && !watched_.expired()) checkQueue(lock, room);
  return depth_ + 1;
}

/// Threads that have looped for long, or that may take turns at a barrier, can be far enough apart
/// for children to finish between their launches.
bool PendingLaunches::launchesAtOnce() {
  if (parent_.outline().loops.empty()) return true;
  if (!hasBarrier_)
    hasBarrier_ = uses(parent_, ir::Op::Barrier) || uses(parent_, ir::Op::ClusterWait);
  return !*hasBarrier_ && clusterJustStarted();
}

/// A thread launches more slowly than brief children finish, so a queue fills only behind one that
/// waits. Its code cannot tell: a lock that nobody else wants looks the same.
void PendingLaunches::checkQueue(std::unique_lock<std::mutex>& lock, u64 room) {
  if (queued_ < room) {
    ++queued_;
    return;
  }
  if (!stuck_) {
    const std::weak_ptr<PollCount> child = watched_;
    lock.unlock();
    const bool stuck = getsStuck(child, watchedReadsClock_);
    lock.lock();
    stuck_ = stuck;
  }
  require(!stuck_, Status::LaunchPendingCountExceeded);
  watched_.reset();
}

}  // namespace margay::runtime
