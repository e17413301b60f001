// Happens-before among the threads of one running cluster, and between them and all else.
// Barriers of a whole block or warp only note a time. Everything rarer goes through clocks.
#pragma once

#include <map>
#include <unordered_map>

#include "emulator/machine/state.h"
#include "tools/check/agent/happens_before/stream_order.h"
#include "tools/check/agent/shadow/shadow_memory.h"

namespace margay::tools::check {

/// What has been released at each address of global memory, to every thread. Any thread may call
/// it.
class ReleaseClocks {
 public:
  void release(DevicePtr address, const VectorClock& clock, const StartedWork& by);
  VectorClock releasedAt(DevicePtr address);
  void forget(DevicePtr base, u64 size);
  bool any() const { return any_; }

 private:
  struct Released {
    VectorClock clock;
    const Work* only = nullptr;  ///< The work that released it all, if one did.
  };

  std::mutex mutex_;
  std::map<DevicePtr, Released> byAddress_;
  std::atomic<bool> any_ = false;
};

/// By scope: a block, a cluster, and all wider ones.
using Fenced = std::array<VectorClock, 3>;

struct BlockOrder {
  BlockSerial serial = 0;
  u32 synced = 0;     ///< All its threads' accesses before this time are ordered.
  VectorClock known;  ///< To every thread.
  Fenced fenced;
  /// What the warps that did not wait brought to each barrier.
  std::array<VectorClock, kBarrierCount> arrived;
};

struct WarpOrder {
  BlockOrder* block = nullptr;
  u32 index = 0;
  u32 synced = 0;
  VectorClock known;
  /// A fence covers the lanes that run it together, as on a GPU.
  Fenced fenced;
  LaneMask learned = 0;  ///< The lanes that know more than the rest.
  std::array<VectorClock, kWarpSize> own;
  bool partlySynced = false;
  /// When each lane last synchronised with each other, without the rest. Empty until one has.
  std::vector<std::array<u32, kWarpSize>> met;
  LaneMask waiting = 0, waitingForCluster = 0;
  u32 barrier = 0;

  u64 id() const { return block->serial * kWarpSize + index; }
  /// Whether a record is ordered before every lane, for a reason that is quick to find.
  bool followsQuickly(const AccessRecord& record) const {
    return record.block() == block->serial &&
           record.time <
               (record.warpIndex() == index ? std::max(synced, block->synced) : block->synced);
  }
  bool knowsOthers() const { return !known.empty() || !block->known.empty(); }
  /// Whether all lanes have learnt of the record's whole warp. `work` is the record's.
  bool followsWarp(const AccessRecord& record, const Work& work) const;
  bool followsLane(u32 lane, const AccessRecord& record, u32 other, const Work& work) const;
};

class ThreadOrder {
 public:
  explicit ThreadOrder(ReleaseClocks& releaseClocks) : releaseClocks_(releaseClocks) {}

  void start(const machine::Cluster& cluster, const StartedWork& work);
  u32 now() const { return now_; }
  WarpOrder& of(const machine::Warp& warp) {
    return warps_[warp.block->rank * warpsPerBlock_ + warp.index];
  }

  void syncLanes(const machine::Warp& warp, LaneMask lanes);
  void reachBarrier(const machine::Warp& warp, LaneMask lanes, u32 barrier, bool waits);
  void openBarrier(const machine::Block& block, u32 barrier);
  void arriveInCluster(const machine::Warp& warp, LaneMask lanes);
  void waitInCluster(const machine::Warp& warp, LaneMask lanes);
  void openCluster(const machine::Cluster& cluster);

  /// An address in global memory, or one in shared memory with its block's rank.
  struct SyncAddress {
    u64 address = 0;
    bool shared = false;
    bool hostSees = false;
  };

  void fence(const machine::Warp& warp, LaneMask lanes, ir::Scope scope);
  bool hasFenced(const machine::Warp& warp) {
    return !of(warp).fenced[0].empty() || !of(warp).block->fenced[0].empty();
  }
  /// Whoever acquires there, within the scope, is ordered after the warp's fences.
  void release(const machine::Warp& warp, SyncAddress place, ir::Scope scope);
  bool anyReleased() const { return releaseClocks_.any() || !clusterReleases_.empty(); }
  void acquire(const machine::Warp& warp, LaneMask lanes, SyncAddress place, ir::Scope scope);

  // An mbarrier passes on its arrivals only when their phase is over.
  void arriveAt(const machine::Warp& warp, LaneMask lanes, u64 mbarrier);
  void completePhase(u64 mbarrier);
  void awaitPhase(const machine::Warp& warp, LaneMask lanes, u64 mbarrier);

  /// All in the grid that is ordered before these lanes now.
  VectorClock snapshot(const machine::Warp& warp, LaneMask lanes);

 private:
  struct Phases {
    VectorClock arrived, completed;
  };

  void learn(const machine::Warp& warp, LaneMask lanes, const VectorClock& clock);
  static void pool(WarpOrder& warp);

  ReleaseClocks& releaseClocks_;
  const StartedWork* work_ = nullptr;
  u32 now_ = 0;
  bool fencedForHost_ = false;
  size_t warpsPerBlock_ = 0;
  std::vector<BlockOrder> blocks_;
  std::vector<WarpOrder> warps_;
  VectorClock clusterArrived_, clusterPassed_;
  /// What has been released to a block of the cluster, or to all of them; by address, then rank.
  std::map<std::pair<u64, u32>, VectorClock> clusterReleases_;
  std::unordered_map<u64, Phases> mbarriers_;
};

}  // namespace margay::tools::check
