// A warp's load from one address gives all its lanes one value, while other blocks keep changing
// it.
#include <cstdio>
#include <initializer_list>

__device__ int word(unsigned value) { return value; }
__device__ int word(unsigned long long value) { return value; }
__device__ int word(uint2 value) { return value.y; }
__device__ int word(uint4 value) { return value.z; }

/// Each lane has its own copy of the pointer, so no compiler knows that they are equal.
template <class T>
__global__ void compare(T* const* pointers, unsigned lanes, int* disagreements) {
  if ((lanes >> threadIdx.x & 1) == 0) return;
  T* const cell = pointers[threadIdx.x];
  for (unsigned round = 0; round < 2000; ++round) {
    const int seen = word(__ldcv(cell));
    if (__any_sync(lanes, seen != __shfl_sync(lanes, seen, 1))) atomicAdd(disagreements, 1);
    if (threadIdx.x != 1) continue;
    for (unsigned i = 0; i < sizeof(T) / 4; ++i)
      reinterpret_cast<volatile unsigned*>(cell)[i] = round * 64 + blockIdx.x;
  }
}

template <class T>
void check() {
  T** pointers;
  int* disagreements;
  cudaMallocManaged(&pointers, 32 * sizeof *pointers);
  cudaMallocManaged(&disagreements, sizeof *disagreements);
  cudaMalloc(&pointers[0], sizeof(T));
  cudaMemset(pointers[0], 0, sizeof(T));
  for (int lane = 1; lane < 32; ++lane) pointers[lane] = pointers[0];
  *disagreements = 0;
  for (const unsigned lanes : {0xffffffffu, 0x7ffffffeu, 0x01010102u})
    compare<<<32, 32>>>(pointers, lanes, disagreements);
  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%zu bytes: %s, %d\n", sizeof(T), cudaGetErrorName(status), *disagreements);
}

int main() {
  check<unsigned>();
  check<unsigned long long>();
  check<uint2>();
  check<uint4>();
}
