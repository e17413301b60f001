// Moves between tensor memory and registers, from shared memory, and within tensor memory. They are
// done when the op returns.
#include <fmt/core.h>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/state.h"
#include "emulator/machine/tmem/footprint.h"
#include "emulator/machine/tmem/product_plan.h"
#include "emulator/machine/tmem/tiles.h"

namespace margay::machine {
namespace {

using ir::kMmaTile;
using ir::kQuad;
using ir::TmemCopyShape;
using ir::TmemShape;

void checkLane(const WarpOp& op, u32 lane, TmemAddress address, u32 alignment) {
  if (address.lane < ir::kTmemLanes && address.lane % alignment == 0) return;
  op.fail(lane, {.cause = Cause::BadTmemAddress,
                 .reason = fmt::format(
                     "gave an address whose lane, {}, is not a multiple of {} below 128",
                     address.lane, alignment)});
}

/// The words that a TmemLoad or a TmemStore moves.
class RegisterMove {
 public:
  static constexpr u32 kAddress = 1, kFirstValue = 2;

  /// The warp's number chooses its quarter of the lanes, whatever the address says.
  explicit RegisterMove(const WarpOp& op)
      : move_(ir::fromAux<ir::TmemMove>(op.mods())),
        count_(op.dstCount() + op.srcCount() - kFirstValue),
        parts_(move_.packs ? 2 : 1) {
    const TmemAddress address(op.src32(kAddress, firstLane(op.mask())));
    const bool whole = move_.shape == TmemShape::L32x32;
    const u32 columns = whole || move_.shape >= TmemShape::LowerHalf ? count_ : 2 * count_;
    area_ = {op.warp().block->rank, op.warp().index % 4 * kWarpSize + address.lane % kWarpSize,
             whole ? kWarpSize : kWarpSize / 2, address.column, columns * parts_};
    checkLane(op, firstLane(op.mask()), address, area_.lanes);
  }

  const TmemArea& area() const { return area_; }

  void load(const WarpOp& op) const {
    const Tmem::Column* columns = locate(op);
    for (u32 index = 0; index < count_; ++index) {
      Tile values{};
      for (u32 part = 0; part < parts_; ++part) {
        forEachWord(index, [&](u32 thread, u32 column, u32 lane) {
          const u32 word = columns[column * parts_ + part][area_.lane + lane];
          values[thread] |= move_.packs ? (word & 0xffff) << 16 * part : word;
        });
      }
      commit(op.dstRow<u32>(index), values.data(), op.mask());
    }
  }

  void store(const WarpOp& op) const {
    Tmem::Column* columns = locate(op);
    for (u32 index = 0; index < count_; ++index) {
      Tile values{};
      commit(values.data(), op.srcRow<u32>(kFirstValue + index), op.mask());
      for (u32 part = 0; part < parts_; ++part) {
        forEachWord(index, [&](u32 thread, u32 column, u32 lane) {
          columns[column * parts_ + part][area_.lane + lane] =
              move_.packs ? values[thread] >> 16 * part & 0xffff : values[thread];
        });
      }
    }
  }

 private:
  Tmem::Column* locate(const WarpOp& op) const {
    return locateTmem(op, firstLane(op.mask()), area_, "the address");
  }

  /// Calls `visit(thread, column, lane)` for each thread that has a part in a register.
  template <class Visit>
  void forEachWord(u32 index, Visit visit) const {
    constexpr u32 kHalf = kWarpSize / 2;
    switch (move_.shape) {
      case TmemShape::L32x32:
        for (u32 t = 0; t < kWarpSize; ++t) visit(t, index, t);
        break;
      case TmemShape::L16x64:
        for (u32 t = 0; t < kWarpSize; ++t)
          visit(t, 2 * index + t / 2 % 2, t / kQuad + t % 2 * kMmaTile);
        break;
      case TmemShape::L16x128:
        for (u32 t = 0; t < kWarpSize; ++t)
          visit(t, index / 2 * 4 + t % kQuad, t / kQuad + index % 2 * kMmaTile);
        break;
      case TmemShape::L16x256:
        for (u32 t = 0; t < kWarpSize; ++t)
          visit(t, index / 4 * 8 + t % kQuad * 2 + index % 2, t / kQuad + index / 2 % 2 * kMmaTile);
        break;
      default:
        for (u32 t = 0; t < kHalf; ++t)
          visit(move_.shape == TmemShape::UpperHalf ? t + kHalf : t, index, t);
    }
  }

