#include "runtime/device/limits.h"

#include <algorithm>

namespace margay::runtime {

Limits::Limits(const Specification& device, Services& services,
               std::optional<u32> persistingPercentage)
    : device_(device), services_(services), persistingPercentage_(persistingPercentage) {
  reset();
}

void Limits::reset() {
  const std::array<u64, std::tuple_size_v<decltype(values_)>> defaults{
      1024,
      PrintfBuffer::kDefaultBytes,
      Heap::kDefaultBytes,
      2,
      2048,
      64,
      3 * persistingStep(),
      device_[Attribute::MaxSharedMemoryPerBlockOptin],
      0};
  std::ranges::copy(defaults, values_.begin());
  if (!persistingPercentage_) return;
  const u64 share = u64{device_[Attribute::L2CacheSize]} * *persistingPercentage_ / 100;
  values_[indexOf(Limit::PersistingL2CacheSize)] =
      std::min<u64>(share, device_[Attribute::MaxPersistingL2CacheSize]);
}

u64 Limits::persistingStep() const { return device_[Attribute::MaxPersistingL2CacheSize] / 10; }

size_t Limits::indexOf(Limit limit) const {
  require(limit >= Limit::StackSize && limit <= Limit::CigSharedMemoryFallbackEnabled);
  // From Hopper on, a kernel cannot wait for its children, so that has no depth.
  require(limit != Limit::CigSharedMemoryFallbackEnabled &&
              (limit != Limit::DevRuntimeSyncDepth || device_.architecture().number < 90),
          Status::UnsupportedLimit);
  return static_cast<size_t>(limit);
}

u64 Limits::get(Limit limit) const { return values_[indexOf(limit)]; }

u32 Limits::reserveStack(u32 bytes) {
  std::atomic<u64>& limit = values_[static_cast<size_t>(Limit::StackSize)];
  const u64 needed = alignUp<u64>(bytes, 16);
  u64 present = limit;
  while (present < needed && !limit.compare_exchange_weak(present, needed)) {
  }
  return static_cast<u32>(std::max(present, needed));
}

u64 Limits::settle(Limit limit, u64 value) const {
  switch (limit) {
    case Limit::StackSize: require(value <= kMaxStackBytes); return alignUp<u64>(value, 16);
    case Limit::PrintfFifoSize:
      return alignUp(std::clamp<u64>(value, 512 << 10, u64{1} << 31), PrintfBuffer::kSlotBytes);
    case Limit::MallocHeapSize:
      return alignUp<u64>(std::clamp<u64>(value, 4 << 20, u64{1} << 40), 64 << 10);
    case Limit::DevRuntimePendingLaunchCount: return std::clamp<u64>(value, 32, 599186);
    case Limit::MaxL2FetchGranularity: require(value <= 128); return value;
    case Limit::PersistingL2CacheSize:
      require(value <= device_[Attribute::MaxPersistingL2CacheSize]);
      return (value + persistingStep() - 1) / persistingStep() * persistingStep();
    case Limit::DevRuntimeSyncDepth: return value;
    default: throw Error(Status::NotPermitted);
  }
}

void Limits::set(Limit limit, u64 value) {
  const size_t index = indexOf(limit);
  value = settle(limit, value);
  if (limit == Limit::PrintfFifoSize) services_.output().setCapacity(value);
  if (limit == Limit::MallocHeapSize) services_.heap().setCapacity(value);
  values_[index] = value;
}

}  // namespace margay::runtime
