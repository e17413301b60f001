// A tile is stored in the widest vectors, from which a product's loads can be forwarded.
#include "emulator/machine/x86/simd.h"
#include "emulator/machine/x86/tile_reader.h"

namespace margay::machine {
namespace {

template <bool kTransposes>
MARGAY_SIMD void read(const std::byte* base, const u32* offsets, u32* into) {
  constexpr u32 kLines = simd::kLanes / 4;
  simd::Ints tile[simd::kSlices];
  for (u32 i = 0; i < simd::kSlices; ++i) tile[i] = simd::loadQuads(base, offsets + i * kLines);
  if (kTransposes) simd::transposeTile(tile);
#pragma GCC unroll 4
  for (u32 i = 0; i < simd::kSlices; ++i) simd::store(into + i * simd::kLanes, tile[i]);
}

}  // namespace

TileReader tileReader(simd::Width /*width*/, bool transposes) {
  return transposes ? read<true> : read<false>;
}

}  // namespace margay::machine
