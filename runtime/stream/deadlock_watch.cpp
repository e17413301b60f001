#include "runtime/stream/deadlock_watch.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "emulator/machine/fault.h"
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
    if (host_ && host_ == before) throw machine::Fault(machine::Fault::Kind::Deadlock, describe());
  }

 private:
  static constexpr u64 kLapsInPeriod = 64;
  static constexpr std::chrono::milliseconds kPeriod{100};
  static constexpr size_t kMaxListed = 8;

  std::string describe() const {
    std::string text = fmt::format(
        "deadlock in {}: every thread is waiting for another, and the host is waiting too",
        spinners_[0]->kernel_);
    const size_t listed = std::min(spinners_.size(), kMaxListed);
    for (size_t index = 0; index < listed; ++index) {
      const Spinner& spinner = *spinners_[index];
      if (index != 0 && spinner.kernel_ != spinners_[index - 1]->kernel_)
        text += fmt::format("\nand in {}:", spinner.kernel_);
      text += spinner.places_;
    }
    if (listed < spinners_.size())
      text += fmt::format("\n  and {} more blocks or clusters", spinners_.size() - listed);
    return text;
  }

  std::mutex mutex_;
  std::vector<Spinner*> spinners_;
  std::set<pid_t> workers_;       ///< The threads that have run a lap in this period.
  std::optional<Sleepers> host_;  ///< As the last period ended, if nobody could write then.
  Clock::time_point periodEnd_;
};

Spinner::Spinner(std::string kernel, std::string places)
    : kernel_(std::move(kernel)), places_(std::move(places)) {
  Watch::instance().add(*this);
}

Spinner::~Spinner() { Watch::instance().remove(*this); }

void Spinner::lap() { Watch::instance().lap(*this); }

}  // namespace margay::runtime
