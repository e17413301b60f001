#include "runtime/stream/timeline.h"

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "runtime/stream/seeded_worker.h"

namespace margay::runtime {
namespace {

constexpr std::chrono::microseconds kSpinBeforeSleep{50};
/// The queue of fences, which no Stream names.
constexpr u64 kFences = 0;

/// Guards every timeline's queues and the links between operations, which cross timelines.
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
  std::swap(operation_, other.operation_);
  return *this;
}

Completion::~Completion() {
  if (!operation_) return;
  if (operation_->trail_) operation_->trail_->continuesHere();
  if (!operation_->letGo()) return;
  std::vector<Ticket> ready;
  Timeline::retire(*operation_, ready);
  Timeline::startAll(ready);
}

std::shared_ptr<Trail> Completion::trail() const {
  return operation_ ? operation_->trail_ : nullptr;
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

Ticket Timeline::makeOperation(Action action, Timeline* timeline, u64 stream) {
  auto operation = std::make_shared<Operation>();
  operation->timed_ = timeline == nullptr || !action;
  operation->action_ = std::move(action);
  operation->timeline_ = timeline;
  operation->stream_ = stream;
  if (makeTrail != nullptr) operation->trail_ = makeTrail();
  return operation;
}

void Timeline::follow(const Ticket& operation, const Ticket& predecessor) {
  if (!predecessor) return;
  if (operation->trail_) operation->trail_->follows(predecessor->trail_);
  if (predecessor->finished()) return;
  predecessor->successors_.push_back(operation);
  ++operation->unfinishedPredecessors_;
}

Ticket Timeline::submit(const Stream& stream, Action action, const Ticket& after) {
  Ticket operation = makeOperation(std::move(action), this, stream.id);
  std::unique_lock lock(mutex);
  forEachPredecessor(stream, [&](const Ticket& predecessor) { follow(operation, predecessor); });
  follow(operation, after);
  if (spare_ && !queues_.contains(stream.id)) {
    spare_.key() = stream.id;
    queues_.insert(std::move(spare_));
  }
  Queue& queue = queues_[stream.id];
  queue.last = operation;
  queue.blocking = stream.blocking;
  Ticket overdue;
  if (++queue.sinceCheckpoint == kBacklog) {
    queue.sinceCheckpoint = 0;
    overdue = std::exchange(queue.checkpoint, operation);
  }
  const bool ready = operation->unfinishedPredecessors_ == 0;
  lock.unlock();

  if (ready) start(operation);
  if (overdue) wait(overdue);
  return operation;
}

Ticket Timeline::submitFence(Action action) {
  Ticket operation = makeOperation(std::move(action), this, kFences);
  std::unique_lock lock(mutex);
  for (const auto& [id, queue] : queues_) follow(operation, queue.last);
  queues_[kFences] = {.last = operation, .blocking = false};
  const bool ready = operation->unfinishedPredecessors_ == 0;
  lock.unlock();
  if (ready) start(operation);
  return operation;
}

Ticket Timeline::after(std::span<const Ticket> predecessors, Action action) {
  Ticket operation = makeOperation(std::move(action), nullptr, 0);
  std::unique_lock lock(mutex);
  for (const Ticket& predecessor : predecessors) follow(operation, predecessor);
  const bool ready = operation->unfinishedPredecessors_ == 0;
  lock.unlock();
  if (ready) start(operation);
  return operation;
}

void Timeline::start(const Ticket& operation, std::vector<Ticket>& ready) {
  const Trail::Scope scope(operation->trail_);
  if (operation->action_) {
    std::exchange(operation->action_, nullptr)(Completion(operation));
    if (!operation->letGo()) return;
  }
  retire(*operation, ready);
}

void Timeline::start(const Ticket& operation) {
  std::vector<Ticket> ready;
  start(operation, ready);
  startAll(ready);
}

void Timeline::startAll(std::vector<Ticket>& ready) {
  for (size_t next = 0; next < ready.size(); ++next) start(std::exchange(ready[next], {}), ready);
}

void Timeline::retire(Operation& operation, std::vector<Ticket>& ready) {
  if (operation.timed_) operation.finishTime_ = Clock::now();
  const std::lock_guard lock(mutex);
  for (Ticket& successor : std::exchange(operation.successors_, {})) {
    if (--successor->unfinishedPredecessors_ == 0) ready.push_back(std::move(successor));
  }
  if (operation.timeline_ != nullptr && !operation.trail_) {
    auto& queues = operation.timeline_->queues_;
    if (const auto queue = queues.find(operation.stream_); queue->second.last.get() == &operation)
      (operation.timeline_->spare_ = queues.extract(queue)).mapped() = {};
  }
  operation.finished_.store(true, std::memory_order_release);
  if (operation.awaited_) progress().notify_all();
}

void Timeline::wait(const Ticket& ticket) {
  const SeededWorker::Demand demand(*ticket);
  const auto finished = [&] { return ticket->finished(); };
  if (spinUntil(finished, kSpinBeforeSleep)) return;
  std::unique_lock lock(mutex);
  ticket->awaited_ = true;
  progress().wait(lock, finished);
}

void Timeline::synchronize(const Ticket& ticket) {
  wait(ticket);
  if (!ticket->trail_) return;
  ticket->trail_->reachesHost();
  if (ticket->timeline_ == nullptr) return;
  const std::lock_guard lock(mutex);
  auto& queues = ticket->timeline_->queues_;
  const auto queue = queues.find(ticket->stream_);
  if (queue != queues.end() && queue->second.last == ticket) queues.erase(queue);
}

std::vector<Ticket> Timeline::pending(const Stream& stream) const {
  std::vector<Ticket> tickets;
  const std::lock_guard lock(mutex);
  forEachPredecessor(stream, [&](const Ticket& ticket) { tickets.push_back(ticket); });
  return tickets;
}

std::vector<Ticket> Timeline::pendingIn(const Stream& stream) const {
  const std::lock_guard lock(mutex);
  const auto queue = queues_.find(stream.id);
  return queue != queues_.end() ? std::vector{queue->second.last} : std::vector<Ticket>{};
}

std::vector<Ticket> Timeline::pending() const {
  std::vector<Ticket> tickets;
  const std::lock_guard lock(mutex);
  tickets.reserve(queues_.size());
  for (const auto& [id, queue] : queues_) tickets.push_back(queue.last);
  return tickets;
}

}  // namespace margay::runtime
