#include "runtime/stream/timeline.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "runtime/stream/seeded_worker.h"

namespace margay::runtime {
namespace {

constexpr std::chrono::microseconds kSpinBeforeSleep{50};
/// The queue of fences, which no Stream names.
constexpr u64 kFences = 0;

/// Guards every timeline's queues and the links between items of work, which cross timelines.
constinit std::mutex mutex;

/// Never destroyed: threads may wait while the program exits.
std::condition_variable& progress() {
  static auto& instance = *new std::condition_variable;
  return instance;
}

}  // namespace

Stream Stream::create(bool blocking, int priority) {
  static constinit std::atomic<u64> lastId = Stream{}.id;
  return {++lastId, blocking, clampPriority(priority)};
}

int Stream::clampPriority(int priority) { return std::clamp(priority, kHighestPriority, 0); }

Completion& Completion::operator=(Completion&& other) noexcept {
  std::swap(work_, other.work_);
  return *this;
}

Completion::~Completion() {
  if (!work_) return;
  work_->continuesHere();
  if (!work_->letGo()) return;
  std::vector<WorkRef> ready;
  Timeline::retire(*work_, ready);
  Timeline::startAll(ready);
}

template <class Visit>
void Timeline::forEachPredecessor(const Stream& stream, Visit visit) const {
  if (const auto fence = queues_.find(kFences); fence != queues_.end()) visit(fence->second.last);
  if (stream.isLegacy()) {
    for (const auto& [id, queue] : queues_) {
      if (queue.blocking) visit(queue.last);
    }
    return;
  }
  if (const auto own = queues_.find(stream.id); own != queues_.end()) visit(own->second.last);
  if (!stream.blocking) return;
  if (const auto legacy = queues_.find(Stream{}.id); legacy != queues_.end()) {
    visit(legacy->second.last);
  }
}

WorkRef Timeline::makeWork(Starter starter, Timeline* timeline, u64 stream) const {
  auto work = std::make_shared<QueuedWork>();
  work->timed_ = timeline == nullptr || !starter;
  work->starter_ = std::move(starter);
  work->timeline_ = timeline;
  work->stream_ = stream;
  work->plugin_ = plugin_;
  if (plugin_ != nullptr) work->node_ = plugin_->workQueued();
  return work;
}

void Timeline::follow(const WorkRef& work, const WorkRef& predecessor) {
  if (!predecessor) return;
  if (work->node_) work->plugin_->workFollows(*work->node_, predecessor->node_);
  if (predecessor->finished()) return;
  predecessor->successors_.push_back(work);
  ++work->unfinishedPredecessors_;
}

WorkRef Timeline::submit(const Stream& stream, Starter starter, const WorkRef& after) {
  WorkRef work = makeWork(std::move(starter), this, stream.id);
  std::unique_lock lock(mutex);
  forEachPredecessor(stream, [&](const WorkRef& predecessor) { follow(work, predecessor); });
  follow(work, after);
  if (spare_ && !queues_.contains(stream.id)) {
    spare_.key() = stream.id;
    queues_.insert(std::move(spare_));
  }
  Queue& queue = queues_[stream.id];
  queue.last = work;
  queue.blocking = stream.blocking;
  WorkRef overdue;
  if (++queue.sinceCheckpoint == kBacklog) {
    queue.sinceCheckpoint = 0;
    overdue = std::exchange(queue.checkpoint, work);
  }
  const bool ready = work->unfinishedPredecessors_ == 0;
  lock.unlock();

  if (ready) start(work);
  if (overdue) wait(overdue);
  return work;
}

WorkRef Timeline::submitFence(Starter starter) {
  WorkRef work = makeWork(std::move(starter), this, kFences);
  std::unique_lock lock(mutex);
  for (const auto& [id, queue] : queues_) follow(work, queue.last);
  queues_[kFences] = {.last = work, .blocking = false};
  const bool ready = work->unfinishedPredecessors_ == 0;
  lock.unlock();
  if (ready) start(work);
  return work;
}

WorkRef Timeline::after(std::span<const WorkRef> predecessors, Starter starter) const {
  WorkRef work = makeWork(std::move(starter), nullptr, 0);
  std::unique_lock lock(mutex);
  for (const WorkRef& predecessor : predecessors) follow(work, predecessor);
  const bool ready = work->unfinishedPredecessors_ == 0;
  lock.unlock();
  if (ready) start(work);
  return work;
}

void Timeline::start(const WorkRef& work, std::vector<WorkRef>& ready) {
  const QueuedWork::Scope scope(work.get());
  if (work->starter_) {
    std::exchange(work->starter_, nullptr)(Completion(work));
    if (!work->letGo()) return;
  }
  retire(*work, ready);
}

void Timeline::start(const WorkRef& work) {
  std::vector<WorkRef> ready;
  start(work, ready);
  startAll(ready);
}

void Timeline::startAll(std::vector<WorkRef>& ready) {
  for (size_t next = 0; next < ready.size(); ++next) start(std::exchange(ready[next], {}), ready);
}

void Timeline::retire(QueuedWork& work, std::vector<WorkRef>& ready) {
  if (work.timed_) work.finishTime_ = Clock::now();
  const std::lock_guard lock(mutex);
  for (WorkRef& successor : std::exchange(work.successors_, {})) {
    if (--successor->unfinishedPredecessors_ == 0) ready.push_back(std::move(successor));
  }
  if (work.timeline_ != nullptr && !work.node_) {
    auto& queues = work.timeline_->queues_;
    if (const auto queue = queues.find(work.stream_); queue->second.last.get() == &work)
      (work.timeline_->spare_ = queues.extract(queue)).mapped() = {};
  }
  work.finished_.store(true, std::memory_order_release);
  if (work.awaited_) progress().notify_all();
}

void Timeline::wait(const WorkRef& work) {
  const SeededWorker::Demand demand(*work);
  const auto finished = [&] { return work->finished(); };
  if (spinUntil(finished, kSpinBeforeSleep)) return;
  std::unique_lock lock(mutex);
  work->awaited_ = true;
  progress().wait(lock, finished);
}

void Timeline::synchronize(const WorkRef& work) {
  wait(work);
  work->reachesHost();
  if (!work->node_ || work->timeline_ == nullptr) return;
  const std::lock_guard lock(mutex);
  auto& queues = work->timeline_->queues_;
  const auto queue = queues.find(work->stream_);
  if (queue != queues.end() && queue->second.last == work) queues.erase(queue);
}

std::vector<WorkRef> Timeline::pending(const Stream& stream) const {
  std::vector<WorkRef> works;
  const std::lock_guard lock(mutex);
  forEachPredecessor(stream, [&](const WorkRef& work) { works.push_back(work); });
  return works;
}

std::vector<WorkRef> Timeline::pendingIn(const Stream& stream) const {
  const std::lock_guard lock(mutex);
  const auto queue = queues_.find(stream.id);
  return queue != queues_.end() ? std::vector{queue->second.last} : std::vector<WorkRef>{};
}

std::vector<WorkRef> Timeline::pending() const {
  std::vector<WorkRef> works;
  const std::lock_guard lock(mutex);
  works.reserve(queues_.size());
  for (const auto& [id, queue] : queues_) works.push_back(queue.last);
  return works;
}

}  // namespace margay::runtime
