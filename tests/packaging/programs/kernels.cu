// Kernels, sound and not, that the tests of the pytest plugin call through ctypes.
#include <cuda_runtime.h>

__global__ void store(int* values, int index, int value) { values[index] = value; }

__global__ void spin(volatile int* flag) {
  while (*flag == 0) {
  }
}

extern "C" {

int* allocate() {
  int* values = nullptr;
  cudaMalloc(&values, 4 * sizeof(int));
  return values;
}

// It does not wait for the kernel.
int put(int* values, int index, int value) {
  store<<<1, 1>>>(values, index, value);
  return cudaGetLastError();
}

int get(int* values, int index) {
  int value = 0;
  cudaMemcpy(&value, values + index, sizeof value, cudaMemcpyDeviceToHost);
  return cudaGetLastError() == cudaSuccess ? value : -1;
}

int* startSpinning() {
  int* flag = nullptr;
  cudaMallocHost(&flag, sizeof(int));
  *flag = 0;
  spin<<<1, 1>>>(flag);
  return flag;
}
}
