// Static and dynamic shared memory, barriers inside loops, and threads that exit before a barrier.
// also: -arch=sm_75 -G
#include "tests/support/cuda/seeded_data.h"

__global__ void bitonicSort(u32* data) {
  extern __shared__ u32 keys[];
  u32 t = threadIdx.x, n = blockDim.x;
  keys[t] = data[blockIdx.x * n + t];
  __syncthreads();
  for (u32 size = 2; size <= n; size *= 2)
    for (u32 stride = size / 2; stride > 0; stride /= 2) {
      u32 other = t ^ stride;
      if (other > t && (keys[t] > keys[other]) == ((t & size) == 0)) {
        u32 tmp = keys[t];
        keys[t] = keys[other];
        keys[other] = tmp;
      }
      __syncthreads();
    }
  data[blockIdx.x * n + t] = keys[t];
}

// Only the first `live` threads take part; the others have exited before the first barrier.
__global__ void scanSurvivors(const short* in, int* out, int live) {
  __shared__ int sums[2][160];
  extern __shared__ short original[];
  int t = threadIdx.x, side = 0;
  if (t >= live) return;
  sums[0][t] = original[t] = in[blockIdx.x * live + t];
  __syncthreads();
  for (int d = 1; d < live; d *= 2, side ^= 1) {
    sums[side ^ 1][t] = sums[side][t] + (t >= d ? sums[side][t - d] : 0);
    __syncthreads();
  }
  out[blockIdx.x * live + t] = sums[side][t] - original[live - 1 - t];
}

__global__ void reverseLarge(u32* data, int n) {
  extern __shared__ u32 keys[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) keys[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = keys[n - 1 - i];
}

int main() {
  Buffer<u32> keys(randomBits<u32>(6 * 512, 1));
  bitonicSort<<<6, 512, 512 * sizeof(u32)>>>(keys.ptr);
  auto sorted = keys.read();
  printHash("bitonic", sorted);
  printf("first tile: %u %u .. %u\n", sorted[0], sorted[1], sorted[511]);

  for (int live : {64, 77, 150}) {
    Buffer<short> in(randomRange<short>(5 * live, -500, 500, live));
    Buffer<int> out(5 * live);
    scanSurvivors<<<5, 200, live * sizeof(short)>>>(in.ptr, out.ptr, live);
    auto v = out.read();
    printf("live %d last: %d\n", live, v.back());
    printHash("scan", v);
  }

  const int words = 15000;
  Buffer<u32> big(randomBits<u32>(words, 2));
  CHECK(cudaFuncSetAttribute(reverseLarge, cudaFuncAttributeMaxDynamicSharedMemorySize, words * 4));
  reverseLarge<<<1, 250, words * 4>>>(big.ptr, words);
  printHash("opt-in shared", big.read());
}
