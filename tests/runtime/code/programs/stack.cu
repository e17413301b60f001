// Usage: stack KERNEL LIMIT. Finds the least depth that overflows that cudaLimitStackSize.
#include <cstdio>
#include <cstdlib>
#include <string>

__device__ __noinline__ int small(int depth, int seed) {
  if (depth == 0) return seed;
  const int below = small(depth - 1, seed * 3 + 1);
  return (below ^ seed) * 5 + depth;
}

__device__ __noinline__ int large(int depth, int seed) {
  volatile int words[20];
  for (int i = 0; i < 20; ++i) words[i] = seed + i;
  if (depth == 0) return words[seed & 15];
  const int below = large(depth - 1, seed * 3 + 1);
  return below * 5 + words[below & 15];
}

__global__ void smallFrames(int* out, int depth) { *out = small(depth, 1); }
__global__ void largeFrames(int* out, int depth) { *out = large(depth, 1); }

__global__ void besideArray(int* out, int depth) {
  volatile int words[100];
  for (int i = 0; i < 100; ++i) words[i] = i;
  *out = words[large(depth, 1) & 63];
}

__global__ void besideHugeArray(int* out, int depth) {
  volatile int words[500];
  for (int i = 0; i < 500; ++i) words[i] = i;
  *out = words[large(depth, 1) & 63];
}

__global__ void allocates(int* out, int depth) {
  volatile int* words = static_cast<int*>(alloca(depth * 64));
  for (int i = 0; i < depth * 16; ++i) words[i] = i;
  *out = words[depth];
}

int main(int, char** words) {
  const std::string name = words[1];
  const auto kernel = name == "small"   ? smallFrames
                      : name == "large" ? largeFrames
                      : name == "array" ? besideArray
                      : name == "huge"  ? besideHugeArray
                                        : allocates;
  int *out, value = 0;
  cudaDeviceSetLimit(cudaLimitStackSize, std::atoi(words[2]));
  cudaMalloc(&out, sizeof value);
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel);
  int depth = 1;
  cudaError_t error = cudaSuccess;
  size_t limit = 0;
  for (; depth < 2000 && error == cudaSuccess; ++depth) {
    kernel<<<1, 1>>>(out, depth);
    cudaDeviceGetLimit(&limit, cudaLimitStackSize);
    error = cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
  }
  std::printf("%s %s: local %zu, limit %zu, depth %d gives %s\n", words[1], words[2],
              attributes.localSizeBytes, limit, depth - 1, cudaGetErrorName(error));
}
