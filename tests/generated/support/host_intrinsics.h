// CUDA's keywords and intrinsics for the host's compiler, written from the programming guide.
// It includes no library header, since each generated file would parse that again.
#pragma once

#include "host_threads.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(threads)
#define __constant__ static const
#define __shared__ static

inline void __syncthreads() { blockBarrier(false); }
inline int __syncthreads_count(int vote) { return blockBarrier(vote); }
inline void __syncwarp(u32 mask) { exchange(Collective::Sync, mask, 0); }

inline u32 lanesWith(const Exchange& met, u64 value) {
  u32 lanes = 0;
  for (u32 lane = 0; lane < kWarpSize; ++lane) lanes |= u32{met.values[lane] == value} << lane;
  return lanes & met.lanes;
}

inline u32 __ballot_sync(u32 mask, int vote) {
  return lanesWith(exchange(Collective::Ballot, mask, vote != 0), true);
}
inline int __any_sync(u32 mask, int vote) {
  return lanesWith(exchange(Collective::Any, mask, vote != 0), true) != 0;
}
inline int __all_sync(u32 mask, int vote) {
  return lanesWith(exchange(Collective::All, mask, vote != 0), false) == 0;
}
inline u32 __match_any_sync(u32 mask, u64 value) {
  return lanesWith(exchange(Collective::MatchAny, mask, value), value);
}
inline u32 __match_all_sync(u32 mask, u64 value, int* same) {
  const Exchange& met = exchange(Collective::MatchAll, mask, value);
  *same = lanesWith(met, value) == met.lanes;
  return *same ? met.lanes : 0;
}

template <class T>
T __shfl_sync(u32 mask, T value, int source, int width = kWarpSize) {
  const u32 from = (laneId() & -width) | (source & (width - 1));
  return exchange(Collective::Index, mask, value).values[from];
}
template <class T>
T __shfl_xor_sync(u32 mask, T value, int flipped) {
  return exchange(Collective::Xor, mask, value).values[laneId() ^ flipped];
}
template <class T>
T __shfl_up_sync(u32 mask, T value, u32 distance, u32 width) {
  const u32 from = laneId() % width >= distance ? laneId() - distance : laneId();
  return exchange(Collective::Up, mask, value).values[from];
}
template <class T>
T __shfl_down_sync(u32 mask, T value, u32 distance, u32 width) {
  const u32 from = laneId() % width + distance < width ? laneId() + distance : laneId();
  return exchange(Collective::Down, mask, value).values[from];
}

template <class T>
T min(T a, T b) {
  return a < b ? a : b;
}
template <class T>
T max(T a, T b) {
  return a > b ? a : b;
}

// A thread is interrupted only where it waits, so these are atomic.
#define DEFINE_ATOMIC(name, result) \
  template <class T>                \
  void name(T* place, T b) {        \
    const T a = *place;             \
    *place = result;                \
  }
DEFINE_ATOMIC(atomicAdd, u64(a) + u64(b))
DEFINE_ATOMIC(atomicAnd, (a & b))
DEFINE_ATOMIC(atomicOr, a | b)
DEFINE_ATOMIC(atomicXor, a ^ b)
DEFINE_ATOMIC(atomicMin, min(a, b))
DEFINE_ATOMIC(atomicMax, max(a, b))

inline int __popc(u32 x) { return __builtin_popcount(x); }
inline int __popcll(u64 x) { return __builtin_popcountll(x); }
inline int __clz(u32 x) { return x != 0 ? __builtin_clz(x) : 32; }
inline int __clzll(u64 x) { return x != 0 ? __builtin_clzll(x) : 64; }
inline int __ffs(u32 x) { return __builtin_ffs(x); }
inline int __ffsll(u64 x) { return __builtin_ffsll(x); }
inline u32 __brev(u32 x) {
  u32 reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}
inline u32 __umulhi(u32 a, u32 b) { return u64{a} * b >> 32; }
inline s32 __mulhi(s32 a, s32 b) { return s64{a} * b >> 32; }
inline u64 __umul64hi(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }
inline s64 __mul64hi(s64 a, s64 b) { return (__int128)a * b >> 64; }
inline u32 __funnelshift_l(u32 low, u32 high, u32 count) {
  return (u64{high} << 32 | low) << (count & 31) >> 32;
}
inline u32 __funnelshift_rc(u32 low, u32 high, u32 count) {
  return (u64{high} << 32 | low) >> min(count, 32u);
}
inline u32 __byte_perm(u32 low, u32 high, u32 selectors) {
  u32 word = 0;
  for (int i = 0; i < 4; ++i)
    word |= u32{u8((u64{high} << 32 | low) >> 8 * (selectors >> 4 * i & 7))} << 8 * i;
  return word;
}

inline u32 __float_as_uint(float x) { return __builtin_bit_cast(u32, x); }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline float __fsqrt_rn(float a) { return __builtin_sqrtf(a); }
inline float __saturatef(float a) { return a > 0 ? min(a, 1.f) : 0; }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dmul_rn(double a, double b) { return a * b; }

/// Unlike libm's, a GPU's fminf and fmaxf pass over a signalling NaN too.
inline float lesser(float a, float b) { return a < b || b != b ? a : b; }
inline float greater(float a, float b) { return a > b || b != b ? a : b; }
#define fminf lesser
#define fmaxf greater
#define fabsf __builtin_fabsf
#define floorf __builtin_floorf
#define rintf __builtin_rintf

/// PTX's CC.CF. As `kIn` and `kOut` say, an operation reads it (`addc`) and writes it (`.cc`).
class CarryFlag {
 public:
  template <bool kIn, bool kOut, class Word>
  Word add(Word a, Word b) {
    return keep<kOut, Word>((unsigned __int128)a + b + (kIn && set_));
  }

  template <bool kIn, bool kOut, class Word>
  Word sub(Word a, Word b) {
    return keep<kOut, Word>((unsigned __int128)a - b - (kIn && set_));
  }

 private:
  template <bool kOut, class Word>
  Word keep(unsigned __int128 exact) {
    if (kOut) set_ = exact != Word(exact);
    return exact;
  }

  bool set_ = false;
};
