// Dense matrix products of a whole warp in AVX2, with the bits that mma.cpp gives.
//
// A vector is one row of B, C or D, with its even columns before its odd ones. That order takes the
// fewest shuffles to and from the registers of a warp.
#pragma once

#include "emulator/ir/mma.h"
#include "emulator/machine/warp_op.h"
#include "emulator/machine/x86/avx2.h"

namespace margay::machine::dense {

/// Returns false, having done nothing, if the values are not of ordinary size.
using Product = bool (*)(const WarpOp&);

// Each is null if the instruction has no such form.
Product floatProduct(const ir::Mods& mods);
Product byteProduct(const ir::Mods& mods);
Product doubleProduct(const ir::Mods& mods);

/// A register of B holds a quad of words for each column. Gives word i of every column in
/// `rows[i]`.
MARGAY_AVX2 inline void readWordsOfB(const u32* reg, avx2::Ints* rows) {
  avx2::Floats columns[ir::kQuad];
  for (u32 i = 0; i < ir::kQuad; ++i) columns[i] = avx2::Floats(avx2::load(reg + i * avx2::kLanes));
  avx2::transposeHalves(columns, rows);
}

/// The sums of 32 bits in rows `row` and `row + 1`, from the sources that begin at `first`.
MARGAY_AVX2 inline void readSums(const WarpOp& op, u32 first, u32 row, avx2::Ints* rows) {
  const u32 source = first + row / ir::kMmaTile * 2, lane = row % ir::kMmaTile * ir::kQuad;
  const auto even = __m256i(avx2::load(op.srcRow<u32>(source) + lane)),
             odd = __m256i(avx2::load(op.srcRow<u32>(source + 1) + lane));
  rows[0] = avx2::Ints(_mm256_permute2x128_si256(even, odd, 0x20));
  rows[1] = avx2::Ints(_mm256_permute2x128_si256(even, odd, 0x31));
}

MARGAY_AVX2 inline void writeSums(const WarpOp& op, u32 row, const avx2::Ints* rows) {
  const u32 result = row / ir::kMmaTile * 2, lane = row % ir::kMmaTile * ir::kQuad;
  const auto first = __m256i(rows[0]), second = __m256i(rows[1]);
  avx2::store(op.dstRow<u32>(result) + lane,
              avx2::Ints(_mm256_permute2x128_si256(first, second, 0x20)));
  avx2::store(op.dstRow<u32>(result + 1) + lane,
              avx2::Ints(_mm256_permute2x128_si256(first, second, 0x31)));
}

}  // namespace margay::machine::dense
