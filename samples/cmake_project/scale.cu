// Doubles as many numbers as its argument says, and fails unless they come out right.
#include <cstdlib>

__global__ void scale(float* values, float factor, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= factor;
}

int main(int argc, char** argv) {
  const int count = argc > 1 ? std::atoi(argv[1]) : 1;
  float* values = nullptr;
  if (cudaMallocManaged(&values, count * sizeof(float)) != cudaSuccess) return 1;
  for (int i = 0; i < count; ++i) values[i] = i + 1;
  scale<<<(count + 255) / 256, 256>>>(values, 2, count);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (int i = 0; i < count; ++i) {
    if (values[i] != 2 * (i + 1)) return 1;
  }
  return cudaFree(values);
}
