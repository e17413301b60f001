#include "runtime/stream/deadlock_watch.h"

#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/host/host_threads.h"
#include "runtime/host/mapping.h"
#include "runtime/stream/workers.h"

namespace margay::runtime {

/// Looks at the tasks and the host at the end of each period. Two looks that find nobody who could
/// write, with a whole period of fruitless laps between them, prove a deadlock.
class Spinner::Watch {
 public:
  /// Never destroyed: kernels may spin while the program exits.
  static Watch& instance() {
    static Watch& watch = *new Watch;
    return watch;
  }

  void add(Spinner& spinner) {
    const std::lock_guard lock(mutex_);
    spinners_.push_back(&spinner);
    host_.reset();
  }

  void remove(Spinner& spinner) {
    const std::lock_guard lock(mutex_);
    std::erase(spinners_, &spinner);
    host_.reset();
  }

  void lap(Spinner& spinner) {
    const std::lock_guard lock(mutex_);
    workers_.insert(gettid());
    const auto lapped = [](const Spinner* each) { return each->laps_ >= kLapsInPeriod; };
    if (++spinner.laps_ % kLapsInPeriod != 0 || Clock::now() < periodEnd_ ||
        !std::ranges::all_of(spinners_, lapped)) {
      return;
    }
    const bool alone = spinners_.size() == Task::count() && !Mapping::anyShared();
    const std::optional<Sleepers> before =
        std::exchange(host_, alone ? findSleepers(workers_) : std::nullopt);
    workers_.clear();
    for (Spinner* each : spinners_) each->laps_ = 0;
    periodEnd_ = Clock::now() + kPeriod;
    if (!host_ || host_ != before) return;
    std::vector<machine::Waiter> waiters;
    waiters.reserve(spinners_.size());
    for (const Spinner* each : spinners_) waiters.push_back(each->waiter_);
    throw machine::Fault(machine::Cause::DeadlockWithHost, std::move(waiters));
  }

 private:
  static constexpr u64 kLapsInPeriod = 64;
  static constexpr std::chrono::milliseconds kPeriod{100};

  std::mutex mutex_;
  std::vector<Spinner*> spinners_;
  std::set<pid_t> workers_;       ///< The threads that have run a lap in this period.
  std::optional<Sleepers> host_;  ///< As the last period ended, if nobody could write then.
  Clock::time_point periodEnd_;
};

Spinner::Spinner(machine::Waiter waiter) : waiter_(std::move(waiter)) {
  Watch::instance().add(*this);
}

Spinner::~Spinner() { Watch::instance().remove(*this); }

void Spinner::lap() { Watch::instance().lap(*this); }

}  // namespace margay::runtime
