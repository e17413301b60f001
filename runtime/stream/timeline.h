// The order of a device's work: streams, and the waits between them.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/base/scalars.h"
#include "runtime/host/clock.h"
#include "runtime/plugin/plugin.h"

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

/// Queued work is finished when its Completion is destroyed.
class Completion {
 public:
  Completion() = default;
  explicit Completion(std::shared_ptr<QueuedWork> work) : work_(std::move(work)) {}
  Completion(Completion&&) noexcept = default;
  Completion& operator=(Completion&& other) noexcept;
  ~Completion();

  /// Null for a Completion that stands for no work.
  const QueuedWork* work() const { return work_.get(); }

 private:
  std::shared_ptr<QueuedWork> work_;
};

/// Starts some work, on whichever thread made it ready. It must neither block nor throw: long work
/// keeps the Completion and goes on elsewhere.
using Starter = std::function<void(Completion)>;

/// One item of work, from when it is queued.
class QueuedWork {
 public:
  /// While one lasts, the plugin takes its thread to act for the work, which may be null.
  class Scope {
   public:
    explicit Scope(const QueuedWork* work) {
      if (work == nullptr || !work->node_) return;
      plugin_ = work->plugin_;
      node_ = work->node_;
      outer_ = plugin_->actFor(node_.get());
    }
    ~Scope() {
      if (plugin_ != nullptr && node_) plugin_->actFor(outer_);
    }
    Scope(const Scope&) = delete;

   private:
    Plugin* plugin_ = nullptr;
    std::shared_ptr<HappensBeforeNode> node_;
    HappensBeforeNode* outer_ = nullptr;
  };

  // These tell the plugin, if it follows the order of work.
  void continuesHere() const {
    if (node_) plugin_->workContinues(*node_);
  }
  void reachesHost() const {
    if (node_) plugin_->workReachesHost(*node_);
  }

  bool finished() const { return finished_.load(std::memory_order_acquire); }
  /// Valid once it has finished, unless it is in a stream and has a starter.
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
  Plugin* plugin_ = nullptr;
  std::shared_ptr<HappensBeforeNode> node_;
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

/// One device's streams. Work may wait for that of any device. Any thread may call any member.
class Timeline {
 public:
  /// `submit` blocks when a stream is between one and two times this far ahead of the device.
  static constexpr u32 kBacklog = 2048;

  explicit Timeline(Plugin* plugin = nullptr) : plugin_(plugin) {}

  /// Queues work behind the stream's, and behind `after`. The starter may be empty. Calls come here
  /// through `enqueue`, which knows of captures.
  WorkRef submit(const Stream& stream, Starter starter, const WorkRef& after = nullptr);
  /// Queues work behind all streams' work, and all later work behind it.
  WorkRef submitFence(Starter starter);
  /// Starts work, in no stream, once its predecessors have finished. It never blocks.
  WorkRef after(std::span<const WorkRef> predecessors, Starter starter) const;
  static void wait(const WorkRef& work);
  /// Waits on the program's behalf, which may then rely on the work having finished.
  static void synchronize(const WorkRef& work);

  // Under a plugin that follows its order, work is pending until the program has waited for it.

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
    WorkRef checkpoint;  ///< Every kBacklog-th item.
    u32 sinceCheckpoint = 0;
  };

  template <class Visit>
  void forEachPredecessor(const Stream& stream, Visit visit) const;
  WorkRef makeWork(Starter starter, Timeline* timeline, u64 stream) const;
  static void follow(const WorkRef& work, const WorkRef& predecessor);
  static void start(const WorkRef& work, std::vector<WorkRef>& ready);
  static void start(const WorkRef& work);
  static void startAll(std::vector<WorkRef>& ready);
  static void retire(QueuedWork& work, std::vector<WorkRef>& ready);

  Plugin* const plugin_;
  std::unordered_map<u64, Queue> queues_;
  decltype(queues_)::node_type spare_;  ///< The last queue to have emptied, for the next to use.
};

}  // namespace margay::runtime
