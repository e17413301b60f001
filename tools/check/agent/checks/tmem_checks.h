// racecheck and initcheck of tcgen05. A product, a copy or a shift goes on in the background until
// some thread has seen the end of the mbarrier's phase that its commit arrived in.
#pragma once

#include <unordered_map>

#include "emulator/machine/tmem/footprint.h"
#include "tools/check/agent/checks/bounds.h"

namespace margay::tools::check {

class TmemChecks {
 public:
  TmemChecks(const LaunchContext& context, ThreadOrder& order) : context_(context), order_(order) {}

  void start(const machine::Cluster& cluster);
  bool any() const { return !warps_.empty(); }

  /// For what a lane's op does to tensor memory.
  void check(const machine::WarpOp& op, const Site& site, u32 lane,
             const machine::TmemFootprint& footprint);
  /// For any access to shared memory, those of such ops included.
  void check(const WarpAccess& access, const Target& target);

  void commit(const machine::Warp& warp, u64 mbarrier);
  void completePhase(u64 mbarrier);
  void awaitPhase(u64 mbarrier);

 private:
  struct Use {
    const machine::Warp* warp = nullptr;
    const Site* site = nullptr;
    u32 lane = 0, time = 0;
    u32 group = 0;  ///< The commit that covers it, counted from 1. A load or a store has 0.

    bool operator==(const Use&) const = default;
  };
  /// The latest uses of sixteen lanes of a column.
  struct Cell {
    Use write;
    std::array<Use, 2> reads;  ///< By a load, and in the background.
  };
  struct Groups {
    u32 committed = 0, awaited = 0;
  };
  struct Commits {
    std::vector<std::pair<Groups*, u32>> groups;
    size_t completed = 0;  ///< How many of them are of phases that are over.
  };

  Use useOf(const machine::Warp& warp, const Site& site, u32 lane) const;
  bool follows(const Use& later, const Use& earlier) const;
  /// With an `address` they meet in shared memory.
  void checkOrder(const Use& later, bool writes, const Use& earlier, bool wrote,
                  std::optional<u64> address = std::nullopt);
  void touch(const Use& use, const machine::TmemArea& area, bool writes);

  const LaunchContext& context_;
  ThreadOrder& order_;
  std::vector<Groups> warps_;
  std::vector<Cell> cells_;   ///< By rank, lanes and column.
  std::vector<Use> readers_;  ///< The latest, by rank and by 16 bytes of shared memory.
  std::unordered_map<u64, Commits> mbarriers_;
  Use lastLater_, lastEarlier_;  ///< Neighbouring cells mostly have the same uses.
};

}  // namespace margay::tools::check
