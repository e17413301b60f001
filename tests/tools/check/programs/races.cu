// Faults for racecheck.
#include "planted.h"

// ---- Shared memory ----

KERNEL mirror(int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  tile[threadIdx.x] = threadIdx.x + 1;  // other: no_barrier
  if (!kBug) __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x ^ 32];  // fault: no_barrier shared-race
}
CASE(no_barrier) { mirror<kBug><<<1, 64>>>(Buffer<>(64)); }

KERNEL tiles(const int* in, int* out, int count) {
  __shared__ int tile[64];
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    tile[threadIdx.x] = in[i * 64 + threadIdx.x] + i;  // fault: tile_reused shared-race
    __syncthreads();
    sum += tile[63 - threadIdx.x];  // other: tile_reused
    if (!kBug) __syncthreads();
  }
  out[threadIdx.x] = sum;
}
CASE(tile_reused) { tiles<kBug><<<1, 64>>>(Buffer<>(256), Buffer<>(64), 4); }

KERNEL neighbours(int* out) {
  __shared__ int tile[32];
  tile[threadIdx.x] = threadIdx.x;  // other: no_syncwarp
  if (!kBug) __syncwarp();
  out[threadIdx.x] = tile[threadIdx.x ^ 1];  // fault: no_syncwarp shared-race
}
CASE(no_syncwarp) { neighbours<kBug><<<1, 32>>>(Buffer<>(32)); }

KERNEL warpSum(int* out) {
  __shared__ volatile int sums[64];
  const int t = threadIdx.x;
  sums[t] = t, sums[t + 32] = 1;
  __syncwarp();
  for (int step = 16; step > 0; step /= 2) {
    const int sum = sums[t] + sums[t + step];  // other: volatile_warp_sum
    if (!kBug) __syncwarp();
    sums[t] = sum;  // fault: volatile_warp_sum shared-race
    if (!kBug) __syncwarp();
  }
  if (t == 0) *out = sums[0];
}
CASE(volatile_warp_sum) { warpSum<kBug><<<1, 32>>>(Buffer<>(1)); }

KERNEL halves(int* out) {
  __shared__ int tile[32];
  tile[threadIdx.x] = threadIdx.x;  // other: half_warp_sync
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  out[threadIdx.x] = tile[threadIdx.x ^ (kBug ? 16 : 8)];  // fault: half_warp_sync shared-race ptx
}
CASE(half_warp_sync) { halves<kBug><<<1, 32>>>(Buffer<>(32)); }

KERNEL elect(int* out) {
  __shared__ int winner;
  winner = kBug ? threadIdx.x : 7;  // fault: lanes_disagree shared-race
  __syncthreads();
  out[threadIdx.x] = *static_cast<volatile int*>(&winner);
}
CASE(lanes_disagree) { elect<kBug><<<1, 32>>>(Buffer<>(32)); }

KERNEL histogram(int* out) {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;  // other: cleared_late
  if (!kBug) __syncthreads();
  atomicAdd(&bins[threadIdx.x % 4], threadIdx.x);  // fault: cleared_late shared-race
  __syncthreads();
  if (threadIdx.x < 4) out[threadIdx.x] = bins[threadIdx.x];
}
CASE(cleared_late) { histogram<kBug><<<1, 128>>>(Buffer<>(4)); }

__device__ unsigned sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

KERNEL prefetch(const int* in, int* out) {
  __shared__ int tile[2][32];
  for (int side = 0; side < 2; ++side) {
    const unsigned to = sharedAddress(&tile[side][threadIdx.x]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to),
                 "l"(in + threadIdx.x));  // other: copy_not_awaited
    asm volatile("cp.async.commit_group;");
  }
  asm volatile("cp.async.wait_group 1;" ::: "memory");
  __syncthreads();
  out[threadIdx.x] = tile[kBug ? 1 : 0][31 - threadIdx.x];  // fault: copy_not_awaited shared-race
  asm volatile("cp.async.wait_all;" ::: "memory");
}
CASE(copy_not_awaited) { prefetch<kBug><<<1, 32>>>(Buffer<>(32), Buffer<>(32)); }

__device__ void arrive(const void* barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(sharedAddress(barrier)) : "memory");
}
__device__ void awaitPhase(const void* barrier) {
  asm volatile(
      "{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::
          "r"(sharedAddress(barrier))
      : "memory");
}

KERNEL produce(int* out) {
  __shared__ long long barrier;
  __shared__ int tile[32];
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 32;" ::"r"(sharedAddress(&barrier)));
  __syncthreads();
  if (threadIdx.x < 32) {
    if (kBug) arrive(&barrier);
    tile[threadIdx.x] = threadIdx.x;  // other: arrives_early
    if (!kBug) arrive(&barrier);
  } else {
    awaitPhase(&barrier);
    out[threadIdx.x - 32] = tile[63 - threadIdx.x];  // fault: arrives_early shared-race
  }
}
CASE(arrives_early) { produce<kBug><<<1, 64>>>(Buffer<>(32)); }

