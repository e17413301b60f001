#include "runtime/stepping/cluster_ring.h"

#include <algorithm>

#include "runtime/schedule/fiber.h"

namespace margay::tools::debug {

/// The place of one cluster that is under way.
struct ClusterRing::Seat final : machine::Parking {
  enum class State : u8 { Free, Paused, Busy, Polling, Spinning };

  void park(bool polling) override { suspend(polling ? State::Polling : State::Busy); }
  void spin(const std::string& where) override {
    places = where;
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
  std::string places;
  std::exception_ptr error;
  std::unique_ptr<machine::Runner> runner;
  runtime::Fiber fiber;  ///< Last, since destroying it unwinds the runner's frames.
};

ClusterRing::ClusterRing(const Grid& grid, runtime::KernelCode& code, u64 first)
    : grid_(grid), code_(code), next_(first) {}

ClusterRing::~ClusterRing() = default;

ClusterRing::Event ClusterRing::run() {
  const auto over = [&] { return next_ == grid_.launch.clusterCount() || *grid_.launch.cancelled; };
  if (turns_.empty()) {
    if (over()) return Event::Ended;
    admit();
  }
  Seat& seat = *turns_.front();
  seat.fiber.resume();
  if (seat.error) std::rethrow_exception(seat.error);
  if (seat.state == Seat::State::Paused) return Event::Paused;
  if (seat.state >= Seat::State::Polling) {
    passTurn();
    return Event::Turn;
  }
  if (seat.state == Seat::State::Free) turns_.pop_front();
  waits_ = 0;
  grid_.parking.park(false);
  return !turns_.empty() ? Event::Turn : over() ? Event::Ended : Event::Idle;
}

void ClusterRing::pause() { turns_.front()->suspend(Seat::State::Paused); }

void ClusterRing::restart(u64 first) {
  turns_.clear();
  seats_.clear();
  waits_ = 0;
  next_ = first;
}

void ClusterRing::admit() {
  auto free = std::ranges::find(seats_, Seat::State::Free, [](auto& seat) { return seat->state; });
  if (free == seats_.end()) {
    free = seats_.insert(free, std::make_unique<Seat>());
    (*free)->runner = code_.takeRunner();
    (*free)->runner->bind(grid_.launch, **free, static_cast<u32>(seats_.size() - 1));
  }
  Seat& seat = **free;
  seat.state = Seat::State::Busy;
  seat.fiber.assign([&seat, cluster = next_++] { seat.run(cluster); });
  turns_.push_front(&seat);
}

void ClusterRing::passTurn() {
  turns_.push_back(turns_.front());
  turns_.pop_front();
  if (next_ < grid_.launch.clusterCount() && turns_.size() < grid_.residentClusters) return admit();
  if (++waits_ < turns_.size()) return;
  waits_ = 0;
  const auto spins = [](const Seat* seat) { return seat->state == Seat::State::Spinning; };
  if (std::ranges::all_of(turns_, spins)) return grid_.parking.spin(turns_.front()->places);
  grid_.parking.park(true);
}

}  // namespace margay::tools::debug
