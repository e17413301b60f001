// racecheck: compares an access with the traces that its sector holds, and leaves its own.
#pragma once

#include "tools/check/agent/checks/bounds.h"

namespace margay::tools::check {

/// What a trace that is being made belongs to.
struct Touch {
  const WarpOrder& order;
  // These three are null for a copy, a fill or a free.
  const Scene* scene = nullptr;
  const WarpAccess* access = nullptr;
  const Target* target = nullptr;
  u64 sectorAddress = 0;  ///< In its space.
};

/// For one runner of a kernel, or for one copy.
class RaceFinder {
 public:
  RaceFinder(Books& books, const StartedWork& started);

  /// Throws std::bad_alloc.
  void touch(Sector& sector, Trace mine, const Touch& touch);
  /// For a copy, a fill or a free. Throws std::bad_alloc.
  void touchRange(Tracked& tracked, DevicePtr address, u64 bytes, bool writes);
  /// `why` follows what the other did.
  void report(const Trace& mine, u32 lane, const Trace& other, u32 otherLane, u32 byte,
              const Touch& touch, std::string_view why = "and nothing orders the two");

 private:
  struct KnownWork {
    const Work* work = nullptr;
    BlockSerial first = 0;
    u64 blocks = 0;
    bool ended = false;
  };

  const KnownWork& workOf(const Trace& trace);
  bool isOrdered(const Trace& other, const Trace& mine, const WarpOrder& order);
  bool isOrdered(u32 lane, const Trace& other, u32 otherLane, const WarpOrder& order);
  bool isIntended(const Trace& other, const Trace& mine);
  bool followsSomeWriter(Sector& sector, u32 byte, u32 lane, const Touch& touch);
  bool examine(Sector& sector, const Trace& mine, const Touch& touch);
  bool examine(Sector& sector, const Trace& other, const Trace& mine, ByteMask same,
               const Touch& touch);
  void compareLanes(const Trace& mine, const Touch& touch);
  Actor actorOf(const Trace& trace, u32 lane);

  Books& books_;
  const StartedWork& started_;
  const bool lockStep_;
  /// With more than barriers to order them, any reader may be the one that is left unordered.
  const u32 readersKept_;
  std::array<KnownWork, 8> known_;
  size_t lastKnown_ = 0, nextKnown_ = 0;
  // A thread that has seen only what came before the work.
  BlockOrder outsideBlock_;
  WarpOrder outside_;
};

}  // namespace margay::tools::check
