#include "runtime/device/deadline.h"

#include <fmt/core.h>

#include "runtime/device/system.h"
#include "runtime/stream/seeded_worker.h"

namespace margay::runtime {

std::shared_ptr<Deadline> Deadline::of(Device& device, const std::string& subject) {
  return device.system().options().timeout ? std::make_shared<Deadline>(device, subject) : nullptr;
}

bool Deadline::expired() const {
  const SeededWorker* seeded = device_.workers().seeded();
  const Clock::time_point now = seeded != nullptr ? seeded->now() : Clock::now();
  Clock::time_point end = end_.load(std::memory_order_relaxed);
  if (end != Clock::time_point{}) return now >= end;
  const std::chrono::duration<double> limit(device_.system().options().timeout.value_or(0));
  end_.compare_exchange_strong(end, now + std::chrono::duration_cast<Clock::duration>(limit));
  return false;
}

void Deadline::enforce(const std::string& running, std::span<const machine::Waiter> waiters) const {
  std::string places;
  for (const std::string& line : machine::listWaiters(waiters)) places += "\n" + line;
  const std::string origin = running == subject_ ? "" : " from the start of " + subject_;
  device_.system().stopHung(
      device_, fmt::format("timeout in {}: still running after {} s{}{}", running,
                           device_.system().options().timeout.value_or(0), origin, places));
}

}  // namespace margay::runtime
