// Makes the mistake that its argument names, and prints what CUDA says then and afterwards.
#include <cstdio>
#include <string>

constexpr int kGuiltyBlock = 1, kGuiltyThread = 5;

__global__ void store(int* target) {
  if (blockIdx.x == kGuiltyBlock && threadIdx.x == kGuiltyThread) *target = 42;
}

__global__ void load(const int* source, int* target) {
  if (blockIdx.x == kGuiltyBlock && threadIdx.x == kGuiltyThread) *target = *source;
}

__global__ void storeShared(int index) {
  __shared__ volatile int words[8];
  if (blockIdx.x == kGuiltyBlock && threadIdx.x == kGuiltyThread) words[index] = 42;
}

__device__ __noinline__ int descend(volatile int* above, int depth) {
  volatile int frame[8] = {above[0]};
  return depth == 0 ? 0 : descend(frame, depth - 1) + frame[0];
}

__global__ void recurse(int* target, int depth) {
  if (blockIdx.x == kGuiltyBlock && threadIdx.x == kGuiltyThread) *target = descend(target, depth);
}

__global__ void multisample() {
  asm volatile("{ .reg .b32 r; tex.2dms.v4.u32.s32 {r, r, r, r}, [%0, {0, 0, 0, 0}]; }" ::"l"(0L));
}

int main(int, char** argv) {
  const std::string mistake = argv[1];
  const dim3 grid(2), block(32);
  static int hostValue = 7;
  int* device = nullptr;
  cudaMalloc(&device, 256);

  if (mistake == "none") store<<<grid, block>>>(device);
  if (mistake == "write-host") store<<<grid, block>>>(&hostValue);
  if (mistake == "read-host") load<<<grid, block>>>(&hostValue, device);
  if (mistake == "null") store<<<grid, block>>>(nullptr);
  if (mistake == "wild") store<<<grid, block>>>(reinterpret_cast<int*>(0xdeadbeefdead0000));
  if (mistake == "far-past-end") store<<<grid, block>>>(device + (1 << 28));
  if (mistake == "wild-shared") storeShared<<<grid, block>>>(1 << 20);
  if (mistake == "misaligned") {
    store<<<grid, block>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(device) + 2));
  }
  if (mistake == "overflow") recurse<<<grid, block>>>(device, 1 << 24);
  if (mistake == "unsupported") multisample<<<1, 128>>>();
  if (mistake == "host-reads-device") return *static_cast<volatile int*>(device);

  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  std::printf("first: %s\n", cudaGetErrorName(error));

  cudaGetLastError();
  store<<<grid, block>>>(device);
  int stored = 0;
  cudaMemcpy(&stored, device, sizeof stored, cudaMemcpyDeviceToHost);
  std::printf("then: %s\n", cudaGetErrorName(cudaGetLastError()));
  std::printf("stored: %d\nhost: %d\n", stored, hostValue);
}
