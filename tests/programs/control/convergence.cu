// Well-defined votes, shuffles and warp barriers that lanes reach by different ways. Run only the
// plain build for sm_90 on a GPU: the others have stalled one.
// also: -arch=sm_75
// also: -rdc=true
#include "tests/support/cuda/seeded_data.h"

#define KERNEL(name) __global__ void name(const u32* __restrict__ in, u32* out)

constexpr int kThreads = 256;

/// A walk whose length and path differ from lane to lane, and which looks like a spin.
__device__ u32 walk(const u32* in, u32 state, u32 steps) {
#pragma unroll 1
  for (; steps != 0 && state % 4099 != 0; --steps) state = state * 5 + in[state % kThreads];
  return state;
}

/// ptxas puts guarded instructions of the division between the WARPSYNC and the vote.
KERNEL(halvesVote) {
  const int t = threadIdx.x, lane = t & (warpSize - 1);
  const bool odd = in[t] & 1;
  out[t] = __ballot_sync(lane < 16 ? 0xffffU : 0xffff0000U, odd);
  out[kThreads + t] = t / warpSize + odd;
}

__device__ __noinline__ u32 mirror(u32 value) { return __shfl_xor_sync(~0U, value, 31); }

KERNEL(shuffleInCallee) {
  const u32 t = threadIdx.x;
  if (in[t] & 1) {
    out[t] = mirror(100 + t);
  } else {
    atomicExch(out + t, mirror(200 + t));
  }
}

/// Once the callers have met, ptxas needs no mask for the votes, and no barrier for the stores.
__device__ __noinline__ u32 exchange(u32* cells, u32 value) {
  const u32 lane = threadIdx.x % 32;
  __syncwarp();
  for (u32 distance = 1; distance < 32; distance *= 2) {
    cells[lane] = value;
    __syncwarp();
    value = value * 3 + cells[lane ^ distance];
    __syncwarp();
  }
  const u32 odd = __ballot_sync(~0U, value & 1);
  if (value & 1) value += __popc(__ballot_sync(odd, value & 2));
  return value + __ballot_sync(~0U, value & 4);
}

KERNEL(exchangeInCallee) {
  __shared__ u32 cells[kThreads];
  const u32 t = threadIdx.x;
  if (in[t] & 1) {
    out[t] = exchange(cells + t / 32 * 32, in[t]);
    out[kThreads + t] = __match_any_sync(__ballot_sync(~0U, 1), 7);
  } else {
    atomicExch(out + t, exchange(cells + t / 32 * 32, t));
    atomicExch(out + kThreads + t, __match_any_sync(__ballot_sync(~0U, 1), 9));
  }
}

/// Inner and outer barriers, with loops long enough for an engine to split the warp.
KERNEL(voteAfterReturns) {
  const u32 t = threadIdx.x;
  u32 state = in[t];
  if (state & 1) {
    state = walk(in, state, 40000);
    if (state & 64) return;
  } else if (state & 16) {
    state = walk(in, state + 1, state % 30000) + 1;
  } else {
    state = walk(in, state + 2, 7);
  }
  out[t] = state + __ballot_sync(~0U, 1);
}

/// Lanes meet at one shuffle from different turns of a loop.
KERNEL(meetAcrossTurns) {
  const u32 t = threadIdx.x;
  u32 value = in[t];
#pragma unroll 1
  for (u32 turn = 0; turn < in[0] % 2 + 4; ++turn) {
    if (turn != t % 4) continue;
    value += __shfl_xor_sync(~0U, value + turn, 1);
    value += __ballot_sync(~0U, value & 1);
    out[kThreads + t] = turn;
  }
  out[t] = value;
}

/// Lane 2k + 1 meets 2k at the second barrier only after it has met 2k + 2 at the first.
KERNEL(chainOfMasks) {
  const u32 t = threadIdx.x, lane = t % 32;
  u32 value = in[t];
  if (lane % 4 == 1 || lane % 4 == 2) value += __shfl_sync(6U << (lane & 28), value, lane ^ 3);
  out[t] = value + __shfl_xor_sync(3U << (lane & 30), value, 1);
}

/// The lanes that wait to reconverge must go on, since the one that spins waits for them.
KERNEL(spinPastBarrier) {
  __shared__ u32 turns[kThreads / 32];
  const u32 t = threadIdx.x, lane = t % 32;
  if (lane == 0) turns[t / 32] = 0;
  __syncthreads();
  for (int tries = 0; tries < 1 << 24 && atomicAdd(turns + t / 32, 0) != lane; ++tries) {
  }
  out[t] = atomicAdd(turns + t / 32, 1);
  out[kThreads + t] = __ballot_sync(~0U, in[t] & 1);
}

/// A tile that has the lock must pass its barrier while the others' leaders spin.
KERNEL(lockForEachTile) {
  __shared__ u32 lock, count;
  const u32 t = threadIdx.x, tile = 0xffU << (t & 24);
  if (t == 0) lock = count = 0;
  __syncthreads();
  if (t % 8 == 0) {
    for (int tries = 0; tries < 1 << 20 && atomicCAS(&lock, 0, 1) != 0; ++tries) {
    }
  }
  __syncwarp(tile);
  if (t % 8 == 1) out[atomicAdd(&count, 0)] = 1;
  __syncwarp(tile);
  if (t % 8 != 0) return;
  atomicAdd(&count, 1);
  __threadfence_block();
  atomicExch(&lock, 0);
}

__device__ __noinline__ u32 descend(u32 members, u32 key, u32 depth) {
  if (depth == 0) return __shfl_sync(members, key, __ffs(members) - 1);
  const u32 odd = __ballot_sync(members, key & 1);
  const u32 below =
      key & 1 ? descend(odd, key / 2, depth - 1) * 3 : descend(members & ~odd, key / 4, depth - 1);
  return below + __ballot_sync(members, below & 1);
}

KERNEL(recursiveVotes) { out[threadIdx.x] = descend(~0U, in[threadIdx.x], in[0] % 2 + 3); }

void run(const char* name, void (*kernel)(const u32*, u32*)) {
  const Buffer<u32> in(randomBits<u32>(kThreads, 1)), out(2 * kThreads);
  kernel<<<1, kThreads>>>(in.ptr, out.ptr);
  printHash(name, out.read());
}

#define RUN(kernel) run(#kernel, kernel)

int main() {
  RUN(halvesVote);
  RUN(shuffleInCallee);
  RUN(exchangeInCallee);
  RUN(voteAfterReturns);
  RUN(meetAcrossTurns);
  RUN(chainOfMasks);
  RUN(spinPastBarrier);
  RUN(lockForEachTile);
  RUN(recursiveVotes);
}
