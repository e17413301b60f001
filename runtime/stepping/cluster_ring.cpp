#include "runtime/stepping/cluster_ring.h"

#include <algorithm>

#include "runtime/host/fiber.h"

namespace margay::runtime {

/// The place of one cluster that is under way.
struct ClusterRing::Slot final : machine::Parking {
  enum class State : u8 { Free, Paused, Busy, Polling, Spinning };

  void park(bool polling) override { suspend(polling ? State::Polling : State::Busy); }
  void spin(const machine::Waiter& where) override {
    waiter = where;
    suspend(State::Spinning);
  }
  void suspend(State why) {
    state = why;
    fiber.suspend();
  }

  void run(u64 cluster) {
    try {
      runner->run(cluster, 1);
    } catch (const std::exception&) {
      error = std::current_exception();
    }
    state = State::Free;
  }

  State state = State::Free;
  machine::Waiter waiter;
  std::exception_ptr error;
  std::unique_ptr<machine::Runner> runner;
  Fiber fiber;  ///< Last, since destroying it unwinds the runner's frames.
};

ClusterRing::ClusterRing(const SteppedGrid& grid, KernelCode& code, u64 first)
    : grid_(grid), code_(code), next_(first) {}

ClusterRing::~ClusterRing() = default;

ClusterRing::Event ClusterRing::run() {
  const auto over = [&] { return next_ == grid_.launch.clusterCount() || *grid_.launch.cancelled; };
  if (turns_.empty()) {
    if (over()) return Event::Ended;
    admit();
  }
  Slot& slot = *turns_.front();
  slot.fiber.resume();
  if (slot.error) std::rethrow_exception(slot.error);
  if (slot.state == Slot::State::Paused) return Event::Paused;
  if (slot.state >= Slot::State::Polling) {
    passTurn();
    return Event::Turn;
  }
  if (slot.state == Slot::State::Free) turns_.pop_front();
  waits_ = 0;
  grid_.parking.park(false);
  return !turns_.empty() ? Event::Turn : over() ? Event::Ended : Event::Idle;
}

void ClusterRing::pause() { turns_.front()->suspend(Slot::State::Paused); }

void ClusterRing::restart(u64 first) {
  turns_.clear();
  slots_.clear();
  waits_ = 0;
  next_ = first;
}

void ClusterRing::admit() {
  auto free = std::ranges::find(slots_, Slot::State::Free, [](auto& slot) { return slot->state; });
  if (free == slots_.end()) {
    free = slots_.insert(free, std::make_unique<Slot>());
    (*free)->runner = code_.takeRunner();
    (*free)->runner->bind(grid_.launch, **free, static_cast<u32>(slots_.size() - 1));
  }
  Slot& slot = **free;
  slot.state = Slot::State::Busy;
  slot.fiber.assign([&slot, cluster = next_++] { slot.run(cluster); });
  turns_.push_front(&slot);
}

void ClusterRing::passTurn() {
  turns_.push_back(turns_.front());
  turns_.pop_front();
  if (next_ < grid_.launch.clusterCount() && turns_.size() < grid_.residentClusters) return admit();
  if (++waits_ < turns_.size()) return;
  waits_ = 0;
  const auto spins = [](const Slot* slot) { return slot->state == Slot::State::Spinning; };
  if (std::ranges::all_of(turns_, spins)) return grid_.parking.spin(turns_.front()->waiter);
  grid_.parking.park(true);
}

}  // namespace margay::runtime
