// A recursion and a large frame, each of which fits the stack, and which are never live together.
#include <cstdio>

__device__ __noinline__ int triangle(volatile int* zero, int n) {
  if (n == 0) return 0;
  return (triangle(zero, n - 1) ^ *zero) + n;
}

__device__ __noinline__ int lastOf(int index) {
  volatile int words[220];
  for (int i = 0; i < 220; ++i) words[i] = i;
  return words[index];
}

__global__ void both(int* cell, int depth, int index) {
  *cell = triangle(cell, depth) + lastOf(index);
}

int main() {
  int* cell;
  cudaMallocManaged(&cell, sizeof *cell);
  *cell = 0;
  both<<<1, 1>>>(cell, 30, 219);
  const cudaError_t error = cudaDeviceSynchronize();
  std::printf("%s %d\n", cudaGetErrorName(error), *cell);
}
