#include "emulator/machine/x86/tile_reader.h"

#include <cstring>

#include "emulator/ir/mma.h"

namespace margay::machine {
namespace {

using ir::kMmaTile;

template <bool kTransposes>
void read(const std::byte* base, const u32* offsets, u32* into) {
  u16 tile[kMmaTile][kMmaTile];
  for (u32 i = 0; i < kMmaTile; ++i) std::memcpy(tile[i], base + offsets[i], sizeof tile[i]);
  for (u32 i = 0; kTransposes && i < kMmaTile; ++i) {
    for (u32 j = 0; j < i; ++j) std::swap(tile[i][j], tile[j][i]);
  }
  std::memcpy(into, tile, sizeof tile);
}

}  // namespace

TileReader tileReader(bool transposes) {
  if (!hostHasAvx2()) return transposes ? read<true> : read<false>;
  return withWidestVectors([=](auto width) { return tileReader(width, transposes); });
}

}  // namespace margay::machine
