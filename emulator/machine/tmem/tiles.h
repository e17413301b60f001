// Eight lanes of tensor memory as a register of a warp: each quad has four columns of one lane.
#pragma once

#include <cstring>

#include "emulator/machine/ops/tile_product.h"
#include "emulator/machine/tmem.h"

namespace margay::machine {

using FourWords [[gnu::vector_size(16)]] = u32;

inline std::array<FourWords, 4> transposed(const std::array<FourWords, 4>& in) {
  const FourWords low01 = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5),
                  high01 = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7),
                  low23 = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5),
                  high23 = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
  return {__builtin_shufflevector(low01, low23, 0, 1, 4, 5),
          __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
          __builtin_shufflevector(high01, high23, 0, 1, 4, 5),
          __builtin_shufflevector(high01, high23, 2, 3, 6, 7)};
}

/// The columns are `step` apart.
inline void gatherTile(const Tmem::Column* first, u32 step, u32 lane, Tile& into) {
  for (u32 half = 0; half < 2; ++half) {
    std::array<FourWords, 4> words;
    for (u32 i = 0; i < 4; ++i)
      std::memcpy(&words[i], &first[i * step][lane + 4 * half], sizeof(FourWords));
    words = transposed(words);
    std::memcpy(&into[half * kWarpSize / 2], words.data(), sizeof words);
  }
}

inline void scatterTile(const Tile& tile, Tmem::Column* first, u32 step, u32 lane) {
  for (u32 half = 0; half < 2; ++half) {
    std::array<FourWords, 4> words;
    std::memcpy(words.data(), &tile[half * kWarpSize / 2], sizeof words);
    words = transposed(words);
    for (u32 i = 0; i < 4; ++i)
      std::memcpy(&first[i * step][lane + 4 * half], &words[i], sizeof(FourWords));
  }
}

}  // namespace margay::machine
