// Races that a GPU wins, because its warps start an interval together: every warp loads an address
// before any gets as far as overwriting it.
// also: -arch=sm_75
#include <cstdio>

namespace {

constexpr int kThreads = 256, kColumns = 1024;

__device__ int warpSum(int value) {
  for (int distance = 16; distance != 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

/// Every thread reads the total from the place of warp 0's part.
__device__ int sumThroughFirst(int value) {
  __shared__ int parts[kThreads / 32];
  value = warpSum(value);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < kThreads / 32; ++warp) parts[0] += parts[warp];
  }
  __syncthreads();
  return parts[0];
}

/// Every warp adds up all the parts for itself.
__device__ int sumInEachWarp(int value) {
  __shared__ int parts[32];
  const unsigned lane = threadIdx.x & 31;
  value = warpSum(value);
  if (lane == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  return warpSum(lane < kThreads / 32 ? parts[lane] : 0);
}

/// ptxas makes a whole division of a remainder by `warpSize`.
__device__ int sumByWarpSize(int value) {
  __shared__ int parts[32];
  const int lane = threadIdx.x % warpSize;
  value = warpSum(value);
  if (lane == 0) parts[threadIdx.x / warpSize] = value;
  __syncthreads();
  return warpSum(lane < kThreads / 32 ? parts[lane] : 0);
}

/// The usual tree, in memory whose size the launch gives.
__device__ int sumByTree(int value) {
  extern __shared__ int tree[];
  tree[threadIdx.x] = value;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half != 0; half /= 2) {
    if (threadIdx.x < half) tree[threadIdx.x] += tree[threadIdx.x + half];
    __syncthreads();
  }
  return tree[0];
}

/// The shape of a layer norm or a softmax: the second sum needs the first.
template <int (*kSum)(int)>
__global__ void twoSums(const volatile int* ones, int* out) {
  int own = 0;
  for (int i = threadIdx.x; i < kColumns; i += blockDim.x) own += ones[i];
  const int first = kSum(own);
  own = 0;
  for (int i = threadIdx.x; i < kColumns; i += blockDim.x) own += ones[i] + first;
  out[threadIdx.x] = kSum(own);
}

template <int (*kSum)(int)>
__global__ void sumsInLoop(const volatile int* ones, int* out) {
  int total = 1;
#pragma unroll 1
  for (int turn = 0; turn < 3; ++turn) total = kSum(total + ones[total % 32 + threadIdx.x]) % 1000;
  out[threadIdx.x] = total;
}

/// Only some of the warps load, and the others go straight to the barrier.
__global__ void someWarpsLoad(const volatile int* ones, int* out) {
  __shared__ int cell;
  if (threadIdx.x == 0) cell = 5;
  __syncthreads();
  int seen = 5;
  if (threadIdx.x / 32 % 2 == 0) seen = *static_cast<volatile int*>(&cell);
  if (threadIdx.x == 0) cell = ones[seen];
  __syncthreads();
  out[threadIdx.x] = seen * 10 + cell;
}

/// Scales a row by its first element, in place.
__global__ void scaleByFirst(const volatile int* ones, int* out) {
  const int first = out[blockIdx.x];
  out[threadIdx.x] = first + ones[first + threadIdx.x];
}

__global__ void scaleEachRow(const volatile int* ones, int* out) {
  for (int row = 0; row < ones[0] * 2; ++row) {
    const int first = out[row * kThreads];
    out[row * kThreads + threadIdx.x] = first + ones[first + threadIdx.x];
  }
}

/// It is called with one buffer for both.
__global__ void scaleInto(const int* in, int* out, const volatile int* ones) {
  const int first = in[0];
  out[threadIdx.x] = first + ones[first + threadIdx.x];
}

/// The block is 32 by 8, so its warps are its rows.
__global__ void sumsOfRows(const volatile int* ones, int* out) {
  __shared__ int parts[8];
  int total = 0;
  for (int turn = 0; turn < 2; ++turn) {
    const int part = warpSum(total + ones[total % 32 + threadIdx.x]);
    if (threadIdx.x == 0) parts[threadIdx.y] = part;
    __syncthreads();
    total = warpSum(threadIdx.x < 8 ? parts[threadIdx.x] : 0);
  }
  out[threadIdx.y * 32 + threadIdx.x] = total;
}

/// So many turns that an engine's budget of them runs out between the barrier and the loads.
__global__ void manySums(const volatile int* ones, int* out) {
  __shared__ int parts[32];
  int total = 0;
  for (int turn = 0; turn < 3000; ++turn) {
    const int part = warpSum(turn * ones[total % 2 + threadIdx.x]);
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = part;
    __syncthreads();
#pragma unroll 1
    for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) total += parts[warp] % 1000;
  }
  out[threadIdx.x] = total;
}

void report(const char* name, int* out) {
  int results[kThreads], same = 0;
  const cudaError_t error = cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
  for (const int result : results) same += result == results[0];
  std::printf("%s: error %d, %d threads have %d\n", name, error, same, results[0]);
  cudaMemset(out, 0, kColumns * sizeof(int));
}

void run(const char* name, void (*kernel)(const volatile int*, int*), const int* ones, int* out,
         dim3 block = kThreads) {
  kernel<<<1, block, kThreads * sizeof(int)>>>(ones, out);
  report(name, out);
}

}  // namespace

int main() {
  int host[kColumns], *ones = nullptr, *out = nullptr;
  for (int& one : host) one = 1;
  cudaMalloc(&ones, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(ones, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof host);
  run("twice through the first", twoSums<sumThroughFirst>, ones, out);
  run("twice in each warp", twoSums<sumInEachWarp>, ones, out);
  run("twice by warpSize", twoSums<sumByWarpSize>, ones, out);
  run("twice by a tree", twoSums<sumByTree>, ones, out);
  run("in a loop through the first", sumsInLoop<sumThroughFirst>, ones, out);
  run("in a loop in each warp", sumsInLoop<sumInEachWarp>, ones, out);
  run("in a loop by a tree", sumsInLoop<sumByTree>, ones, out);
  run("some warps load", someWarpsLoad, ones, out);
  run("scaled by the first", scaleByFirst, ones, out);
  run("each row scaled", scaleEachRow, ones, out);
  run("sums of rows", sumsOfRows, ones, out, {32, 8});
  run("many sums", manySums, ones, out);
  scaleInto<<<1, kThreads>>>(out, out, ones);
  report("scaled in place", out);
}
