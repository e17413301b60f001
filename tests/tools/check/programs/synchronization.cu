// Faults for synccheck.
#include "planted.h"

KERNEL someWait(int* out) {
  out[threadIdx.x] = 1;
  if (!kBug || threadIdx.x < 48) __syncthreads();  // fault: barrier_skipped divergent-barrier
  out[threadIdx.x + 64] = 2;
}
CASE(barrier_skipped) { someWait<kBug><<<1, 64>>>(Buffer<>(128)); }

KERNEL twoArms(int* out) {
  if (threadIdx.x < 32) {
    out[threadIdx.x] = 1;
    if (kBug) __syncthreads();  // other: barrier_in_each_arm
    out[threadIdx.x + 64] *= 3;
  } else {
    atomicAdd(out + 200, 1);
    if (kBug) __syncthreads();  // fault: barrier_in_each_arm divergent-barrier
    atomicAdd(out + 201, 1);
  }
  if (!kBug) __syncthreads();
}
CASE(barrier_in_each_arm) { twoArms<kBug><<<1, 64>>>(Buffer<>(256)); }

KERNEL turns(int* out, int count) {
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < (kBug ? count + threadIdx.x / 32 : count); ++i) {
    sum += out[64 + i];
    __syncthreads();  // fault: uneven_turns divergent-barrier
  }
  out[threadIdx.x] = sum;
}
CASE(uneven_turns) { turns<kBug><<<1, 64>>>(Buffer<>(128), 2); }

KERNEL leaveEarly(int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  if (!kBug) __syncthreads();
  if (threadIdx.x >= 32) return;
  if (kBug) __syncthreads();  // fault: writer_exits divergent-barrier
  out[threadIdx.x] = tile[threadIdx.x + 32];
}
CASE(writer_exits) { leaveEarly<kBug><<<1, 64>>>(Buffer<>(32)); }

KERNEL ownLane(int* out) {
  const unsigned mask = kBug ? 0xffff : 0xffffffff;
  out[threadIdx.x] = __shfl_sync(mask, threadIdx.x, 3);  // fault: own_lane_left_out wrong-mask ptx
}
CASE(own_lane_left_out) { ownLane<kBug><<<1, 32>>>(Buffer<>(32)); }

KERNEL vote(int* out) {
  const unsigned mask = kBug ? 0x7fffffff : 0xffffffff;
  out[threadIdx.x] = __ballot_sync(mask, threadIdx.x % 2);  // fault: voter_left_out wrong-mask ptx
}
CASE(voter_left_out) { vote<kBug><<<1, 32>>>(Buffer<>(32)); }

KERNEL masks(int* out) {
  const unsigned mask = threadIdx.x >= 16 ? 0xffff0000 : kBug ? 0xffffffff : 0xffff;
  out[threadIdx.x] = 1;
  __syncwarp(mask);  // fault: masks_differ wrong-mask ptx
  out[threadIdx.x + 32] = 2;
}
CASE(masks_differ) { masks<kBug><<<1, 32>>>(Buffer<>(64)); }

KERNEL halfShuffle(int* out) {
  int value = threadIdx.x;
  const unsigned mask = kBug ? 0xffffffff : 0xffff;
  if (threadIdx.x < 16) value = __shfl_sync(mask, value, 0);  // fault: mask_too_wide wrong-mask
  out[threadIdx.x] = value;
}
CASE(mask_too_wide) { halfShuffle<kBug><<<1, 32>>>(Buffer<>(32)); }

KERNEL sumSome(int* out, int n) {
  const unsigned mask = __ballot_sync(0xffffffff, threadIdx.x < n);
  if (threadIdx.x >= n) return;
  int sum = threadIdx.x;
  for (int step = 16; step > 0; step /= 2) {
    const int more = __shfl_down_sync(mask, sum, step);  // fault: absent_source inactive-lane
    if (kBug || threadIdx.x + step < n) sum += more;
  }
  if (threadIdx.x == 0) *out = sum;
}
CASE(absent_source) { sumSome<kBug><<<1, 32>>>(Buffer<>(1), 20); }

KERNEL named(int* out) {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;" ::: "memory");  // fault: barriers_cross deadlock
  } else {
    asm volatile("bar.sync %0, 64;" ::"n"(kBug ? 2 : 1) : "memory");  // other: barriers_cross
  }
  out[threadIdx.x] = 1;
}
CASE(barriers_cross) { named<kBug><<<1, 64>>>(Buffer<>(64)); }

KERNEL take(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) continue;  // fault: lock_kept deadlock
  if (!kBug) atomicExch(lock, 0);
}
CASE(lock_kept) { take<kBug><<<2, 1>>>(Buffer<>(1)); }

// ---- Correct code that looks like those ----

__global__ void shrink(int* out, int n) {
  __shared__ int sums[128];
  if (threadIdx.x >= n) return;
  sums[threadIdx.x] = threadIdx.x;
  for (int step = n / 2; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x >= step) return;
    sums[threadIdx.x] += sums[threadIdx.x + step];
  }
  *out = sums[0];
}
CORRECT(exits_before_barriers) { shrink<<<1, 128>>>(Buffer<>(1), 64); }

/// The upper lanes add what they read from beyond the mask, and nobody uses their sums.
__global__ void halfSum(int* out) {
  int sum = threadIdx.x;
  if (threadIdx.x < 16) {
    for (int step = 8; step > 0; step /= 2) sum += __shfl_down_sync(0xffff, sum, step);
  }
  if (threadIdx.x == 0) *out = sum;
}
CORRECT(unused_garbage) { halfSum<<<1, 32>>>(Buffer<>(1)); }

__global__ void arms(int* out) {
  if (threadIdx.x % 2 == 0) {
    out[threadIdx.x] = __shfl_sync(0xffffffff, 1, 1) * 3;
  } else {
    atomicAdd(out + 32, __shfl_sync(0xffffffff, 2, 0));
  }
  out[threadIdx.x + 64] = 1;
}
CORRECT(shuffle_in_each_arm) { arms<<<1, 32>>>(Buffer<>(96)); }

__global__ void partialWarp(int* out) {
  out[threadIdx.x] = __shfl_sync(0xffffffff, threadIdx.x, 0);
}
CORRECT(short_last_warp) { partialWarp<<<1, 40>>>(Buffer<>(40)); }
