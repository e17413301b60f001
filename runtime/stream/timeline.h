// The order of a device's work: streams, and the waits between them.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/base/scalars.h"
#include "runtime/host/clock.h"
#include "runtime/stream/trail.h"

namespace margay::runtime {

/// Names a queue of work. The default value is the legacy default stream.
struct Stream {
  static constexpr int kHighestPriority = -5;

  u64 id = 1;
  bool blocking = true;  ///< Whether it and the legacy stream wait for each other.
  int priority = 0;      ///< From kHighestPriority to 0.

  static Stream create(bool blocking, int priority = 0);
  static int clampPriority(int priority);
  bool isLegacy() const { return id == Stream{}.id; }
};

class QueuedWork;
class Timeline;

/// Work is finished when its Completion is destroyed.
class Completion {
 public:
  Completion() = default;
  explicit Completion(std::shared_ptr<QueuedWork> work) : work_(std::move(work)) {}
  Completion(Completion&&) noexcept = default;
  Completion& operator=(Completion&& other) noexcept;
  ~Completion();

  /// Null unless a tool follows the order of work.
  std::shared_ptr<Trail> trail() const;

 private:
  std::shared_ptr<QueuedWork> work_;
};

/// Starts some work, on whichever thread made it ready. It must neither block nor throw: long work
/// keeps the Completion and goes on elsewhere.
using Starter = std::function<void(Completion)>;

/// One item of work.
class QueuedWork {
 public:
  bool finished() const { return finished_.load(std::memory_order_acquire); }
  /// Valid once it has finished, unless it is a starter in a stream.
  Clock::time_point finishTime() const { return finishTime_; }

 private:
  friend class Timeline;
  friend class Completion;

  /// Both the starting thread and the Completion let go of it; the later one retires it. That keeps
  /// a chain of instant work from recursing.
  bool letGo() {
    return holders_.load(std::memory_order_acquire) == 1 ||
           holders_.fetch_sub(1, std::memory_order_acq_rel) == 1;
  }

  Starter starter_;
  std::shared_ptr<Trail> trail_;
  Timeline* timeline_ = nullptr;  ///< Null if it is in no stream.
  u64 stream_ = 0;
  u32 unfinishedPredecessors_ = 0;
  std::vector<std::shared_ptr<QueuedWork>> successors_;
  std::atomic<u32> holders_ = 2;
  bool awaited_ = false;
  bool timed_ = false;
  std::atomic<bool> finished_ = false;
  Clock::time_point finishTime_;
};

using WorkRef = std::shared_ptr<QueuedWork>;

/// One device's streams. Operations may wait for those of any device. Any thread may call any
/// member.
class Timeline {
 public:
  /// `submit` blocks when a stream is between one and two times this far ahead of the device.
  static constexpr u32 kBacklog = 2048;

  /// Queues a starter, which may be empty, behind the stream's work and behind `after`.
  WorkRef submit(const Stream& stream, Starter starter, const WorkRef& after = nullptr);
  /// Queues a starter behind all streams' work, and all later work behind it.
  WorkRef submitFence(Starter starter);
  /// Runs a starter, in no stream, once some work have finished. It never blocks.
  static WorkRef after(std::span<const WorkRef> predecessors, Starter starter);
  static void wait(const WorkRef& work);
  /// Waits on the program's behalf, which may then rely on the work having finished.
  static void synchronize(const WorkRef& work);

  // Where there are trails, work is pending until the program has synchronised with it.

  /// The unfinished work that new work in a stream would wait for.
  std::vector<WorkRef> pending(const Stream& stream) const;
  /// The last of a stream's own, if it has any.
  std::vector<WorkRef> pendingIn(const Stream& stream) const;
  /// The last unfinished work of every stream.
  std::vector<WorkRef> pending() const;

 private:
  friend class Completion;

  /// A stream that has unfinished work.
  struct Queue {
    WorkRef last;
    bool blocking = true;
    WorkRef checkpoint;  ///< Every kBacklog-th work.
    u32 sinceCheckpoint = 0;
  };

  template <class Visit>
  void forEachPredecessor(const Stream& stream, Visit visit) const;
  static WorkRef makeWork(Starter starter, Timeline* timeline, u64 stream);
  static void follow(const WorkRef& work, const WorkRef& predecessor);
  static void start(const WorkRef& work, std::vector<WorkRef>& ready);
  static void start(const WorkRef& work);
  static void startAll(std::vector<WorkRef>& ready);
  static void retire(QueuedWork& work, std::vector<WorkRef>& ready);

  std::unordered_map<u64, Queue> queues_;
  decltype(queues_)::node_type spare_;  ///< The last queue to have emptied, for the next to use.
};

}  // namespace margay::runtime
