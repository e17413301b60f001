// Advice, prefetches and attachments. Managed memory never moves, so they are checked and recorded.
#include <algorithm>

#include "cuda_shim/common/memory/api.h"
#include "cuda_shim/common/memory/copies.h"

namespace margay::shim {
namespace {

using State = runtime::Advice::State;

std::shared_ptr<runtime::Advice> adviceFor(Device& device, const void* pointer, size_t size) {
  const runtime::Allocation allocation =
      allocationAt(device, pointer, {runtime::MemoryKind::Managed});
  require(size != 0 && allocation.holds(addressOf(pointer), size));
  return allocation.advice;
}

MemLocation checked(MemLocation location, Status noSuchDevice = Status::InvalidValue) {
  require(location.type >= LocationType::Device && location.type <= LocationType::HostNumaCurrent);
  require(location.type != LocationType::Device ||
              static_cast<u32>(location.id) < runtime::processSystem().deviceCount(),
          noSuchDevice);
  if (location.type == LocationType::HostNumaCurrent) return {LocationType::HostNuma, 0};
  return location.type == LocationType::Host ? MemLocation{LocationType::Host, kCpuDeviceId}
                                             : location;
}

MemLocation locationOf(int ordinal) {
  return {ordinal == kCpuDeviceId ? LocationType::Host : LocationType::Device, ordinal};
}

int ordinalOf(MemLocation location) {
  if (location.type == LocationType::None) return kInvalidDeviceId;
  return location.type == LocationType::Device ? location.id : kCpuDeviceId;
}

u32 bitOf(MemLocation location) { return 1U << (ordinalOf(checked(location)) + 1); }

std::function<void(State&)> changeFor(MemAdvice advice, MemLocation location) {
  switch (advice) {
    case MemAdvice::SetReadMostly: return [](State& state) { state.readMostly = true; };
    case MemAdvice::UnsetReadMostly: return [](State& state) { state.readMostly = false; };
    case MemAdvice::SetPreferredLocation:
      return [place = checked(location)](State& state) { state.preferred = place; };
    case MemAdvice::UnsetPreferredLocation: return [](State& state) { state.preferred = {}; };
    case MemAdvice::SetAccessedBy:
      return [bit = bitOf(location)](State& state) { state.accessors |= bit; };
    case MemAdvice::UnsetAccessedBy:
      return [bit = bitOf(location)](State& state) { state.accessors &= ~bit; };
  }
  throw runtime::Error(Status::InvalidValue);
}

void prefetch(Device& device, const void* pointer, size_t size, MemLocation place) {
  adviceFor(device, pointer, size)->change(addressOf(pointer), size, [&](State& state) {
    state.lastPrefetch = place;
  });
}

void checkBatch(Device& device, const void* const* pointers, const size_t* sizes, size_t count,
                u64 flags, StreamHandle stream) {
  batchStream(device, stream);
  require(pointers != nullptr && sizes != nullptr && count != 0 && flags == 0);
  for (size_t i = 0; i < count; ++i) adviceFor(device, pointers[i], sizes[i]);
}

void listAccessors(u32 accessors, std::span<int> into) {
  std::ranges::fill(into, kInvalidDeviceId);
  auto next = into.begin();
  for (int bit = 0; accessors >> bit != 0 && next != into.end(); ++bit) {
    if ((accessors >> bit & 1) != 0) *next++ = bit - 1;
  }
}

int valueOf(const State& state, RangeAttribute attribute) {
  const auto idOf = [](MemLocation at) {
    return at.type == LocationType::None ? kInvalidDeviceId : at.id;
  };
  switch (attribute) {
    case RangeAttribute::ReadMostly: return state.readMostly ? 1 : 0;
    case RangeAttribute::PreferredLocation: return ordinalOf(state.preferred);
    case RangeAttribute::PreferredLocationType: return static_cast<int>(state.preferred.type);
    case RangeAttribute::PreferredLocationId: return idOf(state.preferred);
    case RangeAttribute::LastPrefetchLocation: return ordinalOf(state.lastPrefetch);
    case RangeAttribute::LastPrefetchLocationType: return static_cast<int>(state.lastPrefetch.type);
    case RangeAttribute::LastPrefetchLocationId: return idOf(state.lastPrefetch);
    default: throw runtime::Error(Status::InvalidValue);
  }
}

}  // namespace

void memAdvise(Device& device, const void* pointer, size_t size, MemAdvice advice,
               MemLocation location) {
  const auto pages = adviceFor(device, pointer, size);
  pages->change(addressOf(pointer), size, changeFor(advice, location));
}

void memAdviseByOrdinal(Device& device, const void* pointer, size_t size, MemAdvice advice,
                        int ordinal) {
  memAdvise(device, pointer, size, advice, locationOf(ordinal));
}

void memPrefetchAsync(Device& device, const void* pointer, size_t size, MemLocation location,
                      u32 flags, StreamHandle stream) {
  device.system().captures().forbid(streamOf(device, stream));
  require(flags == 0);
  prefetch(device, pointer, size, checked(location, Status::InvalidDevice));
}

void memPrefetchByOrdinal(Device& device, const void* pointer, size_t size, int ordinal,
                          StreamHandle stream) {
  memPrefetchAsync(device, pointer, size, locationOf(ordinal), 0, stream);
}

void memPrefetchBatch(Device& device, const void* const* pointers, const size_t* sizes,
                      size_t count, const MemLocation* locations, const size_t* firstUses,
                      size_t locationCount, u64 flags, StreamHandle stream) {
  checkBatch(device, pointers, sizes, count, flags, stream);
  const std::vector<size_t> settings = settingsOfBatch(count, firstUses, locationCount);
  std::vector<MemLocation> places;
  for (const MemLocation& location : arrayOf(locations, locationCount))
    places.push_back(checked(location));
  for (size_t i = 0; i < count; ++i) prefetch(device, pointers[i], sizes[i], places[settings[i]]);
}

// Discarded memory may hold anything, and so may keep what it has.
void memDiscardBatch(Device& device, const void* const* pointers, const size_t* sizes, size_t count,
                     u64 flags, StreamHandle stream) {
  checkBatch(device, pointers, sizes, count, flags, stream);
}

void memRangeGetAttribute(Device& device, void* data, size_t room, RangeAttribute attribute,
                          const void* pointer, size_t size) {
  memRangeGetAttributes(device, &data, &room, &attribute, 1, pointer, size);
}

void memRangeGetAttributes(Device& device, void* const* data, const size_t* rooms,
                           const RangeAttribute* attributes, size_t count, const void* pointer,
                           size_t size) {
  require(data != nullptr && rooms != nullptr && attributes != nullptr && count != 0);
  const State state = adviceFor(device, pointer, size)->common(addressOf(pointer), size);
  for (size_t i = 0; i < count; ++i) {
    const std::span into = arrayOf(static_cast<int*>(data[i]), rooms[i] / sizeof(int));
    const bool list = attributes[i] == RangeAttribute::AccessedBy;
    require(rooms[i] % sizeof(int) == 0 && (list ? !into.empty() : into.size() == 1));
    if (list) {
      listAccessors(state.accessors, into);
    } else {
      into[0] = valueOf(state, attributes[i]);
    }
  }
}

void streamAttachMemAsync(Device& device, StreamHandle stream, void* pointer, size_t size,
                          u32 flags) {
  const DeviceStream queue = streamOf(device, stream);
  device.system().captures().forbid(queue);
  require(flags == kMemAttachGlobal || flags == kMemAttachHost ||
          (flags == kMemAttachSingle && !queue.stream.isLegacy()));
  const runtime::Allocation allocation = allocationFrom(device, pointer);
  require(allocation.kind == runtime::MemoryKind::Managed &&
          (size == 0 || size == allocation.size));
}

}  // namespace margay::shim
