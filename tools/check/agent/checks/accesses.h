// Takes a warp's access through the checks of memory, a sector at a time.
#pragma once

#include "tools/check/agent/checks/pending_copies.h"
#include "tools/check/agent/checks/proxy_fences.h"
#include "tools/check/agent/checks/races.h"
#include "tools/check/agent/checks/tmem_checks.h"
#include "tools/check/agent/checks/undefined_values.h"
#include "tools/check/agent/checks/warpgroup_products.h"

namespace margay::tools::check {

class Accesses {
 public:
  Accesses(const LaunchContext& context, ThreadOrder& order, UndefinedValues& undefined,
           WarpgroupProducts& products, TmemChecks& tmem)
      : context_(context),
        order_(order),
        undefined_(undefined),
        products_(products),
        tmem_(tmem),
        races_(context.checker, context.started) {}

  void start(const machine::Cluster& cluster);

  /// For lanes that Bounds has taken. In global memory, what another worker's check depends on has
  /// to be done together with this one's. So it may run the op for some lanes, and returns those.
  LaneMask check(const WarpAccess& access, const Target& target);
  /// For what the driver writes on a thread's behalf.
  void markWritten(const machine::Block& block, u64 genericAddress, u64 bytes);

  PendingCopies& copies() { return copies_; }
  ProxyFences& proxies() { return proxies_; }
  /// For an AsyncCommit and an AsyncWait.
  void commitCopies(const machine::WarpOp& op);
  void awaitCopies(const machine::WarpOp& op);
  /// Reports the copies that a block leaves reading its shared memory.
  void endBlock(const machine::Block& block);

 private:
  /// The lanes of an access that lie in one sector, in one pattern.
  struct Piece {
    u64 sector;  ///< Its address in its space, over kSectorBytes.
    ByteMask bytes;
    LaneMask lanes;
    u32 firstLane;  ///< The one that byte 0 would have, unless all have the same bytes.
    bool together;
  };
  struct SharedShadow {
    std::vector<ByteMask> written;
    ShadowArray<Sector> sectors;
    /// A barrier of a block that is alone in its cluster makes all its records stale.
    u32 epoch = 0, syncedAtEpoch = 0;
  };

  std::span<const Piece> cut(const WarpAccess& access, const Target& target);
  AccessRecord recordOf(const WarpAccess& access, const Target& target) const;
  static void shape(AccessRecord& record, const WarpAccess& access, const Piece& piece);
  void checkWritten(const WarpAccess& access, const Target& target, std::span<const Piece> pieces);
  void touchGlobal(const WarpAccess& access, const Target& target, std::span<const Piece> pieces,
                   LaneMask& ran);
  void touchShared(const WarpAccess& access, const Target& target, std::span<const Piece> pieces);
  Sector& sharedSector(u32 rank, u64 sector, const WarpOrder& order);
  void checkProxy(const AccessRecord& mine, const CurrentAccess& current);
  void checkMap(Sector& sector, const AccessRecord& mine, const CurrentAccess& current);
  void report(const AccessRecord& mine, const AccessRecord& other, const CurrentAccess& current,
              std::string_view why, bool lacksFence);
  void finishWrite(const PendingCopies::Piece& piece, const AccessRecord& finished);

  const LaunchContext& context_;
  ThreadOrder& order_;
  UndefinedValues& undefined_;
  WarpgroupProducts& products_;
  TmemChecks& tmem_;
  RaceFinder races_;
  std::deque<SharedShadow> shared_;  ///< By rank.
  PendingCopies copies_{context_.kernel};
  ProxyFences proxies_;
  std::array<Piece, kWarpSize> pieces_;
};

}  // namespace margay::tools::check
