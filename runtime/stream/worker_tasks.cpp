#include "runtime/stream/worker_tasks.h"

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

}  // namespace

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

}  // namespace margay::runtime
