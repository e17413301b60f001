// A kernel that holds the addresses of variables. Arguments: its block size, the GiB to allocate
// before it is loaded, and the index that it reads.
#include <cstdio>
#include <cstdlib>

#ifndef FACTOR
#define FACTOR 3
#endif

__device__ unsigned table[4] = {1, 2, 3, 4};
__constant__ unsigned bias[2] = {10, 20};
__device__ unsigned total;

__global__ void sum(long long index) {
  unsigned x = table[index] + bias[index % 2] + __float_as_uint(__sinf(threadIdx.x));
#pragma unroll
  for (int i = 0; i < 40; ++i) x = x * FACTOR + (x >> 5) + blockDim.x;
  atomicAdd(&total, x);
}

int main(int, char** argv) {
  void* first;
  cudaMalloc(&first, size_t(atoi(argv[2])) << 30);
  sum<<<2, atoi(argv[1])>>>(atoll(argv[3]));
  unsigned result = 0;
  const cudaError_t status = cudaMemcpyFromSymbol(&result, total, sizeof result);
  printf("%s %u\n", cudaGetErrorName(status), result);
}