__device__ void syncCluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

KERNEL __cluster_dims__(2) swap(int* out) {
  __shared__ int own[32];
  own[threadIdx.x] = 0;
  syncCluster();
  own[threadIdx.x] = globalId() + 1;  // other: cluster_neighbour
  kBug ? __syncthreads() : syncCluster();
  const int* theirs = static_cast<int*>(__cluster_map_shared_rank(own, blockIdx.x ^ 1));
  out[globalId()] = theirs[threadIdx.x];  // fault: cluster_neighbour shared-race
  syncCluster();
}
CASE(cluster_neighbour) { swap<kBug><<<2, 32>>>(Buffer<>(64)); }

// ---- Global memory, within a kernel ----

KERNEL tally(int* sum) {
  if (threadIdx.x != 0) return;
  if (kBug) *sum += 1;  // fault: lost_update global-race
  if (!kBug) atomicAdd(sum, 1);
}
CASE(lost_update) { tally<kBug><<<8, 32>>>(Buffer<>(1)); }

KERNEL tallyVolatile(volatile int* sum) {
  if (kBug) *sum = *sum + 1;  // fault: volatile_update global-race
  if (!kBug) atomicAdd(const_cast<int*>(sum), 1);
}
CASE(volatile_update) { tallyVolatile<kBug><<<8, 1>>>(Buffer<>(1)); }

__global__ void smooth(const int* in, int* out, int n) {
  const int i = globalId();
  const int next = in[(i + 32) % n];  // other: in_place
  out[i] = next + i + 1;              // fault: in_place global-race
}
CASE(in_place) {
  Buffer<> in(128), out(128);
  smooth<<<4, 32>>>(in, kBug ? in : out, 128);
}

KERNEL passOn(int* data, int* out) {
  data[threadIdx.x] = threadIdx.x + 1;  // other: between_warps
  if (!kBug) __syncthreads();
  out[threadIdx.x] = data[threadIdx.x ^ 32];  // fault: between_warps global-race
}
CASE(between_warps) { passOn<kBug><<<1, 64>>>(Buffer<>(64), Buffer<>(64)); }

KERNEL setBytes(char* bytes) {
  bytes[kBug ? globalId() / 2 : globalId()] = globalId() + 1;  // fault: shared_byte global-race
}
CASE(shared_byte) { setBytes<kBug><<<6, 1>>>(Buffer<char>(6)); }

enum Fence { kNoFence, kBlockFence, kDeviceFence };

template <Fence kFence>
__device__ void fence() {
  if (kFence == kBlockFence) __threadfence_block();
  if (kFence == kDeviceFence) __threadfence();
}

KERNEL lastBlock(int* parts, unsigned* done, int* out) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = blockIdx.x;  // other: no_fence
    fence<kBug ? kNoFence : kDeviceFence>();
    last = atomicAdd(done, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!last) return;
  out[threadIdx.x] = parts[threadIdx.x];  // fault: no_fence global-race
  if (threadIdx.x == 0) *done = 0;
}
CASE(no_fence) { lastBlock<kBug><<<64, 64>>>(Buffer<>(64), Buffer<unsigned>(1), Buffer<>(64)); }

KERNEL message(int* data, int* flag) {
  if (blockIdx.x == 0) {
    data[0] = 42;  // other: block_fence
    fence<kBug ? kBlockFence : kDeviceFence>();
    atomicExch(flag, 1);
  } else {
    while (atomicAdd(flag, 0) == 0) continue;
    __threadfence();
    data[1] = data[0];  // fault: block_fence global-race
  }
}
CASE(block_fence) { message<kBug><<<2, 1>>>(Buffer<>(2), Buffer<>(1)); }

KERNEL lateWrite(int* data, volatile int* flag) {
  if (blockIdx.x == 0) {
    if (kBug) __threadfence();
    data[0] = 42;  // other: fence_too_early
    if (!kBug) __threadfence();
    *flag = 1;
  } else {
    while (*flag == 0) continue;
    __threadfence();
    data[1] = data[0];  // fault: fence_too_early global-race
  }
}
CASE(fence_too_early) { lateWrite<kBug><<<2, 1>>>(Buffer<>(2), Buffer<>(1)); }

KERNEL publish(int* data, int* flag) {
  if (blockIdx.x == 0) {
    data[0] = 42;  // other: relaxed_flag
    if (kBug) asm volatile("st.relaxed.gpu.u32 [%0], 1;" ::"l"(flag) : "memory");
    if (!kBug) asm volatile("st.release.gpu.u32 [%0], 1;" ::"l"(flag) : "memory");
  } else {
    for (int seen = 0; seen == 0;)
      asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
    data[1] = data[0];  // fault: relaxed_flag global-race
  }
}
CASE(relaxed_flag) { publish<kBug><<<2, 1>>>(Buffer<>(2), Buffer<>(1)); }

