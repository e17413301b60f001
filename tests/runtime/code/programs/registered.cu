// What the runtime API says of the code that nvcc registers, for whichever targets it is built.
#include <cstdio>

#define SHOW(...) std::printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))

__device__ int bias;

__global__ void which(int* out) {
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
  *out = bias + 901;
#elif defined(__CUDA_ARCH__)
  *out = bias + __CUDA_ARCH__;
#endif
}

int main() {
  int *out = nullptr, value = 0, count = 0;
  SHOW(cudaGetDeviceCount(&count));
  SHOW(cudaMalloc(&out, sizeof value));
  SHOW(cudaMemset(out, 0, sizeof value));
  which<<<1, 1>>>(out);
  SHOW(cudaGetLastError());
  SHOW(cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToSymbol(bias, &value, sizeof value));
  cudaFuncAttributes attributes{};
  SHOW(cudaFuncGetAttributes(&attributes, which));
  std::printf("ran %d, PTX %d, binary %d\n", value, attributes.ptxVersion,
              attributes.binaryVersion);
}
