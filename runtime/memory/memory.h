// One device's allocations: its own memory, and the host memory that was allocated through it.
#pragma once

#include <deque>
#include <mutex>

#include "runtime/memory/budget.h"

namespace margay::runtime {

/// Small allocations share chunks, as on a GPU, and kernels may touch the whole of a chunk.
/// Any thread may call any member.
class Memory {
 public:
  static constexpr u64 kAlignment = 512;
  static constexpr u64 kChunkBytes = kHugePageBytes;

  struct Request {
    u64 size = 0;
    MemoryKind kind = MemoryKind::Device;
    u32 flags = 0;
    u64 alignment = kAlignment;
    bool internal = false;  ///< Such memory is also zeroed.
    DevicePtr steady = 0;  ///< For internal device memory: a steady address to take, if it is free.
  };

  Memory(AddressSpace& space, MemoryBudget& budget, u32 ordinal = 0);

  AddressSpace& space() const { return space_; }
  Plugin* plugin() const { return space_.plugin(); }
  u32 ordinal() const { return ordinal_; }
  /// Which devices may use its device memory. Enabling peer access adds to them.
  const std::shared_ptr<Permissions>& permissions() const { return permissions_; }

  /// Throws Status::MemoryAllocation.
  Allocation allocate(const Request& request);
  /// Throws Status::HostMemoryAlreadyRegistered if the range overlaps a registered one.
  void registerHost(void* host, u64 size, u32 flags, bool writable);
  /// Frees or unregisters one of its allocations. Returns false if none starts at `base`.
  bool release(DevicePtr base, Release how = Release::Now);
  /// The second half of `release`, for an allocation that has been unlisted.
  void reclaim(const Allocation& allocation);
  /// Releases all that is not internal.
  void releaseAll();

  std::optional<Allocation> findAllocation(DevicePtr address) const {
    return space_.findAllocation(address);
  }
  /// As this device's kernels see it.
  std::optional<machine::Region> findRegion(DevicePtr address) const {
    return space_.findRegion(address, ordinal_);
  }
  bool isDeviceAddress(DevicePtr address) const { return space_.isDeviceAddress(address); }

  /// As AddressSpace's, but counting the pages against the budget.
  machine::Region map(std::shared_ptr<const Mapping> pages, MemoryKind kind,
                      std::shared_ptr<const Permissions> permissions);
  machine::Region unmap(DevicePtr base);

  u64 freeBytes() const { return budget_.freeBytes(ordinal_) + quarantinedRegionBytes_; }
  /// Counts pages against the budget. Throws Status::MemoryAllocation.
  void charge(MemoryKind kind, u64 bytes) { budget_.charge(ordinal_, kind, bytes, false); }
  void refund(MemoryKind kind, u64 bytes) { budget_.refund(ordinal_, kind, bytes); }

 private:
  /// The chunks of one kind of memory. The runtime's are apart from the program's, which may be
  /// exported to other processes.
  struct Chunks {
    RangeAllocator room;
    std::shared_ptr<const Mapping> spare;  ///< The last one that fell empty.
  };

  u64 roomFor(u64 size) const { return alignUp(size + space_.marginAfter(size), kAlignment); }
  /// What the device gets back once an allocation has left the quarantine.
  u64 ownRegionBytes(const Allocation& allocation) const;
  machine::Region addRegion(const Request& request, u64 size);
  /// Gives up the quarantine before it fails.
  machine::Region addRegionSomehow(const Request& request, u64 size);
  machine::Region takeRoom(const Request& request, DevicePtr& base);
  bool takeSteadyRoom(DevicePtr address, u64 size);
  void giveRoom(const Allocation& allocation);
  /// Gives back the room of the oldest, until only `count` are left or the rest fit in `bytes`.
  void shrinkQuarantine(size_t count, u64 bytes);
  Chunks& chunksOf(MemoryKind kind, bool internal) {
    return chunks_.at(static_cast<size_t>(kind))[internal ? 1 : 0];
  }

  AddressSpace& space_;
  MemoryBudget& budget_;
  const u32 ordinal_;
  const std::shared_ptr<Permissions> permissions_ = std::make_shared<Permissions>();
  std::mutex mutex_;
  std::array<std::array<Chunks, 2>, 3> chunks_;
  /// Freed while a plugin checks memory, and not to be used again yet. The oldest is first.
  std::deque<Allocation> quarantine_;
  u64 quarantinedBytes_ = 0;
  std::atomic<u64> quarantinedRegionBytes_ = 0;  ///< Of those that share no chunk.
};

/// Zeroed memory that the runtime allocates for itself, and frees when this goes.
class InternalMemory {
 public:
  InternalMemory(Memory& memory, u64 size, MemoryKind kind = MemoryKind::Device, u64 alignment = 1,
                 DevicePtr steady = 0);
  ~InternalMemory() { memory_.release(allocation_.base); }
  InternalMemory(const InternalMemory&) = delete;
  InternalMemory& operator=(const InternalMemory&) = delete;

  DevicePtr address() const { return allocation_.base; }
  std::span<std::byte> bytes() const { return {allocation_.host, size_}; }

 private:
  Memory& memory_;
  u64 size_;
  Allocation allocation_;
};

}  // namespace margay::runtime
