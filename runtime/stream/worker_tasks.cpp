#include "runtime/stream/worker_tasks.h"

namespace margay::runtime {
namespace {

/// Calls a function at each turn, until it says that it is done.
class RepeatedCall final : public Task {
 public:
  RepeatedCall(std::function<bool(Completion&)> step, Completion completion)
      : completion_(std::move(completion)), step_(std::move(step)) {
    if (const auto trail = completion_.trail()) trail->continuesHere();
  }

  Outcome resume() noexcept override {
    const Trail::Scope scope(completion_.trail());
    return step_(completion_) ? Outcome::Done : Outcome::Stalled;
  }

 private:
  Completion completion_;
  std::function<bool(Completion&)> step_;
};

}  // namespace

void runOnWorker(Workers& workers, Starter starter, Completion completion) {
  auto step = [starter = std::move(starter)](Completion& held) {
    starter(std::move(held));
    return true;
  };
  workers.add(std::make_unique<RepeatedCall>(std::move(step), std::move(completion)), 0);
}

Starter pollStarter(Workers& workers, const std::atomic<bool>& cancelled,
                    std::function<bool()> ready) {
  return [&workers, &cancelled, ready = std::move(ready)](Completion completion) {
    if (ready()) return;
    auto step = [&cancelled, ready](Completion&) { return cancelled || ready(); };
    workers.add(std::make_unique<RepeatedCall>(std::move(step), std::move(completion)), 0);
  };
}

}  // namespace margay::runtime
