#include "runtime/stream/worker_tasks.h"

#include <algorithm>

namespace margay::runtime {
namespace {

/// Calls a function at each turn, until it says that it is done.
class RepeatedCall final : public Task {
 public:
  RepeatedCall(std::function<bool(Completion&)> call, Completion completion)
      : completion_(std::move(completion)), call_(std::move(call)) {
    if (const QueuedWork* work = completion_.work()) work->continuesHere();
  }

  Outcome resume() noexcept override {
    const QueuedWork::Scope scope(completion_.work());
    return call_(completion_) ? Outcome::Done : Outcome::Stalled;
  }

 private:
  Completion completion_;
  std::function<bool(Completion&)> call_;
};

/// A helper may start after its loop has ended, and then takes nothing.
struct SharedLoop {
  /// Returns false if no piece was left to take.
  bool runPiece() {
    const u64 index = next.fetch_add(1, std::memory_order_relaxed);
    if (index >= count) return false;
    piece(index);
    if (++ended == count) ended.notify_one();
    return true;
  }

  const std::function<void(u64)>& piece;
  const u64 count;
  std::atomic<u64> next = 0, ended = 0;
};

class LoopHelper final : public Task {
 public:
  LoopHelper(const Workers& workers, std::shared_ptr<SharedLoop> loop)
      : workers_(workers), loop_(std::move(loop)) {}

  Outcome resume() noexcept override {
    while (loop_->runPiece()) {
      if (workers_.contended()) return Outcome::Yielded;
    }
    return Outcome::Done;
  }

 private:
  const Workers& workers_;
  const std::shared_ptr<SharedLoop> loop_;
};

class FanOut final : public Task {
 public:
  FanOut(Workers& workers, u64 count, int priority, std::function<void()> addTask)
      : workers_(workers), count_(count), priority_(priority), addTask_(std::move(addTask)) {}

  Outcome resume() noexcept override {
    fanOut(workers_, count_, priority_, addTask_);
    return Outcome::Done;
  }

 private:
  Workers& workers_;
  const u64 count_;
  const int priority_;
  const std::function<void()> addTask_;
};

}  // namespace

void fanOut(Workers& workers, u64 count, int priority, const std::function<void()>& addTask) {
  constexpr u64 kBranches = 4;
  if (count <= 2 * kBranches || workers.seeded() != nullptr) {
    for (; count != 0; --count) addTask();
    return;
  }
  for (u64 branch = 0; branch < kBranches; ++branch) {
    const u64 share = (count + branch) / kBranches;
    workers.add(std::make_unique<FanOut>(workers, share, priority, addTask), priority);
  }
}

void continueAfter(Workers& workers, const Timeline& timeline, std::span<const WorkRef> earlier,
                   Starter starter, Completion completion) {
  const auto held = std::make_shared<Completion>(std::move(completion));
  auto call = [starter = std::move(starter)](Completion& own) {
    starter(std::move(own));
    return true;
  };
  timeline.after(earlier, [&workers, call = std::move(call), held](Completion) {
    workers.add(std::make_unique<RepeatedCall>(call, std::move(*held)), 0);
  });
}

Starter pollStarter(Workers& workers, const std::atomic<bool>& cancelled,
                    std::function<bool()> ready) {
  return [&workers, &cancelled, ready = std::move(ready)](Completion completion) {
    if (ready()) return;
    auto call = [&cancelled, ready](Completion&) { return cancelled || ready(); };
    workers.add(std::make_unique<RepeatedCall>(std::move(call), std::move(completion)), 0);
  };
}

void shareWithWorkers(Workers& workers, u64 count, const std::function<void(u64)>& piece) {
  const std::shared_ptr<SharedLoop> loop(new SharedLoop{piece, count});
  fanOut(workers, std::clamp<u64>(count, 1, workers.count()) - 1, 0,
         [&workers, loop] { workers.add(std::make_unique<LoopHelper>(workers, loop), 0); });
  while (loop->runPiece()) {
  }
  spinUntil([&] { return loop->ended == count; }, Workers::kTurn);
  for (u64 ended = 0; (ended = loop->ended) != count;) loop->ended.wait(ended);
}

}  // namespace margay::runtime