  ir::TmemMove move_;
  u32 count_, parts_;
  TmemArea area_;
};

constexpr u32 kPieceWords = sizeof(Panel::Piece) / sizeof(u32);

/// The row of its source that a copy gives to a lane.
u32 sourceRow(TmemCopyShape shape, u32 lane) {
  switch (shape) {
    case TmemCopyShape::L4x256: return lane / kWarpSize;
    case TmemCopyShape::L64Alternate: return lane % 64;
    case TmemCopyShape::L64Adjacent: return lane / 64 * kWarpSize + lane % kWarpSize;
    case TmemCopyShape::L32x128: return lane % kWarpSize;
    default: return lane;
  }
}

/// Four rows go to the same lane of each quarter.
TmemFootprint footprintOfCopy(const WarpOp& op, u32 lane) {
  const auto form = ir::fromAux<ir::TmemCopyForm>(op.mods());
  const TmemAddress to(op.src32(0, lane));
  const SharedMatrix matrix = describedMatrix(op, lane, 'S', op.src(1, lane), false, 1);
  const u32 pieces = form.shape <= TmemCopyShape::L4x256 ? 2 : 1, columns = pieces * kPieceWords;
  const u32 rows = sourceRow(form.shape, ir::kTmemLanes - 1) + 1;
  TmemFootprint footprint;
  for (auto [rank, end] = ranksOf(op, lane, form.paired); rank != end; ++rank) {
    footprint.panels.push_back({'S', rank, matrix, rows, pieces, 1, form.packing});
    for (u32 first = 0; first < ir::kTmemLanes; first += kWarpSize)
      footprint.writes.push_back({rank, to.lane + first,
                                  form.shape == TmemCopyShape::L4x256 ? 1 : kWarpSize, to.column,
                                  columns});
  }
  return footprint;
}

TmemFootprint footprintOfShift(const WarpOp& op, u32 lane) {
  const TmemAddress address(op.src32(0, lane));
  checkLane(op, lane, address, kWarpSize);
  TmemFootprint footprint;
  for (auto [rank, end] = ranksOf(op, lane, ir::fromAux<ir::TmemCopyForm>(op.mods()).paired);
       rank != end; ++rank)
    footprint.writes.push_back({rank, 0, ir::kTmemLanes, address.column, kShiftedColumns});
  return footprint;
}

}  // namespace

void loadTmem(const WarpOp& op) { RegisterMove(op).load(op); }

void storeTmem(const WarpOp& op) { RegisterMove(op).store(op); }

void copyToTmem(const WarpOp& op) {
  const TmemCopyShape shape = ir::fromAux<ir::TmemCopyForm>(op.mods()).shape;
  for (const u32 thread : op.lanes()) {
    const TmemFootprint footprint = footprintOfCopy(op, thread);
    for (const Panel& panel : footprint.panels) {
      Panel::Contents rows;
      panel.read(op, thread, rows);
      for (const TmemArea& area : footprint.writes) {
        if (area.rank != panel.rank) continue;
        Tmem::Column* columns = locateTmem(op, thread, area, "the address");
        for (u32 lane = area.lane; lane < area.lane + area.lanes; ++lane) {
          for (u32 i = 0; i < area.columns; ++i)
            std::memcpy(
                &columns[i][lane],
                &rows[i / kPieceWords][sourceRow(shape, lane)][i % kPieceWords * sizeof(u32)],
                sizeof(u32));
        }
      }
    }
  }
}

void shiftTmem(const WarpOp& op) {
  for (const u32 lane : op.lanes()) {
    for (const TmemArea& area : footprintOfShift(op, lane).writes)
      shiftRows(locateTmem(op, lane, area, "the address"));
  }
}

TmemFootprint footprintOf(const WarpOp& op, u32 lane) {
  switch (op.step().inst->op) {
    case ir::Op::TmemAllocate: return {.writes = areasFreedBy(op)};
    case ir::Op::TmemLoad: return {.reads = {RegisterMove(op).area()}};
    case ir::Op::TmemStore: return {.writes = {RegisterMove(op).area()}};
    case ir::Op::TmemCopy: return footprintOfCopy(op, lane);
    case ir::Op::TmemShift: return footprintOfShift(op, lane);
    default: return ProductPlan(op, lane).footprint();
  }
}

}  // namespace margay::machine
