// Built with no PTX and through nvlink. Prints what only machine code has to get right.
#include <cstdio>

struct Large {
  int values[3000];
};

__managed__ int total;
__constant__ int weights[2] = {3, 5};

__device__ __noinline__ int weigh(const int* values, int index) {
  return values[index] * weights[index % 2];
}

// The parameters start late in their bank, and the callee reads them through a generic address.
__global__ void pick(const __grid_constant__ Large large, int first) {
  __shared__ volatile int weighed[2];
  weighed[threadIdx.x] = weigh(large.values, first + threadIdx.x);
#if __CUDA_ARCH__ >= 800
  // Cooperative groups keep their own data there, which must not overlap the kernel's.
  unsigned reserved;
  asm("mov.u32 %0, %%reserved_smem_offset_1;" : "=r"(reserved));
  for (int i = 0; i < 64; i++) ((volatile int*)__cvta_shared_to_generic(reserved))[i] = -1;
#endif
  atomicAdd(&total, weighed[threadIdx.x]);
}

int main() {
  cudaFuncAttributes attributes{};
  if (const cudaError_t error = cudaFuncGetAttributes(&attributes, pick)) {
    std::puts(cudaGetErrorName(error));
    return 1;
  }
  static Large large;
  for (int i = 0; i < 3000; i++) large.values[i] = i;
  pick<<<1, 2>>>(large, 2998);
  const char* status = cudaGetErrorName(cudaDeviceSynchronize());
  std::printf("%s %d sm_%d\n", status, total, attributes.binaryVersion);
}
