// The pools that programs name by handles, and each location's default and current one.
#pragma once

#include "runtime/device/pool.h"

namespace margay::runtime {

class System;

/// Where a pool's memory is, and of which kind.
struct PoolLocation {
  MemoryKind kind = MemoryKind::Device;
  std::optional<u32> ordinal;  ///< Nothing for the host.

  auto operator<=>(const PoolLocation&) const = default;
};

/// Any thread may call any member. An unknown handle throws Status::InvalidValue.
class Pools {
 public:
  explicit Pools(System& system) : system_(system) {}

  std::shared_ptr<MemoryPool> create(const PoolLocation& location,
                                     MemoryPool::Properties properties);
  /// The pool lasts until its allocations have been freed.
  void destroy(Handle handle);
  std::shared_ptr<MemoryPool> at(Handle handle) const;

  std::shared_ptr<MemoryPool> defaultOf(const PoolLocation& location);
  std::shared_ptr<MemoryPool> currentOf(const PoolLocation& location);
  void setCurrent(const PoolLocation& location, Handle handle);

  /// Says that `releaseExcess` may have something to do.
  void noteFree() { freed_ = true; }
  /// Called at each synchronisation.
  void releaseExcess();
  /// For when memory has run out: waits for queued frees, and gives back every unused slab.
  void releaseUnused();

 private:
  struct Entry {
    std::shared_ptr<MemoryPool> pool;
    PoolLocation location;
  };

  std::vector<std::shared_ptr<MemoryPool>> all() const;

  System& system_;
  mutable std::recursive_mutex mutex_;
  std::unordered_map<Handle, Entry> pools_;
  std::map<PoolLocation, Handle> defaults_, current_;
  std::atomic<bool> freed_ = false;
};

}  // namespace margay::runtime
