// Each block has an SM to itself, and so all the columns of its tensor memory.

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emulator/base/address_map.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/mbarrier.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/state.h"
#include "emulator/machine/tmem/footprint.h"

namespace margay::machine {
namespace {

using ir::kTmemColumns;
using ir::kTmemUnit;
using ir::TmemRequest;

/// Those that hold any of some columns.
u32 unitsOf(u32 column, u32 columns) {
  return static_cast<u32>(lowBits((column + columns + kTmemUnit - 1) / kTmemUnit) &
                          ~lowBits(column / kTmemUnit));
}

Tmem& tmemOf(Block& block) {
  if (!block.tmem) block.tmem = std::make_unique<Tmem>();
  return *block.tmem;
}

class Allocator {
 public:
  explicit Allocator(const WarpOp& op)
      : op_(op), lane_(firstLane(op.mask())), own_(tmemOf(*op.warp().block)) {}

  u32 run() {
    switch (op_.mods().as<TmemRequest>()) {
      case TmemRequest::Allocate: return allocate(false);
      case TmemRequest::AllocatePair: return allocate(true);
      case TmemRequest::AwaitPair: return awaitPair();
      case TmemRequest::Free: free(); break;
      case TmemRequest::KeepUnits: keep(op_.src32(0, lane_)); break;
      case TmemRequest::GiveUpPermit: own_.mayAllocate = false; break;
    }
    return 0;
  }

 private:
  [[noreturn]] void refuse(std::string reason) const {
    op_.fail(lane_, {.cause = Cause::BadTmemAllocation, .reason = std::move(reason)});
  }

  u32 columnCount() const {
    const u32 count = op_.src32(0, lane_);
    if (!std::has_single_bit(count) || count < kTmemUnit || count > kTmemColumns)
      refuse(fmt::format("gave {} columns, which is not a power of two from 32 to 512", count));
    return count;
  }

  void requirePermit() const {
    if (!own_.mayAllocate) refuse("allocated after tcgen05.relinquish_alloc_permit");
  }

  /// An allocation is aligned to its size.
  u32 allocate(bool paired) {
    const u32 count = columnCount();
    requirePermit();
    const auto [first, end] = ranksOf(op_, lane_, paired);
    const std::span blocks =
        std::span(op_.warp().block->cluster->blocks).subspan(first, end - first);
    u32 taken = 0, column = 0;
    for (Block& block : blocks) taken |= tmemOf(block).units;
    while (column < kTmemColumns && (taken & unitsOf(column, count)) != 0) column += count;
    if (column == kTmemColumns) return ir::kNone;
    for (Block& block : blocks) {
      Tmem& tmem = *block.tmem;
      tmem.units |= unitsOf(column, count);
      tmem.firsts |= unitsOf(column, 1);
      tmem.allocator = op_.threadOf(lane_);
      std::fill_n(&tmem.columns.at(column), count, Tmem::Column{});
      if (&tmem != &own_) tmem.fromPeer.push_back(column);
    }
    return column;
  }

  u32 awaitPair() {
    requirePermit();
    if (own_.fromPeer.empty()) return ir::kNone;
    const u32 column = own_.fromPeer.front();
    own_.fromPeer.pop_front();
    return column;
  }

  void free() {
    const u32 count = columnCount(), column = TmemAddress(op_.src32(1, lane_)).column;
    if (column + count > kTmemColumns || (unitsOf(column, count) & ~own_.units) != 0)
      refuse(fmt::format("freed {} columns from column {}, not all of which are allocated", count,
                         column));
    if (column % kTmemUnit != 0 || (own_.firsts & unitsOf(column, 1)) == 0)
      refuse(fmt::format("freed from column {}, where no allocation begins", column));
    keep(~unitsOf(column, count));
  }

  void keep(u32 units) {
    own_.units &= units;
    own_.firsts &= units;
  }

  const WarpOp& op_;
  u32 lane_;
  Tmem& own_;
};

}  // namespace

void allocateTmem(const WarpOp& op) { broadcast(op, 0, Allocator(op).run()); }

std::vector<TmemArea> areasFreedBy(const WarpOp& op) {
  const Block& block = *op.warp().block;
  const u32 lane = firstLane(op.mask()), amount = op.src32(0, lane);
  const TmemRequest request = op.mods().as<TmemRequest>();
  const u32 freed = request == TmemRequest::KeepUnits ? ~amount
                    : request == TmemRequest::Free
                        ? unitsOf(TmemAddress(op.src32(1, lane)).column, amount)
                        : 0;
  std::vector<TmemArea> areas;
  for (const u32 unit : Lanes(block.tmem ? block.tmem->units & freed : 0))
    areas.push_back({block.rank, 0, ir::kTmemLanes, unit * kTmemUnit, kTmemUnit});
  return areas;
}

Tmem::Column* locateTmem(const WarpOp& op, u32 lane, const TmemArea& area, std::string_view name) {
  Tmem* tmem = op.warp().block->cluster->blocks[area.rank].tmem.get();
  const auto refuse = [&](std::string_view field, u32 first, u32 count, std::string_view why) {
    op.fail(lane, {.cause = Cause::BadTmemAddress,
                   .reason = fmt::format("gave {} a {} from which it reaches {}s {} to {}, {}",
                                         name, field, field, first, first + count - 1, why)});
  };
  if (area.lane + area.lanes > ir::kTmemLanes) refuse("lane", area.lane, area.lanes, "of 128");
  if (tmem == nullptr || area.column + area.columns > kTmemColumns ||
      (unitsOf(area.column, area.columns) & ~tmem->units) != 0) {
    refuse("column", area.column, area.columns,
           area.rank == op.warp().block->rank ? "not all of which the block has allocated"
                                              : "not all of which the peer block has allocated");
  }
  return &tmem->columns[area.column];
}

void shiftRows(Tmem::Column* first) {
  for (Tmem::Column& column : std::span(first, kShiftedColumns)) {
    for (u32 lane = 0; lane < ir::kTmemLanes; lane += kWarpSize)
      std::shift_left(column.begin() + lane, column.begin() + lane + kWarpSize, 1);
  }
}

std::pair<u32, u32> ranksOf(const WarpOp& op, u32 lane, bool paired) {
  const Block& block = *op.warp().block;
  if (!paired) return {block.rank, block.rank + 1};
  if (block.cluster->blocks.size() % 2 != 0) {
    op.fail(lane, {.cause = Cause::BadTmemInstruction,
                   .reason = "used .cta_group::2 in a cluster with an odd number of blocks"});
  }
  return {block.rank & ~1U, (block.rank | 1) + 1};
}

/// The first block of a pair passes its barrier at once, and the second once it has been told what
/// was allocated.
void startTmem(Block& block) {
  if (block.tmem) {
    block.tmem->units = block.tmem->firsts = 0;
    block.tmem->mayAllocate = true;
    block.tmem->fromPeer.clear();
  }
  if (const std::optional<u32> address = block.cluster->kernel->tmemPairBarrier) {
    const u64 word = MBarrierState{.phase = ~block.rank & 1, .expected = 1, .pending = 1}.word();
    std::memset(block.shared, 0, kReservedSharedBytes);
    std::memcpy(block.shared + *address, &word, sizeof word);
  }
}

void endTmem(const Block& block) {
  if (!block.tmem || block.tmem->units == 0) return;
  throw Fault(
      {.cause = Cause::TmemLeak, .given = s64{std::popcount(block.tmem->units)} * kTmemUnit},
      block.tmem->allocator);
}

}  // namespace margay::machine
