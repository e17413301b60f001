#include "runtime/services/child_grids.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/status.h"

namespace margay::runtime {

std::shared_ptr<const void> ChildGrids::admit(u64 limit) {
  u64 before = pending_;
  do {
    require(before < std::max(limit, kMaxPending), Status::LaunchPendingCountExceeded);
  } while (!pending_.compare_exchange_weak(before, before + 1));
  return {this, [this](const void*) { --pending_; }};
}

void ChildGrids::reportIgnoredValue() {
  if (reportedValue_.test_and_set()) return;
  report(
      "cudaMemsetAsync in device code writes zeros whatever the value, as an H100 with CUDA 13.0 "
      "does\n"
      "  To fill with another value, launch a kernel.");
}

WorkRef ChildGrids::run(const Timeline& timeline, Starter grid) {
  // The gate keeps the starter from running under the lock.
  Completion gate;
  const WorkRef opened = timeline.after({}, [&](Completion held) { gate = std::move(held); });
  const std::lock_guard lock(mutex_);
  WorkRef& place = places_[nextPlace_++ % kConcurrentGrids];
  return place = timeline.after(std::array{opened, place}, std::move(grid));
}

DevicePtr ChildGrids::deviceString(const char* text) {
  const size_t size = std::strlen(text) + 1;
  const std::lock_guard lock(mutex_);
  const auto [entry, added] = strings_.try_emplace(text, memory_, size);
  if (added) std::memcpy(entry->second.bytes().data(), text, size);
  return entry->second.address();
}

void ChildGrids::clear() {
  const std::lock_guard lock(mutex_);
  strings_.clear();
}

}  // namespace margay::runtime