KERNEL narrowSum(int* sum) {
  if (kBug) atomicAdd_block(sum, 1);  // fault: block_atomic global-race
  if (!kBug) atomicAdd(sum, 1);
}
CASE(block_atomic) { narrowSum<kBug><<<4, 32>>>(Buffer<>(1)); }

KERNEL deposit(int* lock, int* balance) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *balance += 1;  // fault: unfenced_unlock global-race
  if (!kBug) __threadfence();
  atomicExch(lock, 0);
}
CASE(unfenced_unlock) { deposit<kBug><<<4, 40>>>(Buffer<>(1), Buffer<>(1)); }

// ---- Between streams ----

__global__ void write(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // other: two_streams, other: graph_branches
}
__global__ void read(const int* data, int* out) {
  const int t = threadIdx.x;
  out[t] = data[t];  // fault: two_streams global-race, fault: graph_branches global-race
}

/// The first has long ended when the second starts.
CASE(two_streams) {
  Buffer<> data(32), out(32);
  Stream first, second;
  cudaEvent_t written;
  cudaEventCreate(&written);
  write<<<1, 32, 0, first>>>(data);
  cudaEventRecord(written, first);
  if (!kBug) cudaStreamWaitEvent(second, written);
  for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;) continue;
  read<<<1, 32, 0, second>>>(data, out);
}

CASE(graph_branches) {
  Buffer<> data(32), out(32);
  Stream first, second;
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  if (kBug) cudaEventRecord(fork, first);
  write<<<1, 32, 0, first>>>(data);
  if (!kBug) cudaEventRecord(fork, first);
  cudaStreamWaitEvent(second, fork);
  read<<<1, 32, 0, second>>>(data, out);
  cudaEventRecord(join, second);
  cudaStreamWaitEvent(first, join);
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&exec, graph);
  for (int i = 0; i < 2; ++i) cudaGraphLaunch(exec, first);
}

__global__ void compute(int* data) {
  data[threadIdx.x] = 7;  // other: copied_early
}
CASE(copied_early) {
  Buffer<> data(32);
  Stream work, copies;
  int host[32];
  compute<<<1, 32, 0, work>>>(data);
  if (!kBug) cudaStreamSynchronize(work);
  cudaMemcpyAsync(host, data, 128, cudaMemcpyDefault, copies);  // fault: copied_early global-race
}

// ---- Correct code that looks like those ----

__global__ void findAny(int* found, int* out) {
  __shared__ int size;
  size = blockDim.x;
  out[globalId()] = *static_cast<volatile int*>(&size);
  if (threadIdx.x % 3 == 0) *found = 1;
}
CORRECT(same_value) { findAny<<<20, 512>>>(Buffer<>(1), Buffer<>(20 * 512)); }

__global__ void casLoop(unsigned* product, int* most, float* out) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  unsigned old = *product, assumed;
  do {
    assumed = old;
    old = atomicCAS(product, assumed, assumed * 3 + 1);
  } while (old != assumed);
  if (globalId() > *most) atomicMax(most, globalId());
  atomicAdd(&sum, 1.5f);
  __syncthreads();
  out[globalId()] = sum;
}
CORRECT(first_guess) { casLoop<<<4, 64>>>(Buffer<unsigned>(1), Buffer<>(1), Buffer<float>(256)); }

__global__ void handOverInBlock(int* out) {
  __shared__ volatile int ready;
  __shared__ int data;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    data = 5;
    __threadfence_block();
    ready = 1;
  } else if (threadIdx.x % 32 == 0) {
    while (ready == 0) continue;
    __threadfence_block();
    out[threadIdx.x] = data;
  }
}
CORRECT(shared_flag) { handOverInBlock<<<1, 96>>>(Buffer<>(96)); }

/// Every thread fences, and one signals for them all.
__global__ void gridBarrier(int* data, int* arrived, int* out) {
  for (int round = 1; round <= 3; ++round) {
    data[round * 512 + globalId()] = round;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
      atomicAdd(arrived, 1);
      while (*static_cast<volatile int*>(arrived) < round * gridDim.x) continue;
    }
    __syncthreads();
    out[globalId()] += data[round * 512 + 255 - globalId()];
  }
}
CORRECT(own_grid_barrier) { gridBarrier<<<4, 64>>>(Buffer<>(2048), Buffer<>(1), Buffer<>(256)); }

CORRECT(ordered_by_the_host) {
  Buffer<> data(32), out(32);
  Stream first, second;
  cudaStream_t blocking;
  cudaStreamCreate(&blocking);
  write<<<1, 32, 0, first>>>(data);
  while (cudaStreamQuery(first) != cudaSuccess) continue;
  read<<<1, 32, 0, blocking>>>(data, out);
  write<<<1, 32>>>(data);
  cudaDeviceSynchronize();
  read<<<1, 32, 0, first>>>(data, out);
  read<<<1, 32, 0, second>>>(data, Buffer<>(32));
}
