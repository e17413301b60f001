// A function that runs a kernel, for linking in every way. FUNCTION gives it its name.
#include <cuda_runtime.h>

namespace {

__device__ int total;

__global__ void addIndices() { atomicAdd(&total, threadIdx.x + 1); }

}  // namespace

/// 1 + 2 + ... + count, or minus the CUDA error.
extern "C" int FUNCTION(int count) {
  int sum = 0;
  cudaMemcpyToSymbol(total, &sum, sizeof sum);
  addIndices<<<1, count>>>();
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  const cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? sum : -error;
}
