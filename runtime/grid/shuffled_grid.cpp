// A GPU makes clusters resident in order, up to its occupancy, and look-back relies on that. Among
// the resident ones anything may happen: here a few, picked at random, take turns on fibers. More
// start when those wait or last long.
#include "runtime/grid/shuffled_grid.h"

#include <algorithm>

#include "runtime/device/system.h"
#include "runtime/grid/grid.h"
#include "runtime/grid/grid_faults.h"
#include "runtime/grid/sm_slots.h"
#include "runtime/grid/watched_code.h"
#include "runtime/kernel/statistics.h"
#include "runtime/stream/deadlock_watch.h"
#include "runtime/stream/seeded_worker.h"

namespace margay::runtime {
namespace {

constexpr std::array<u32, 6> kTurnBits{0, 1, 2, 4, 7, 12};
constexpr u64 kLeastWidth = 2, kMostWidth = 8;
/// The grid gives way to other grids and copies after at most 2 to this power of clusters' turns.
constexpr u32 kStintBits = 8;
/// Turns in which no cluster ends, after which one more starts.
constexpr u64 kPatience = 1024;

/// The place of a cluster that is under way.
struct Seat final : machine::Parking {
  void park(bool polls) override {
    polled = polls;
    spinsAt.reset();
    fiber->suspend();
  }
  void spin(const machine::Waiter& waiter) override {
    polled = true;
    if (!spinsAt) spinsAt = waiter;
    fiber->suspend();
    if (deadlock) std::rethrow_exception(std::exchange(deadlock, nullptr));
  }

  std::unique_ptr<Fiber> fiber;
  std::unique_ptr<machine::Runner> runner;
  bool polled = false;
  std::optional<machine::Waiter> spinsAt;
  std::exception_ptr deadlock;  ///< To be thrown through the runner, whose plugin may describe it.
};

class ShuffledGrid final : public Task {
 public:
  ShuffledGrid(Device& device, GridPlan plan, Completion completion)
      : completion_(std::move(completion)),
        device_(device),
        plan_(std::move(plan)),
        random_(machine::Random(device.system().options().seed.value_or(0))
                    .forPart(device.ordinal())
                    .forPart(plan_.launch.gridId)),
        shuffling_{machine::Random(random_.next()), kTurnBits[random_.below(kTurnBits.size())],
                   device.workers().seeded()->clock()},
        width_(kLeastWidth + random_.below(kMostWidth - kLeastWidth + 1)) {
    plan_.launch.shuffling = &shuffling_;
    faults_.guarded([&] { watched_ = watchGrid(device_, plan_); });
  }

  ~ShuffledGrid() override {
    for (const std::unique_ptr<Seat>& seat : seats_) {
      device_.system().fibers().give(std::move(seat->fiber));
      // A runner that a fault passed through is dropped, not pooled.
      if (!seat->runner) continue;
      faults_.guarded([&] { seat->runner->unbind(); });
      if (!faults_.ended()) plan_.code->giveRunner(std::move(seat->runner));
    }
    plan_.kernel->statistics().addLaunch(spent_);
  }

  Outcome resume() noexcept override {
    const KernelStatistics::Timer timer(plan_.kernel->statistics(), Activity::Running);
    const Clock::time_point start = Clock::now();
    Outcome outcome = Outcome::Yielded;
    faults_.guarded([&] { outcome = takeStint(); });
    spent_ += Clock::now() - start;
    return running_.empty() && !canStart() ? Outcome::Done : outcome;
  }

 private:
  Outcome takeStint() {
    const auto spins = [](const Seat* seat) { return seat->spinsAt.has_value(); };
    if (!running_.empty() && !canStart() && !faults_.ended() &&
        std::ranges::all_of(running_, spins))
      return lap();
    spinner_.reset();
    bool polled = false;
    for (u64 turns = random_.length(kStintBits); turns != 0; --turns) {
      while (running_.size() < width_ && canStart()) start(random_.below(resident_.size()));
      if (running_.empty()) break;
      if (!takeTurn(random_.below(running_.size())) && ++fruitless_ % kPatience != 0) continue;
      polled = true;
      if (canStart()) start(0);
    }
    return polled ? Outcome::Polling : Outcome::Yielded;
  }

