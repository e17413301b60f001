#include "runtime/device/pools.h"

#include "runtime/device/system.h"

namespace margay::runtime {

std::shared_ptr<MemoryPool> Pools::create(const PoolLocation& location,
                                          MemoryPool::Properties properties) {
  properties.kind = location.kind;
  auto pool = std::make_shared<MemoryPool>(
      system_.device(static_cast<int>(location.ordinal.value_or(0))), properties);
  const std::lock_guard lock(mutex_);
  pools_.emplace(pool->handle(), Entry{pool, location});
  return pool;
}

void Pools::destroy(Handle handle) {
  const std::lock_guard lock(mutex_);
  require(!at(handle)->properties().isDefault);
  std::erase_if(current_, [&](const auto& entry) { return entry.second == handle; });
  pools_.erase(handle);
}

std::shared_ptr<MemoryPool> Pools::at(Handle handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = pools_.find(handle);
  require(found != pools_.end());
  return found->second.pool;
}

std::shared_ptr<MemoryPool> Pools::defaultOf(const PoolLocation& location) {
  const std::lock_guard lock(mutex_);
  if (!defaults_.contains(location))
    defaults_.emplace(location, create(location, {.isDefault = true})->handle());
  return at(defaults_.at(location));
}

std::shared_ptr<MemoryPool> Pools::currentOf(const PoolLocation& location) {
  const std::lock_guard lock(mutex_);
  const auto found = current_.find(location);
  return found != current_.end() ? at(found->second) : defaultOf(location);
}

void Pools::setCurrent(const PoolLocation& location, Handle handle) {
  const std::lock_guard lock(mutex_);
  require(at(handle)->properties().sharing != MemoryPool::Sharing::Imported &&
          pools_.at(handle).location == location);
  current_[location] = handle;
}

void Pools::releaseExcess() {
  if (!freed_ || !freed_.exchange(false)) return;
  for (const auto& pool : all()) pool->releaseExcess();
}

void Pools::releaseUnused() {
  for (const auto& pool : all()) {
    pool->awaitFrees();
    pool->trimTo(0);
  }
}

std::vector<std::shared_ptr<MemoryPool>> Pools::all() const {
  std::vector<std::shared_ptr<MemoryPool>> pools;
  const std::lock_guard lock(mutex_);
  pools.reserve(pools_.size());
  for (const auto& [handle, entry] : pools_) pools.push_back(entry.pool);
  return pools;
}

}  // namespace margay::runtime
