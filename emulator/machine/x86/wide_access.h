// Accesses of 16 bytes that no other thread sees half done.
#pragma once

#include <emmintrin.h>

#include "emulator/base/scalars.h"

namespace margay::machine {

struct alignas(16) Quad {
  u64 low, high;
};

inline bool compareExchange(Quad& word, Quad& expected, Quad desired) {
  bool equal = false;
  asm volatile("lock cmpxchg16b %1"
               : "=@ccz"(equal), "+m"(word), "+a"(expected.low), "+d"(expected.high)
               : "b"(desired.low), "c"(desired.high)
               : "memory");
  return equal;
}

inline void copyQuad(void* to, const void* from) {
  _mm_storeu_si128(static_cast<__m128i*>(to), _mm_loadu_si128(static_cast<const __m128i*>(from)));
}

}  // namespace margay::machine
