// The half of a separately compiled program that calls the other.
#include <cstdio>

extern __device__ unsigned bias;
__device__ unsigned scale(unsigned x);

extern "C" __global__ void run(unsigned* out, unsigned x) { *out = scale(x) + bias; }

int main() {
  unsigned* out = nullptr;
  cudaMallocManaged(&out, sizeof *out);
  run<<<1, 1>>>(out, 5);
  cudaDeviceSynchronize();
  std::printf("linked: %x\n", *out);
}
