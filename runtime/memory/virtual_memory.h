// Address ranges that a program reserves, and the physical memory that it maps into them.
#pragma once

#include "runtime/base/handles.h"
#include "runtime/memory/physical_memory.h"

namespace margay::runtime {

/// None of it belongs to a context. Any thread may call any member. Members that fail throw Error,
/// having changed nothing.
class VirtualMemory {
 public:
  static constexpr u64 kGranularity = kHugePageBytes;

  /// A device's ordinal, or nothing for the host.
  using Accessor = std::optional<u32>;

  struct Mapped {
    DevicePtr base = 0;
    u64 size = 0;
    Handle handle = Handle::Null;
    std::shared_ptr<const PhysicalMemory> memory;
    std::shared_ptr<Permissions> permissions = std::make_shared<Permissions>();
    Permission hostAccess = Permission::None;
  };

  explicit VirtualMemory(AddressSpace& space) : space_(space) {}

  DevicePtr reserve(u64 size, u64 alignment);
  void unreserve(DevicePtr base, u64 size);

  Handle add(std::shared_ptr<const PhysicalMemory> memory);
  std::shared_ptr<const PhysicalMemory> at(Handle handle) const;
  /// The handle of what is mapped at an address, which must then be released once more.
  Handle retain(DevicePtr address);
  /// The memory lasts until it has also been unmapped.
  void release(Handle handle);

  void map(DevicePtr base, u64 size, Handle handle);
  /// The range may have gaps, but must not split a mapping.
  void unmap(DevicePtr base, u64 size);
  /// The range must consist of whole mappings.
  void setAccess(DevicePtr base, u64 size, Accessor accessor, Permission permission);
  std::optional<Mapped> find(DevicePtr address) const;

 private:
  struct Reservation {
    u64 size;
    std::unique_ptr<const Mapping> addresses;  ///< Those that the program sees, and some to spare.
    std::shared_ptr<const Mapping> view;       ///< Where the emulator reaches the same bytes.
  };
  struct Counted {
    std::shared_ptr<const PhysicalMemory> memory;
    u64 references = 0;
  };
  using Reservations = std::map<DevicePtr, Reservation>;

  const Reservations::value_type& reservationOf(DevicePtr base, u64 size) const;
  std::vector<Mapped*> mappingsIn(DevicePtr base, u64 size);

  AddressSpace& space_;
  mutable std::recursive_mutex mutex_;
  Reservations reservations_;
  std::map<DevicePtr, Mapped> mappings_;
  std::unordered_map<Handle, Counted> handles_;
};

}  // namespace margay::runtime
