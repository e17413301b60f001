// The unified address space: what lies at each global address, whichever device it belongs to.
#pragma once

#include <map>
#include <shared_mutex>
#include <vector>

#include "emulator/machine/launch.h"
#include "runtime/config/options.h"
#include "runtime/host/mapping.h"
#include "runtime/memory/range_allocator.h"
#include "runtime/plugin/plugin.h"

namespace margay::runtime {

class Advice;
class Memory;

/// All but Device have the same address on the host.
enum class MemoryKind : u8 { Device, Pinned, Managed, Registered };

/// What made an allocation, and so must take it back.
enum class Origin : u8 { Memory, Pool, Graph, Imported, ImportedPool, Mapped, Heap };

/// Numbered as in both APIs.
enum class Permission : int { None = 0, Read = 1, ReadWrite = 3 };

/// What each device's kernels may do with some memory. Any thread may call any member.
class Permissions {
 public:
  Permission of(u32 ordinal) const { return byOrdinal_.at(ordinal); }
  /// Returns what was allowed before.
  Permission set(u32 ordinal, Permission permission) {
    return byOrdinal_.at(ordinal).exchange(permission);
  }

 private:
  std::array<std::atomic<Permission>, Options::kMaxDevices> byOrdinal_{};
};

struct Allocation {
  DevicePtr base = 0;
  u64 size = 0;
  MemoryKind kind = MemoryKind::Device;
  bool internal = false;  ///< It is the runtime's, so the program cannot free it.
  bool writable = true;   ///< By the device.
  u32 flags = 0;          ///< As the program gave them.
  std::byte* host = nullptr;
  /// Keeps `host` valid after the allocation is freed. Null for registered memory.
  std::shared_ptr<const void> owner;
  Memory* home = nullptr;  ///< That of the device it is on, or was allocated from.
  Origin origin = Origin::Memory;
  std::weak_ptr<void> maker;       ///< Its MemoryPool or GraphAllocation.
  std::shared_ptr<Advice> advice;  ///< Managed memory gets one when it is listed.
  u64 id = 0;                      ///< Set when it is listed, and never used again.
  bool synchronous = false;        ///< Copies and fills wait for it, unless they are `Async`.

  /// Whether `bytes` bytes fit from `address`, which is inside.
  bool holds(DevicePtr address, u64 bytes) const { return bytes <= base + size - address; }
  std::byte* hostAt(DevicePtr address) const { return host + (address - base); }
};

/// Kernels see regions, and calls see allocations, which lie within regions. Device addresses come
/// from a range that the host cannot touch; their bytes live elsewhere. Any thread may call any
/// member.
class AddressSpace {
 public:
  /// `capacity` is the size of a device's memory.
  explicit AddressSpace(u64 capacity, Plugin* plugin = nullptr);

  Plugin* plugin() const { return plugin_; }
  /// See Plugin::checksMemory.
  bool isChecked() const { return checked_; }
  /// The unused bytes that are to follow an allocation.
  u64 marginAfter(u64 size) const;

  /// Device addresses with unused ones after them, so that running off the end faults. `size` is a
  /// multiple of kHugePageBytes. Throws Status::MemoryAllocation.
  DevicePtr reserve(u64 size, u64 alignment = kHugePageBytes);
  void unreserve(DevicePtr base, u64 size);
  /// Whether this is a device address, allocated or not.
  bool isDeviceAddress(DevicePtr address) const { return address - base_ < size_; }
  /// Where device addresses start, for ir::recipes::NarrowAddresses.
  DevicePtr narrowBase() const { return alignUp(base_, u64{1} << 32); }
  /// An address that is the same for the same number in most processes, whatever else they
  /// allocate. It lies in one of a few huge pages that `reserve` never gives.
  DevicePtr steadyAddress(u64 number) const;
  bool isSteady(DevicePtr address) const;

  /// Without Permissions, every device may use it. Returns false if it overlaps another.
  bool addRegion(machine::Region region, std::shared_ptr<const Permissions> permissions);
  machine::Region removeRegion(DevicePtr base);
  /// Gives pages their addresses: reserved ones for device memory, or else the host's.
  machine::Region map(std::shared_ptr<const Mapping> pages, MemoryKind kind,
                      std::shared_ptr<const Permissions> permissions);
  /// Undoes `map`.
  machine::Region unmap(DevicePtr base);
  std::optional<machine::Region> findRegion(DevicePtr address) const;
  /// The region as one device's kernels may use it. Of registered memory, they see whole pages.
  std::optional<machine::Region> findRegion(DevicePtr address, u32 ordinal) const;
  /// Whether regions cover a range without a gap.
  bool covers(DevicePtr address, u64 bytes) const;
  /// How much of the regions the host has committed, registered memory aside.
  u64 residentBytes() const;

  Allocation list(Allocation allocation);
  /// Removes the allocation that starts at `base`. Of two threads that try, one gets nothing.
  std::optional<Allocation> unlist(DevicePtr base, Release how = Release::Now);
  std::optional<Allocation> findAllocation(DevicePtr address) const;
  void setSynchronous(DevicePtr base, bool synchronous);
  std::vector<Allocation> allocationsOf(const Memory& home) const;

 private:
  struct GuardedRegion : machine::Region {
    std::shared_ptr<const Permissions> permissions;
  };

  std::optional<machine::Region> findRegisteredPages(DevicePtr address) const;

  Plugin* const plugin_;
  const bool checked_;
  const u64 size_;
  const std::unique_ptr<const Mapping> reservation_;  ///< Null if the host would not grant it.
  const DevicePtr base_;
  mutable std::shared_mutex mutex_;
  RangeAllocator freeAddresses_;
  std::map<DevicePtr, GuardedRegion> regions_;
  std::map<DevicePtr, Allocation> allocations_;
  u64 lastId_ = 0;
};

}  // namespace margay::runtime
