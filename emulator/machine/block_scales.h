// The scales of an Mma op, taken from the registers of a warp.
#pragma once

#include "emulator/ir/mma.h"
#include "emulator/machine/warp_op.h"

namespace margay::machine {

/// Those of a row of A, or of a column of B, are the bytes of a word.
struct BlockScaleWords {
  BlockScaleWords() = default;
  /// From the three sources that begin at `first`. Lanes that have exited give zeros.
  BlockScaleWords(const WarpOp& op, u32 first) {
    using Fields = ir::ScaleSelectors;
    const u32 selectors = op.src32(first + 2, firstLane(op.mask()));
    const auto read = [&](u32 source, u32 lane, u32 field) {
      const u32 word = hasLane(op.mask(), lane) ? op.srcRow<u32>(source)[lane] : 0;
      return word >> 8 * (selectors >> field & 3);
    };
    const u32 pair = (selectors >> Fields::kLanesA & 1) * 2, lane = selectors >> Fields::kLaneB & 3;
    for (u32 row = 0; row < ofA.size(); ++row)
      ofA[row] =
          read(first, row % ir::kMmaTile * ir::kQuad + pair + row / ir::kMmaTile, Fields::kByteA);
    for (u32 n = 0; n < ofB.size(); ++n)
      ofB[n] = read(first + 1, n * ir::kQuad + lane, Fields::kByteB);
  }

  alignas(32) std::array<u32, 2 * ir::kMmaTile> ofA;
  alignas(32) std::array<u32, ir::kMmaTile> ofB;
};

}  // namespace margay::machine