  /// Every cluster that can run spins, so only another grid or the host can help.
  Outcome lap() {
    if (!spinner_) {
      constexpr size_t kMaxListed = 8;
      machine::Waiter all{plan_.kernel->displayName()};
      for (const Seat* seat : std::span(running_).first(std::min(running_.size(), kMaxListed))) {
        if (const auto& at = seat->spinsAt)
          all.warps.insert(all.warps.end(), at->warps.begin(), at->warps.end());
      }
      spinner_.emplace(std::move(all));
    }
    // A lap is a turn for each, but they must be in the same loops after it.
    bool still = true;
    for (size_t index = running_.size(); index-- != 0;)
      still &= takeTurn(index) && running_[index]->spinsAt;
    if (!still) {
      spinner_.reset();
      return Outcome::Yielded;
    }
    try {
      spinner_->lap();
    } catch (const machine::Fault&) {
      running_[0]->deadlock = std::current_exception();
    }
    if (running_[0]->deadlock) takeTurn(0);
    return Outcome::Stalled;
  }

  /// Makes resident as many clusters as there is room for. Returns whether one has yet to start.
  bool canStart() {
    if (faults_.ended()) return false;
    while (running_.size() + resident_.size() < plan_.residentClusters &&
           admitted_ < plan_.launch.clusterCount())
      resident_.push_back(admitted_++);
    return !resident_.empty();
  }

  void start(u64 index) {
    const u64 cluster = resident_[index];
    resident_.erase(resident_.begin() + static_cast<std::ptrdiff_t>(index));
    if (vacant_.empty()) addSeat();
    Seat& seat = *running_.emplace_back(vacant_.back());
    vacant_.pop_back();
    seat.spinsAt.reset();
    seat.fiber->assign([this, &seat, cluster] {
      faults_.guarded([&] {
        std::unique_ptr<machine::Runner> runner = std::move(seat.runner);
        smSlots_.run(*runner, plan_.launch, seat, cluster, 1);
        seat.runner = std::move(runner);
      });
    });
  }

  void addSeat() {
    auto seat = std::make_unique<Seat>();
    seat->fiber = device_.system().fibers().take(stackFor(device_, plan_));
    seat->runner = plan_.code->takeRunner();
    seat->runner->bind(plan_.launch, *seat, 0);
    vacant_.push_back(seats_.emplace_back(std::move(seat)).get());
  }

  /// Returns whether the cluster is waiting for something outside itself.
  bool takeTurn(size_t index) {
    Seat* seat = running_[index];
    if (!seat->fiber->resume()) return seat->polled;
    running_[index] = running_.back();
    running_.pop_back();
    vacant_.push_back(seat);
    fruitless_ = 0;
    return false;
  }

  Completion completion_;  ///< First, so that it goes last.
  Device& device_;
  GridPlan plan_;
  GridFaults faults_{device_, plan_};
  std::unique_ptr<KernelCode> watched_;
  machine::Random random_;
  const machine::Shuffling shuffling_;
  const u64 width_;  ///< How many clusters take turns, unless they wait.
  SmSlots smSlots_{plan_};
  u64 admitted_ = 0;
  std::vector<u64> resident_;  ///< Those that have not started, in order.
  std::vector<std::unique_ptr<Seat>> seats_;
  std::vector<Seat*> running_, vacant_;
  u64 fruitless_ = 0;
  std::optional<Spinner> spinner_;
  Clock::duration spent_{};
};

}  // namespace

Starter shuffledGridStarter(Device& device, GridPlan plan) {
  return [&device, held = std::make_shared<GridPlan>(std::move(plan))](Completion completion) {
    device.workers().add(
        std::make_unique<ShuffledGrid>(device, std::move(*held), std::move(completion)), 0);
  };
}

}  // namespace margay::runtime
