// Memory that a graph's nodes allocate and free, at the same address in every launch.
#pragma once

#include <set>

#include "runtime/base/handles.h"
#include "runtime/memory/gauge.h"
#include "runtime/memory/memory.h"

namespace margay::runtime {

class GraphMemory;

/// Its address is valid for as long as it lasts; it is live from the launch that allocates it to
/// the call or launch that frees it. Any thread may call any member.
class GraphAllocation : public std::enable_shared_from_this<GraphAllocation> {
 public:
  /// Throws Error.
  static std::shared_ptr<GraphAllocation> create(GraphMemory& home, u64 size);
  ~GraphAllocation();

  u32 ordinal() const;
  DevicePtr address() const { return region_.base; }
  u64 size() const { return size_; }
  Permissions& permissions() const { return *permissions_; }
  /// Whether the two differ only in their addresses.
  bool canStandFor(const GraphAllocation& other) const;

  /// The graphs that have a node for it. The lock of Graphs guards them.
  struct Users {
    Handle allocator = Handle::Null;
    std::set<Handle> freers;
  };
  Users& users() { return users_; }

  bool live() const;
  /// They throw Status::InvalidValue if it is live already, or is not.
  void begin();
  void end();
  /// Called when no work uses its contents any more.
  void abandonPages() const;

 private:
  GraphAllocation(GraphMemory& home, u64 size);

  GraphMemory& home_;
  const u64 size_;
  const std::shared_ptr<Permissions> permissions_ = std::make_shared<Permissions>();
  const machine::Region region_;
  Users users_;
};

/// Numbered as in the runtime API.
enum class GraphMemoryAttribute : int { UsedCurrent, UsedHigh, ReservedCurrent, ReservedHigh };

/// One device's live graph allocations. As on a GPU, the most that they have needed at once stays
/// reserved until it is trimmed. Any thread may call any member.
class GraphMemory {
 public:
  /// `capacity` is the size of the device's memory.
  GraphMemory(Memory& memory, u64 capacity) : memory_(memory), capacity_(capacity) {}

  u64 attribute(GraphMemoryAttribute attribute) const;
  /// Only the high-water marks can be set, and only to 0.
  void setAttribute(GraphMemoryAttribute attribute, u64 value);
  void trim();
  /// Ends every allocation.
  void clear();

 private:
  friend class GraphAllocation;

  void reserveFor(u64 liveBytes);

  Memory& memory_;
  const u64 capacity_;
  mutable std::mutex mutex_;
  std::map<DevicePtr, std::shared_ptr<GraphAllocation>> live_;
  u64 liveBytes_ = 0;
  Gauge used_, reserved_;
};

}  // namespace margay::runtime
