// What every generated file starts with, for nvcc and for the host's compiler.
#pragma once

#include "parameters.h"

#ifndef __CUDACC__
#include "host_intrinsics.h"
#endif

#define KERNEL extern "C" __global__ __launch_bounds__(1024) void
#define INLINE static __device__ __forceinline__
#define CALLED static __device__ __noinline__

#define THREAD_NUMBERS                                                                 \
  const u32 nt = blockDim.x * blockDim.y * blockDim.z;                                 \
  const u32 tid = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); \
  const u32 bid = blockIdx.x + gridDim.x * blockIdx.y, gid = bid * nt + tid;           \
  const u32 lane = tid & 31, gx = blockIdx.x * blockDim.x + threadIdx.x;

/// The lanes that the thread's warp has.
#define WHOLE_WARP (nt - (tid & ~31) >= 32 ? ~0u : (1u << (nt & 31)) - 1)

/// A region of the output, as an array.
#define REGION(region, ...) ((__VA_ARGS__*)(out + p.regionBytes * (region)))

using u128 = unsigned __int128;
using s128 = __int128;

template <class Element, int kCount>
struct alignas(sizeof(Element) * kCount) Vector {
  Element e[kCount];
};

/// Has padding, so that a call passes it in pieces.
struct Record {
  u8 a;
  u64 b;
  s16 c[3];
  u32 d;
};

/// The host and a GPU differ in the bits of a NaN, and in which zero is the lesser.
INLINE u32 bitsOf(float value) { return value != value || value == 0 ? 7 : __float_as_uint(value); }

INLINE s32 truncated(float value) { return value > -2e9f && value < 2e9f ? (s32)value : 3; }

INLINE u32 folded(u64 value) { return (value ^ value >> 32) * 0x9e3779b97f4a7c15 >> 32; }

INLINE u128 joined(u64 low, u64 high) { return (u128)high << 64 | low; }

#define FOUR(i) \
  (i) * 2654435761u, (i + 1) * 2654435761u, (i + 2) * 2654435761u, (i + 3) * 2654435761u
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
__constant__ u32 table[64] = {SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)};

// `redux` came with sm_80. Elsewhere it is a loop of shuffles over the lanes that take part.
#if __CUDA_ARCH__ >= 800
#define DEFINE_REDUCTION(name, intrinsic, Type, combined) \
  INLINE Type name(u32 mask, Type value) { return intrinsic(mask, value); }
#else
#define DEFINE_REDUCTION(name, intrinsic, Type, combined)       \
  INLINE Type name(u32 mask, Type value) {                      \
    u32 left = __ballot_sync(mask, 1);                          \
    Type a = __shfl_sync(mask, value, __ffs(left) - 1);         \
    while (left &= left - 1) {                                  \
      const Type b = __shfl_sync(mask, value, __ffs(left) - 1); \
      a = combined;                                             \
    }                                                           \
    return a;                                                   \
  }
#endif
DEFINE_REDUCTION(reduceAdd, __reduce_add_sync, u32, a + b)
DEFINE_REDUCTION(reduceXor, __reduce_xor_sync, u32, a ^ b)
DEFINE_REDUCTION(reduceOr, __reduce_or_sync, u32, a | b)
DEFINE_REDUCTION(reduceMin, __reduce_min_sync, s32, min(a, b))
DEFINE_REDUCTION(reduceMax, __reduce_max_sync, u32, max(a, b))
