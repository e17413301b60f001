// Which lanes run together as they leave loops, branches and calls. CUDA promises none of these
// masks, but ptxas relies on them when it merges a warp's atomics.
// also: -arch=sm_75
#include <cooperative_groups.h>

#include <algorithm>
#include <numeric>

#include "tests/support/cuda/seeded_data.h"

// Lane t finds its key at index t % 4, unless it says otherwise.
#define KERNEL(name) __global__ void name(const int* __restrict__ keys, u32* out, int n)

__device__ int lane() { return threadIdx.x; }

KERNEL(atBreak) {
  u32 mask = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    if (keys[i] != lane() % 4) continue;
    mask = __activemask();
    break;
  }
  out[lane()] = mask;
}

KERNEL(atBreakUnrolled) {
  u32 mask = 0;
  for (int i = 0; i < n; ++i) {
    if (keys[i] != lane() % 8) continue;
    mask = __activemask();
    break;
  }
  out[lane()] = mask;
}

KERNEL(afterBreak) {
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    if (keys[i] != lane() % 4) continue;
    out[32 + lane()] = i;
    break;
  }
  out[lane()] = __activemask();
}

KERNEL(afterLoopWithReturn) {
#pragma unroll 1
  for (int i = 0; i <= lane() % 4; ++i) {
    if (keys[i] != lane() - 20) continue;
    out[32 + lane()] = i;
    return;
  }
  out[lane()] = __activemask();
}

KERNEL(afterLoopWithPlainReturn) {
#pragma unroll 1
  for (int i = 0; i <= lane() % 4; ++i) {
    if (keys[i] == lane() - 20) return;
  }
  out[lane()] = __activemask();
}

KERNEL(atReturnAndAfter) {
#pragma unroll 1
  for (int i = 0; i <= lane() % 4; ++i) {
    if (keys[i] != lane() / 8) continue;
    out[lane()] = __activemask();
    return;
  }
  out[lane()] = __activemask();
  out[32 + lane()] = 1;
}

KERNEL(outOfTwoLoops) {
  u32 mask = 0;
#pragma unroll 1
  for (int outer = 0; outer < n; ++outer) {
#pragma unroll 1
    for (int i = 0; i < 2; ++i) {
      if (keys[outer * 2 + i] != lane() % 8) continue;
      mask = __activemask();
      goto found;
    }
  }
found:
  out[lane()] = mask;
}

KERNEL(inOuterLoop) {
  u32 hash = 0;
#pragma unroll 1
  for (int outer = 0; outer < 2; ++outer) {
#pragma unroll 1
    for (int i = 0; i < n; ++i) {
      if (keys[i] != (lane() >> outer * 2) % 4) continue;
      hash = hash * 3 + __activemask();
      break;
    }
    hash += __popc(__activemask());
  }
  out[lane()] = hash;
}

KERNEL(afterBranchAtBreak) {
  u32 mask = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    if (keys[i] != lane() % 4) continue;
    if (lane() & 4) {
      for (int j = 0; j <= lane() / 8; ++j) out[32 + lane()] += keys[j];
    }
    mask = __activemask();
    break;
  }
  out[lane()] = mask;
}

/// ptxas takes `i` to be the same in all active lanes, and has one of them add for all.
KERNEL(countedAtBreak) {
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    if (keys[i] != lane() % 4) continue;
    atomicAdd(out + i, i + 1);
    break;
  }
}

KERNEL(coalescedAtBreak) {
  u32 result = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    if (keys[i] != lane() % 4) continue;
    const auto group = cooperative_groups::coalesced_threads();
    result = group.shfl(lane(), 0) * 256 + group.size();
    break;
  }
  out[lane()] = result;
}

__device__ __noinline__ u32 maskInCallee() { return __activemask(); }

KERNEL(twoCallers) {
  if (lane() < 8) {
    out[lane()] = maskInCallee();
  } else {
    atomicExch(out + lane(), maskInCallee());
  }
}

KERNEL(afterTwoSyncs) {
  u32 mask = 0;
  if (lane() < 8) {
    out[32 + lane()] = 1;
    __syncwarp();
    mask = __activemask();
  } else {
    atomicAdd(out + 64 + lane(), keys[lane() % 4]);
    __syncwarp();
    mask = __activemask() + keys[0];
  }
  out[lane()] = mask;
}

/// Prints each different result, after the first lane that has it.
void run(const char* name, void (*kernel)(const int*, u32*, int)) {
  std::vector<int> keys(32);
  std::iota(keys.begin(), keys.end(), 0);
  const Buffer<int> in(keys);
  const Buffer<u32> out(96);
  kernel<<<1, 32>>>(in.ptr, out.ptr, 8);
  const std::vector<u32> results = out.read();
  printf("%s:", name);
  for (int i = 0; i < 32; ++i) {
    if (std::count(&results[0], &results[i], results[i]) == 0) printf(" %d=%x", i, results[i]);
  }
  printf("\n");
}

#define RUN(kernel) run(#kernel, kernel)

int main() {
  RUN(atBreak);
  RUN(atBreakUnrolled);
  RUN(afterBreak);
  RUN(afterLoopWithReturn);
  RUN(afterLoopWithPlainReturn);
  RUN(atReturnAndAfter);
  RUN(outOfTwoLoops);
  RUN(inOuterLoop);
  RUN(afterBranchAtBreak);
  RUN(countedAtBreak);
  RUN(coalescedAtBreak);
  RUN(twoCallers);
  RUN(afterTwoSyncs);
}
