// A product whose sums are in tensor memory, tile by tile. It is done when the op returns.
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/tmem/product_plan.h"
#include "emulator/machine/tmem/tiles.h"
#include "emulator/semantics/float_ops.h"

namespace margay::machine {
namespace {

using ir::kMmaTile;
using ir::kQuad;
using Column = Tmem::Column;
using Sources = ir::TmemMmaSources;
using Strip = ProductPlan::Strip;

/// Whether a descriptor of zero columns masks a column of one part of B. Runs of zeros alternate
/// with runs that are used.
bool isZeroColumn(u64 descriptor, u32 part, u32 column) {
  const auto byte = [&](u32 index) { return static_cast<u32>(descriptor >> 8 * index & 0xff); };
  const u32 zeros = byte(5) + 1, used = byte(6) + 1;
  const u32 start = (descriptor >> (32 + part) & 1) != 0 ? 0 : zeros;
  return (descriptor >> 39 & 1) != 0 && (start + byte(part) + column) % (zeros + used) < zeros;
}

void widen(ir::Factor type, std::span<u8> bytes) {
  if (type < ir::Factor::E3M2 || type > ir::Factor::E2M1) return;
  for (u8& byte : bytes) byte = semantics::asByteFloat(type, byte);
}

class Multiplier {
 public:
  Multiplier(const WarpOp& op, u32 lane)
      : op_(op),
        lane_(lane),
        plan_(op, lane),
        each_(ir::MmaForm::of(plan_.tile)),
        product_(plan_.tile, op.warp()) {}

  void run() {
    readB();
    for (u32 rank = plan_.firstRank; rank != plan_.endRank; ++rank) {
      locateOperands(rank);
      for (u32 index = 0; index < plan_.strips; ++index) {
        const Strip strip = plan_.strip(index);
        for (u32 piece = 0; piece < plan_.piecesOfA; piece += 2)
          multiply(strip, piece, plan_.disabledLanes(rank, strip));
      }
      if (plan_.form.shiftsA) shiftRows(aInTmem_);
    }
  }

 private:
  void readB() {
    for (u32 rank = plan_.firstRank; rank != plan_.endRank; ++rank) {
      const Panel panel = plan_.panelOfB(rank);
      panel.read(op_, lane_, b_, (rank - plan_.firstRank) * panel.rows);
    }
    const u64 zeros = op_.src(Sources::kZeroColumns, lane_);
    for (u32 piece = 0; piece < (each_.sparse ? 4 : plan_.piecesOfA); ++piece) {
      for (u32 column = 0; column < plan_.columns; ++column) {
        Panel::Piece& bytes = b_[piece][plan_.skippedColumns + column];
        if (zeros != 0 &&
            isZeroColumn(zeros, column / plan_.stripColumns, column % plan_.stripColumns))
          bytes = {};
        widen(plan_.b, bytes);
      }
    }
  }

  void locateOperands(u32 rank) {
    const auto locate = [&](const TmemArea& area, std::string_view name) {
      return locateTmem(op_, lane_, area, name);
    };
    d_ = locate(plan_.areaOfD(rank), "D");
    if (plan_.form.aInTmem) {
      aInTmem_ = locate(plan_.areaOfA(rank), "A");
    } else {
      plan_.panelOfA(rank).read(op_, lane_, a_);
    }
    if (each_.sparse) metadata_ = locate(plan_.areaOfMetadata(rank), "the metadata");
    if (!plan_.form.isScaled()) return;
    scalesOfA_ = locate(plan_.areaOfScales(rank, true), "A's scales");
    scalesOfB_ = locate(plan_.areaOfScales(rank, false), "B's scales");
  }

  /// Past the end of a row there are zeros.
  void copyTile(const Panel::Contents& from, u32 piece, u32 row, Tile& into) const {
    if (piece == 3 && !each_.sparse) return into.fill(0);
    std::memcpy(into.data(), &from[piece][row], sizeof into);
  }

  void readA(const Strip& strip, u32 firstPiece) {
    for (u32 i = 0; i < product_.a.size(); ++i) {
      const u32 piece = firstPiece + i / 2, down = i % 2 * kMmaTile;
      Tile& tile = product_.a[i];
      if (plan_.form.aInTmem && piece < plan_.piecesOfA) {
        gatherTile(aInTmem_ + piece * kQuad, 1, strip.lane + down, tile);
      } else {
        copyTile(a_, piece, strip.row + down, tile);
      }
      widen(plan_.a, {reinterpret_cast<u8*>(tile.data()), sizeof tile});
    }
    if (plan_.negated) product_.negateA();
  }

  /// Its words are those that the lanes of a warp would hold, a lane of tensor memory for each of
  /// the first two of a quad.
  void readMetadata(const Strip& strip) {
    for (u32 t = 0; t < kWarpSize; ++t) {
      const u32 column = ir::bitsOf(plan_.a) >= 16 ? 0 : t % kQuad / 2;
      product_.metadata[t] = metadata_[column][strip.lane + t % 2 * kMmaTile + t / kQuad];
    }
  }

