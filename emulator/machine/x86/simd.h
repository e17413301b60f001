// The vectors of a file that is built twice: for AVX2, and with MARGAY_WIDE_VECTORS for AVX-512.
//
// Such a file overloads its entry points on `Width`. What its headers define is in the inline
// namespace MARGAY_WIDTH, so that the linker keeps the two copies apart.
#pragma once

#ifdef MARGAY_WIDE_VECTORS
#include "emulator/machine/x86/avx512.h"
#define MARGAY_SIMD MARGAY_AVX512
#define MARGAY_WIDTH avx512
#else
#include "emulator/machine/x86/avx2.h"
#define MARGAY_SIMD MARGAY_AVX2
#define MARGAY_WIDTH avx2
#endif

#include "emulator/machine/x86/vector_width.h"

namespace margay {

namespace simd = MARGAY_WIDTH;

namespace MARGAY_WIDTH {

using Width = std::conditional_t<kLanes == 8, machine::Avx2, machine::Avx512>;
using Shorts [[gnu::vector_size(sizeof(Ints))]] = s16;
using Longs [[gnu::vector_size(sizeof(Ints))]] = s64;
using Bytes [[gnu::vector_size(sizeof(Ints))]] = u8;

/// How many vectors a warp's row takes.
inline constexpr u32 kSlices = kWarpSize / kLanes;

MARGAY_SIMD inline Ints maxOfBytes(Ints a, Ints b) {
  return Ints(Bytes(a) > Bytes(b) ? Bytes(a) : Bytes(b));
}
MARGAY_SIMD inline Ints allBytes(u8 x) { return Ints(Bytes{} + x); }

/// Offsets for a gather. Loading each is quicker than extracting it from a register.
struct Offsets {
  MARGAY_SIMD explicit Offsets(Ints values) {
    store(lanes, values);
    asm("" : "+m"(lanes));
  }

  alignas(Ints) u32 lanes[kLanes];
};

}  // namespace MARGAY_WIDTH
}  // namespace margay
