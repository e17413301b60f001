// libcu++'s pipelines, barriers and asynchronous copies, which are cp.async on sm_80 and bulk
// copies on sm_90. Each kernel sums tiles of its input, reading them in reverse.
// also: -arch=sm_80
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "tests/support/cuda/seeded_data.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;

constexpr int BLOCKS = 3, THREADS = 96, TILES = 7, STAGES = 2;
using Tile = u32[THREADS];
using Barrier = cuda::barrier<cuda::thread_scope_block>;
using PipelineState = cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES>;

__device__ const u32* tileOf(const u32* in, int tile) {
  return in + (blockIdx.x * TILES + tile) * THREADS;
}
__device__ void fold(u32* out, const Tile& tile, int lane = threadIdx.x) {
  u32& sum = out[blockIdx.x * THREADS + lane];
  sum = sum * 3 + tile[THREADS - 1 - lane];
}

__global__ void withBarrier(const u32* in, u32* out) {
  __shared__ alignas(16) Tile tile;
  __shared__ Barrier barrier;
  const auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, THREADS);
  block.sync();
  for (int t = 0; t < TILES; t++) {
    cuda::memcpy_async(block, tile, tileOf(in, t), cuda::aligned_size_t<16>(sizeof tile), barrier);
    barrier.arrive_and_wait();
    fold(out, tile);
    barrier.arrive_and_wait();
  }
}

__global__ void withGroup(const u32* in, u32* out) {
  __shared__ alignas(16) Tile tile;
  const auto block = cg::this_thread_block();
  for (int t = 0; t < TILES; t++) {
    cg::memcpy_async(block, tile, tileOf(in, t), sizeof tile);
    cg::wait(block);
    fold(out, tile);
    block.sync();
  }
}

__global__ void withThreadPipeline(const u32* in, u32* out) {
  __shared__ Tile tile;
  auto pipeline = cuda::make_pipeline();
  for (int t = 0; t < TILES; t++) {
    const int mine = THREADS - 1 - threadIdx.x;
    pipeline.producer_acquire();
    cuda::memcpy_async(tile + mine, tileOf(in, t) + mine, sizeof(u32), pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    fold(out, tile);
    pipeline.consumer_release();
  }
}

__global__ void withBlockPipeline(const u32* in, u32* out) {
  __shared__ alignas(16) Tile tiles[STAGES];
  __shared__ PipelineState state;
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int t = 0, fetched = 0; t < TILES; t++) {
    for (; fetched < TILES && fetched < t + STAGES; fetched++) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % STAGES], tileOf(in, fetched), sizeof(Tile),
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    fold(out, tiles[t % STAGES]);
    pipeline.consumer_release();
  }
}

// Odd lanes produce and even lanes consume, so each warp waits for itself.
__global__ void withRoles(const u32* in, u32* out) {
  __shared__ alignas(8) Tile tiles[STAGES];
  __shared__ PipelineState state;
  const bool produces = threadIdx.x % 2;
  const int first = threadIdx.x / 2 * 2;
  auto pipeline =
      cuda::make_pipeline(cg::this_thread_block(), &state,
                          produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (int t = 0; t < TILES; t++) {
    Tile& tile = tiles[t % STAGES];
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(tile + first, tileOf(in, t) + first, cuda::aligned_size_t<8>(8), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      fold(out, tile, first);
      fold(out, tile, first + 1);
      pipeline.consumer_release();
    }
  }
}

int main() {
  const auto values = randomBits<u32>(BLOCKS * TILES * THREADS, 5);
  std::vector<u32> expected(BLOCKS * THREADS);
  for (size_t i = 0; i < values.size(); i++) {
    u32& sum = expected[i / (TILES * THREADS) * THREADS + THREADS - 1 - i % THREADS];
    sum = sum * 3 + values[i];
  }
  Buffer<u32> in(values);
  const auto check = [&](const char* name, void (*kernel)(const u32*, u32*)) {
    Buffer<u32> out(expected.size());
    kernel<<<BLOCKS, THREADS>>>(in.ptr, out.ptr);
    printf("%s: %s\n", name, out.read() == expected ? "right" : "wrong");
  };
  check("barrier", withBarrier);
  check("group", withGroup);
  check("thread pipeline", withThreadPipeline);
  check("block pipeline", withBlockPipeline);
  check("roles", withRoles);
}
