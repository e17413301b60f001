// Writes and then reads the given number of MiB, of an allocation of 2 GiB.
#include <cstdlib>

__global__ void fill(float* data) { data[size_t{blockIdx.x} * blockDim.x + threadIdx.x] = 1; }

__global__ void findZero(const float* data, int* found) {
  if (data[size_t{blockIdx.x} * blockDim.x + threadIdx.x] == 0) *found = 1;
}

int main(int argc, char** argv) {
  constexpr int kBlock = 256, kBlocksInMebibyte = (1 << 20) / sizeof(float) / kBlock;
  const int blocks = (argc > 1 ? std::atoi(argv[1]) : 1) * kBlocksInMebibyte;
  float* data = nullptr;
  int* found = nullptr;
  if (cudaMalloc(&data, size_t{2} << 30) != cudaSuccess || cudaMalloc(&found, 4) != cudaSuccess)
    return 1;
  fill<<<blocks, kBlock>>>(data);
  findZero<<<blocks, kBlock>>>(data, found);
  return cudaDeviceSynchronize() != cudaSuccess;
}
