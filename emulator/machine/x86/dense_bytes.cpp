// Products of bytes, which the host's own multiply-adds compute.
#include "emulator/machine/x86/dense_layout.h"
#include "emulator/machine/x86/dense_products.h"

namespace margay::machine::dense {
namespace {

/// The even bytes of each word, or the odd ones, in 16 bits each.
MARGAY_SIMD Ints widenBytes(Ints words, u32 odd, bool isSigned) {
  const auto high = simd::Shorts(odd != 0 ? words : simd::shiftUp(words, 8));
  return Ints(high >> 8) & (isSigned ? -1 : 0x00ff'00ff);
}

MARGAY_SIMD Ints addSums(Ints a, Ints b, bool saturates) {
  const Ints sum = wrappingSum(a, b);
  return saturates ? simd::select(overflowOf(a, b, sum), (a >> 31) ^ INT32_MAX, sum) : sum;
}

/// A has `kHalves` × `kTiles` registers.
template <u32 kHalves, u32 kTiles>
[[gnu::flatten]] MARGAY_SIMD void multiplyBytes(const WarpOp& op) {
  if (op.mask() != kAllLanes) return multiplyAnything(op);
  constexpr u32 kFirstB = 1 + kHalves * kTiles, kFirstC = kFirstB + kTiles, kParts = 2 * kTiles;
  const auto form = ir::MmaForm::of(op.mods());
  Diagonals b[kParts];
  for (u32 part = 0; part < kParts; ++part) {
    Ints words[kSlices];
    simd::loadDiagonals(op.srcRow<u32>(kFirstB + part / 2), words);
    for (u32 slice = 0; slice < kSlices; ++slice)
      b[part].set(slice, widenBytes(words[slice], part % 2, ir::isSigned(form.b)));
  }
  for (u32 lane = 0; lane < kWarpSize; lane += kLanes) {
    Ints sums[2 * kHalves] = {};
#pragma GCC unroll 8
    for (u32 i = 0; i < kParts * kHalves; ++i) {
      const u32 part = i / kHalves, half = i % kHalves;
      const Ints a = widenBytes(simd::load(op.srcRow<u32>(1 + part / 2 * kHalves + half) + lane),
                                part % 2, ir::isSigned(form.a));
#pragma GCC unroll 8
      for (u32 j = 0; j < 2 * ir::kQuad; ++j) {
        Ints& sum = sums[2 * half + j % 2];
        sum += simd::dotHalves(inStep(a, j / 2), b[part].at(j / 2, j % 2));
        // Otherwise the compiler computes every term before it adds any, and spills them.
        asm("" : "+v"(sum));
      }
    }
    for (u32 i = 0; i < 2 * kHalves; ++i) {
      sums[i] = addSums(simd::load(op.srcRow<u32>(kFirstC + i) + lane), sums[i],
                        op.mods().has(ir::kSatFinite));
    }
    for (u32 i = 0; i < 2 * kHalves; ++i) simd::store(op.dstRow<u32>(i) + lane, sums[i]);
  }
}

}  // namespace

Handler byteProduct(simd::Width /*width*/, const ir::Mods& mods) {
  const auto form = ir::MmaForm::of(mods);
  if (form.rows == ir::kMmaTile) return multiplyBytes<1, 1>;
  return form.bCount() == 1 ? multiplyBytes<2, 1> : multiplyBytes<2, 2>;
}

}  // namespace margay::machine::dense
