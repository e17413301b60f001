#include "tools/check/agent/checks/tmem_checks.h"

#include <fmt/core.h>

namespace margay::tools::check {
namespace {

constexpr u32 kPieceBytes = machine::SharedMatrix::kPieceBytes, kCellLanes = 16;
constexpr size_t kCellsOfBlock = size_t{ir::kTmemLanes} / kCellLanes * ir::kTmemColumns;

bool frees(const Site& site) { return site.inst->op == ir::Op::TmemAllocate; }

}  // namespace

void TmemChecks::start(const machine::Cluster& cluster) {
  if (!context_.kernel.ir().usesTmem) return;
  const size_t blocks = cluster.blocks.size();
  warps_.assign(blocks * cluster.blocks[0].warps.size(), {});
  cells_.assign(blocks * kCellsOfBlock, {});
  readers_.assign(blocks * cluster.sharedBytes / kPieceBytes, {});
  mbarriers_.clear();
  lastEarlier_ = {};
}

TmemChecks::Use TmemChecks::useOf(const machine::Warp& warp, const Site& site, u32 lane) const {
  const bool background = site.isTmemInBackground();
  return {&warp, &site, lane, order_.now(),
          background ? warps_[numberInCluster(warp)].committed + 1 : 0};
}

/// A load or a store is the whole warp's, so any of its lanes may hand it over.
bool TmemChecks::follows(const Use& later, const Use& earlier) const {
  if (later.warp == earlier.warp) return true;
  const WarpOrder& order = order_.of(*later.warp);
  const Work& work = context_.started.work;
  AccessRecord record{};
  record.warp = order_.of(*earlier.warp).id();
  record.time = earlier.time;
  if (order.followsQuickly(record) || order.followsWarp(record, work)) return true;
  const bool wholeWarp = later.site->role == Site::Role::Tmem && later.group == 0;
  for (const u32 lane : machine::Lanes(wholeWarp ? kAllLanes : LaneMask{1} << later.lane)) {
    for (u32 other = 0; other < kWarpSize; ++other) {
      if (order.followsLane(lane, record, other, work)) return true;
    }
  }
  return false;
}

/// Work in the background is done in the order in which it was started.
void TmemChecks::checkOrder(const Use& later, bool writes, const Use& earlier, bool wrote,
                            std::optional<u64> address) {
  if (earlier.warp == nullptr || (earlier == lastEarlier_ && later == lastLater_)) return;
  lastEarlier_ = earlier;
  lastLater_ = later;
  const bool pending =
      later.group == 0 && earlier.group > warps_[numberInCluster(*earlier.warp)].awaited;
  if (!pending && follows(later, earlier)) return;
  context_.checker.log.add(
      pending ? Kind::MissingWait : Kind::SharedRace, keyOf(later.site, earlier.site), 1,
      [&](Finding& finding) {
        const std::string_view memory = address ? "shared memory" : "tensor memory";
        finding.title = pending ? "missing wait for tcgen05" : fmt::format("race in {}", memory);
        if (address) finding.subject = context_.sharedSubject(*address);
        finding.events = {context_.accessor(*later.warp, later.lane, *later.site)
                              .did(fmt::format("{} {}",
                                               frees(*later.site) ? "freed"
                                               : writes           ? "wrote"
                                                                  : "read",
                                               memory)),
                          context_.accessor(*earlier.warp, earlier.lane, *earlier.site)
                              .did(pending ? fmt::format("{} it in the background, and no thread "
                                                         "has waited for its tcgen05.commit",
                                                         wrote ? "writes" : "reads")
                                           : fmt::format("{} it, and nothing orders the two",
                                                         wrote ? "wrote" : "read"))};
      });
}

/// A load may take unwritten lanes along with those that it uses, so only other reads are faults.
void TmemChecks::touch(const Use& use, const machine::TmemArea& area, bool writes) {
  const bool races = context_.checker.wants(kRacecheck);
  const bool needsWritten = !writes && use.group != 0 && context_.checker.wants(kInitcheck);
  for (u32 lanes = area.lane / kCellLanes; lanes * kCellLanes < area.lane + area.lanes; ++lanes) {
    const std::span<Cell> cells = std::span(cells_).subspan(
        area.rank * kCellsOfBlock + size_t{lanes} * ir::kTmemColumns + area.column, area.columns);
    if (races) {
      for (const Cell& cell : cells) checkOrder(use, writes, cell.write, true);
      for (const size_t kind : {0U, 1U}) {
        for (const Cell& cell : cells.first(writes ? cells.size() : 0))
          checkOrder(use, writes, cell.reads[kind], false);
      }
    }
    const auto unwritten = std::ranges::find(cells, Use{}, &Cell::write);
    if (needsWritten && unwritten != cells.end()) {
      context_.checker.log.add(Kind::UninitialisedRead, keyOf(use.site), 1, [&](Finding& finding) {
        finding.title = "read of uninitialised tensor memory";
        finding.events = {
            context_.accessor(*use.warp, use.lane, *use.site)
                .did(fmt::format("read column {} of lane {}, which nothing has written",
                                 area.column + (unwritten - cells.begin()), lanes * kCellLanes))};
      });
    }
    if (writes) std::ranges::fill(cells, frees(*use.site) ? Cell{} : Cell{use});
    for (Cell& cell : cells.first(writes ? 0 : cells.size()))
      cell.reads[use.group != 0 ? 1 : 0] = use;
  }
}

void TmemChecks::check(const machine::WarpOp& op, const Site& site, u32 lane,
                       const machine::TmemFootprint& footprint) {
  const Use use = useOf(op.warp(), site, lane);
  for (const machine::TmemArea& area : footprint.reads) touch(use, area, false);
  for (const machine::TmemArea& area : footprint.writes) touch(use, area, true);
}

void TmemChecks::check(const WarpAccess& access, const Target& target) {
  const bool reads = access.site.role == Site::Role::Tmem;
  if (!reads && access.access == machine::Access::Read) return;
  const machine::Warp& warp = access.op.warp();
  Use* const readers =
      &readers_[size_t{target.rank} * warp.block->cluster->sharedBytes / kPieceBytes];
  for (const u32 index : machine::Lanes(target.lanes)) {
    const Use use = useOf(warp, access.site, access.laneOf(index));
    const u64 start = access.addresses[index] - target.window;
    for (u64 address = start; address < start + access.site.size; address += kPieceBytes) {
      const Use reader = std::exchange(readers[address / kPieceBytes], reads ? use : Use{});
      if (!reads) checkOrder(use, true, reader, false, address);
    }
  }
}

void TmemChecks::commit(const machine::Warp& warp, u64 mbarrier) {
  if (!any()) return;
  Groups& own = warps_[numberInCluster(warp)];
  mbarriers_[mbarrier].groups.emplace_back(&own, ++own.committed);
}

void TmemChecks::completePhase(u64 mbarrier) {
  const auto found = mbarriers_.find(mbarrier);
  if (found != mbarriers_.end()) found->second.completed = found->second.groups.size();
}

void TmemChecks::awaitPhase(u64 mbarrier) {
  const auto found = mbarriers_.find(mbarrier);
  if (found == mbarriers_.end()) return;
  auto& [groups, completed] = found->second;
  for (const auto& [owner, group] : std::span(groups).first(completed))
    owner->awaited = std::max(owner->awaited, group);
  groups.erase(groups.begin(),
               groups.begin() + static_cast<std::ptrdiff_t>(std::exchange(completed, 0)));
}

}  // namespace margay::tools::check
