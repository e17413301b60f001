// Launches 1,024 threads of a kernel that takes all the registers that -maxrregcount allows.
#include <cstdio>

constexpr int kValues = 100;

__global__ void turn(float* data, int turns) {
  float values[kValues];
#pragma unroll
  for (int i = 0; i < kValues; ++i) values[i] = data[i];
  for (; turns > 0; --turns) {
#pragma unroll
    for (int i = 0; i < kValues; ++i) values[i] *= values[(i + 1) % kValues];
  }
#pragma unroll
  for (int i = 0; i < kValues; ++i) data[kValues + i] = values[i];
}

int main() {
  float* data;
  cudaMalloc(&data, 2 * kValues * sizeof *data);
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, turn);
  turn<<<1, 1024>>>(data, 0);
  const int allotted = (attributes.numRegs + 7) / 8 * 8;
  std::printf("%d registers: %s\n", allotted, cudaGetErrorName(cudaGetLastError()));
}