  /// The scales of a row of A or a column of B, for two pieces from the given one.
  u32 scalesOf(bool ofA, const Strip& strip, u32 row, u32 piece) const {
    const u32 count = each_.scalesPerRow();
    const u32 first = (ofA ? plan_.scaleByteA : plan_.scaleByteB) + piece / 2 * count;
    const u32 present = piece + 1 == plan_.piecesOfA ? count / 2 : count;
    const Column* column =
        (ofA ? scalesOfA_ : scalesOfB_) + row / kWarpSize + first / 4 * plan_.scaleStride(ofA);
    const u32 lane = strip.lane / kWarpSize * kWarpSize + row % kWarpSize;
    u64 bytes = column[0][lane];
    if (first % 4 + present > 4) bytes |= u64{column[plan_.scaleStride(ofA)][lane]} << 32;
    return static_cast<u32>(bytes >> first % 4 * 8 & lowBits(8 * present));
  }

  /// A sum of F16 has the low half of its word.
  void readSums(const Column* first, u32 lane, std::array<Tile, 4>& sums) const {
    for (u32 i = 0; i < sums.size(); ++i)
      gatherTile(first + i % 2, 2, lane + i / 2 * kMmaTile, sums[i]);
  }

  void halve(std::array<Tile, 4>& sums) const {
    const ir::Type type = plan_.tile.type;
    const semantics::FloatFormat format = semantics::formatOf(type);
    const u64 factor = semantics::pack(format, {false, -s32{plan_.form.halvings}, 1});
    for (Tile& tile : sums) {
      for (u32& sum : tile)
        sum = static_cast<u32>(
            semantics::floatArithmetic(ir::Op::FMul, {.type = type}, sum, factor, 0));
    }
  }

  void addProducts(std::array<Tile, 4>& sums) const {
    if (plan_.tile.type != ir::Type::F16) return product_.addTo(sums.data());
    std::array<Tile, 2> pairs;
    for (u32 t = 0; t < 2 * kWarpSize; ++t)
      pairs[t / 32][t % 32] = (sums[t / 32 * 2][t % 32] & 0xffff) | sums[t / 32 * 2 + 1][t % 32]
                                                                        << 16;
    product_.addTo(pairs.data());
    for (u32 i = 0; i < sums.size(); ++i) {
      for (u32 t = 0; t < kWarpSize; ++t) sums[i][t] = pairs[i / 2][t] >> i % 2 * 16 & 0xffff;
    }
  }

  void writeSums(std::array<Tile, 4>& sums, Column* first, u32 lane, u32 disabled) const {
    for (u32 i = 0; i < sums.size(); ++i) {
      const u32 top = lane + i / 2 * kMmaTile;
      for (const u32 row : Lanes(disabled >> i / 2 * kMmaTile & 0xff)) {
        for (u32 q = 0; q < kQuad; ++q) sums[i][row * kQuad + q] = first[i % 2 + 2 * q][top + row];
      }
      scatterTile(sums[i], first + i % 2, 2, top);
    }
  }

  void multiply(const Strip& strip, u32 piece, u32 disabled) {
    const bool scaled = plan_.form.isScaled();
    readA(strip, piece);
    if (each_.sparse) readMetadata(strip);
    for (u32 row = 0; scaled && row < ProductPlan::kStripRows; ++row)
      product_.scalesOfA[row % kMmaTile * kQuad + row / kMmaTile] =
          scalesOf(true, strip, strip.row + row, piece);
    const u32 firstOfB = plan_.skippedColumns + strip.part * plan_.stripColumns;
    for (u32 column = 0; column < plan_.stripColumns; column += kMmaTile) {
      for (u32 i = 0; i < (each_.sparse ? 4U : 2U); ++i)
        copyTile(b_, piece + i, firstOfB + column, product_.b[i]);
      for (u32 n = 0; scaled && n < kMmaTile; ++n)
        product_.scalesOfB[n * kQuad] = scalesOf(false, strip, column + n, piece);
      std::array<Tile, 4> sums;
      if (plan_.accumulates || piece != 0) {
        readSums(d_ + column, strip.lane, sums);
        if (plan_.form.halvings != 0) halve(sums);
      } else {
        sums = {};
      }
      addProducts(sums);
      writeSums(sums, d_ + column, strip.lane, disabled);
    }
  }

  const WarpOp& op_;
  u32 lane_;
  const ProductPlan plan_;
  const ir::MmaForm each_;
  TileProduct product_;
  Panel::Contents a_, b_;
  Column *d_ = nullptr, *aInTmem_ = nullptr;
  const Column *metadata_ = nullptr, *scalesOfA_ = nullptr, *scalesOfB_ = nullptr;
};

}  // namespace

void multiplyInTmem(const WarpOp& op) {
  for (const u32 lane : op.lanes()) Multiplier(op, lane).run();
}

}  // namespace margay::machine
