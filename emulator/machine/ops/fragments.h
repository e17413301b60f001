// The operands of an Mma op as matrices, taken from the registers of a warp and put back.
#pragma once

#include "emulator/ir/mma.h"
#include "emulator/machine/block_scales.h"
#include "emulator/machine/rows.h"
#include "emulator/semantics/tensor_core.h"

namespace margay::machine {

/// A register of the whole warp is a tile of 8 lines, each held by one quad. A line is part of a
/// row of A, C or D, or of a column of B. `T` holds one element of `kBits` bits, or a word of bits.
template <class T, u32 kBits>
class Fragments {
  static constexpr u32 kTile = ir::kMmaTile, kQuad = ir::kQuad;
  static constexpr u32 kPacked = ir::perRegister(kBits), kLine = kQuad * kPacked;

 public:
  static constexpr u32 kMaxRows = 2 * kTile, kMaxDepth = 4 * kLine;
  using Columns = semantics::Columns<T>;

  explicit Fragments(const WarpOp& op) : op_(op), form(ir::MmaForm::of(op.mods())) {
    const u32 halves = form.rows / kTile;
    u32 source = 1;
    for (u32 r = 0; r < form.aCount(); ++r) {
      forEachElement(source++, [&](u32 line, u32 at, T element) {
        a[r % halves * kTile + line][r / halves * kLine + at] = element;
      });
    }
    for (u32 r = 0; r < form.bCount(); ++r)
      forEachElement(source++,
                     [&](u32 line, u32 at, T element) { b[r * kLine + at][line] = element; });
    readSums(source);
    if (form.scales != ir::BlockScales::None) scales = {op, source + form.sumCount(op.mods().from)};
    if (form.sparse) metadata_ = registerOf(op.srcCount() - 1);
  }

  /// The row of B that element `k` of a row of A multiplies.
  /// Where `T` is a word of narrower elements, `kEach` is their width.
  template <u32 kEach = kBits>
  u32 partner(u32 row, u32 k) const {
    if (!form.sparse) return k;
    // Two bits place each unit of A among four. A unit is 16 bits, or 8 for the narrow types.
    const u32 lower = row / kTile, unit = k * kEach / (kEach >= 16 ? 16 : 8);
    const u32 lane = kEach >= 16 ? unit / 8 : unit / 16 * 2 + lower;
    const u32 field = kEach >= 16 ? unit % 8 + lower * 8 : unit % 16;
    const T word = metadata_[row % kTile * kQuad + form.selector * form.metadataLanes() + lane];
    const auto place = static_cast<u32>(unit / 2 * 4 + (word >> 2 * field & 3));
    return kEach == 4 ? 2 * place + k % 2 : kEach == 32 ? place / 2 : place;
  }

  /// Makes `sums` the op's results.
  void writeSums() const {
    const bool packed = op_.mods().type == ir::Type::F16;
    for (u32 r = 0; r < op_.dstCount(); ++r) {
      alignas(32) T values[kWarpSize];
      for (u32 lane = 0; lane < kWarpSize; ++lane) {
        const T* pair = &sums[(packed ? r : r / 2) * kTile + lane / kQuad][lane % kQuad * 2];
        values[lane] = packed ? pair[0] | pair[1] << 16 : pair[r % 2];
      }
      commit(op_.dstRow<T>(r), values, op_.mask());
    }
  }

 private:
  /// Lanes that have exited give zeros, so that both engines agree.
  std::array<T, kWarpSize> registerOf(u32 source) const {
    std::array<T, kWarpSize> values{};
    commit(values.data(), op_.srcRow<T>(source), op_.mask());
    return values;
  }

  template <class Visit>
  void forEachElement(u32 source, Visit visit) const {
    const auto values = registerOf(source);
    for (u32 lane = 0; lane < kWarpSize; ++lane) {
#pragma GCC unroll 8
      for (u32 i = 0; i < kPacked; ++i) {
        visit(lane / kQuad, lane % kQuad * kPacked + i,
              static_cast<T>(values[lane] >> i * kBits & lowBits(kBits)));
      }
    }
  }

  /// Each lane has two adjacent columns of a row.
  void readSums(u32 first) {
    const bool packed = op_.mods().from == ir::Type::F16;
    for (u32 r = 0; r < form.sumCount(op_.mods().from); ++r) {
      const auto values = registerOf(first + r);
      for (u32 lane = 0; lane < kWarpSize; ++lane) {
        T* pair = &sums[(packed ? r : r / 2) * kTile + lane / kQuad][lane % kQuad * 2];
        if (packed) {
          pair[0] = values[lane] & 0xffff;
          pair[1] = values[lane] >> 16;
        } else {
          pair[r % 2] = values[lane];
        }
      }
    }
  }

  const WarpOp& op_;
  std::array<T, kWarpSize> metadata_;

 public:
  const ir::MmaForm form;
  std::array<std::array<T, kMaxDepth>, kMaxRows> a;
  std::array<Columns, kMaxDepth> b;
  std::array<Columns, kMaxRows> sums;  ///< C at first.
  BlockScaleWords scales;
};

}  // namespace margay::machine
