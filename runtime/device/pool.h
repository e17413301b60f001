// A pool for the stream-ordered allocator.
#pragma once

#include "runtime/memory/gauge.h"
#include "runtime/memory/memory.h"
#include "runtime/stream/streams.h"

namespace margay::runtime {

/// Numbered as in both APIs.
enum class PoolAttribute : int {
  ReuseFollowEventDependencies = 1,
  ReuseAllowOpportunistic,
  ReuseAllowInternalDependencies,
  ReleaseThreshold,
  ReservedCurrent,
  ReservedHigh,
  UsedCurrent,
  UsedHigh,
};

/// It takes slabs from its device. What a stream frees, that stream can have again at once, and the
/// others when it has got that far. Any thread may call any member; those that fail throw Error.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  enum class Sharing : u8 { Private, Exportable, Imported };
  struct Properties {
    MemoryKind kind = MemoryKind::Device;
    Sharing sharing = Sharing::Private;
    u64 maxBytes = 0;  ///< 0 sets no limit.
    bool isDefault = false;
    u64 source = 0;  ///< For an imported one, what its exporter calls it.
  };

  MemoryPool(Device& home, const Properties& properties);
  ~MemoryPool();

  Handle handle() const { return handle_; }
  Device& home() const { return home_; }
  const Properties& properties() const { return properties_; }
  const std::shared_ptr<Permissions>& permissions() const { return permissions_; }

  /// Whether another process has been given it, as it must be before any of its allocations.
  std::atomic<bool>& exported() { return exported_; }

  DevicePtr allocate(const DeviceStream& stream, u64 size);
  // These take one of its allocations that has been unlisted.
  void freeNow(const Allocation& allocation);
  /// The result must be queued in that stream, and `noteQueued` then called.
  Starter free(const Allocation& allocation, const DeviceStream& stream);
  void noteQueued(const DeviceStream& stream, WorkRef free);

  /// Gives back unused slabs, while that leaves it at least `bytes`.
  void trimTo(u64 bytes);
  /// Gives back unused slabs until it is within its release threshold.
  void releaseExcess();
  /// Waits until the frees that have been queued are done.
  void awaitFrees();

  /// The width of its value in both APIs.
  static size_t bytesOf(PoolAttribute attribute) {
    return attribute < PoolAttribute::ReleaseThreshold ? sizeof(int) : sizeof(u64);
  }
  u64 attribute(PoolAttribute attribute) const;
  void setAttribute(PoolAttribute attribute, u64 value);

 private:
  /// What one stream has freed and may still be using.
  struct Deferred {
    RangeAllocator room;
    u64 frees = 0;
    WorkRef last;
  };

  u64 roomFor(u64 size) const;
  DevicePtr take(const DeviceStream& stream, u64 size);
  void addSlab(u64 size);
  template <class Predicate>
  void dropSlabs(Predicate mayDrop);
  void settle(DeviceStream::Key stream);
  /// The caller holds a reference to the pool, which may otherwise end here.
  void forget(const Allocation& allocation);

  const Handle handle_ = newHandle();
  Device& home_;
  const Properties properties_;
  const std::shared_ptr<Permissions> permissions_ = std::make_shared<Permissions>();
  std::atomic<bool> exported_ = false;
  mutable std::mutex mutex_;
  std::map<DevicePtr, machine::Region> slabs_;
  RangeAllocator room_;
  u64 cursor_ = 0;  ///< Into `room_`, while a plugin checks memory.
  std::map<DeviceStream::Key, Deferred> deferred_;
  std::shared_ptr<MemoryPool> self_;  ///< Set while it has allocations, which outlive its handle.
  Gauge used_, reserved_;
  u64 releaseThreshold_ = 0;
  std::array<bool, 3> switches_{true, true, true};
};

}  // namespace margay::runtime
