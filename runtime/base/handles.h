// The opaque values by which programs name streams, events, libraries and kernels.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "emulator/base/scalars.h"
#include "runtime/base/status.h"

namespace margay::runtime {

enum class Handle : u64 { Null = 0 };
inline constexpr u64 kHandleSpacing = 16;

}  // namespace margay::runtime

/// Handles that were made together are used together, so they get neighbouring buckets.
template <>
struct std::hash<margay::runtime::Handle> {
  size_t operator()(margay::runtime::Handle handle) const noexcept {
    return static_cast<size_t>(handle) / margay::runtime::kHandleSpacing;
  }
};

namespace margay::runtime {

/// No two are alike and none is a host address, so a stale or foreign handle is always noticed.
inline Handle newHandle() {
  static constinit std::atomic<u64> next = u64{0x4d} << 48;
  return Handle{next.fetch_add(kHandleSpacing, std::memory_order_relaxed)};
}

/// Any thread may call any member. An unknown handle throws Status::InvalidResourceHandle.
template <class T>
class HandleTable {
 public:
  Handle add(std::shared_ptr<T> object, Handle handle = newHandle()) {
    const std::lock_guard lock(mutex_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  /// Null if there is none.
  std::shared_ptr<T> find(Handle handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found != objects_.end() ? found->second : nullptr;
  }

  std::shared_ptr<T> at(Handle handle) const {
    std::shared_ptr<T> object = find(handle);
    require(object != nullptr, Status::InvalidResourceHandle);
    return object;
  }

  std::shared_ptr<T> remove(Handle handle) {
    const std::lock_guard lock(mutex_);
    auto node = objects_.extract(handle);
    require(!node.empty(), Status::InvalidResourceHandle);
    return std::move(node.mapped());
  }

  /// The objects are destroyed without the lock, so they may use the table as they go.
  template <class Predicate>
  void removeIf(Predicate doomed) {
    std::vector<std::shared_ptr<T>> removed;
    const std::lock_guard lock(mutex_);
    std::erase_if(objects_, [&](const auto& entry) {
      if (!doomed(*entry.second)) return false;
      removed.push_back(entry.second);
      return true;
    });
  }

  void clear() {
    removeIf([](const T&) { return true; });
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_map<Handle, std::shared_ptr<T>> objects_;
};

}  // namespace margay::runtime
