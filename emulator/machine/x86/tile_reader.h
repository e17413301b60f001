// Collects the eight lines of 16 bytes that make one register of a warp.
#pragma once

#include "emulator/machine/x86/vector_width.h"

namespace margay::machine {

/// Reads line i at `base + offsets[i]`.
using TileReader = void (*)(const std::byte* base, const u32* offsets, u32* into);

/// It may transpose the tile, as 8 × 8 elements of 16 bits.
TileReader tileReader(bool transposes);

TileReader tileReader(Avx2, bool transposes);
TileReader tileReader(Avx512, bool transposes);

}  // namespace margay::machine
