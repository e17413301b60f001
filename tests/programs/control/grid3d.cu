// 3-D grids with ragged edges and odd block shapes: a seven-point stencil and the built-in index
// registers.
#include "tests/support/cuda/seeded_data.h"

constexpr int NX = 37, NY = 19, NZ = 11;

__device__ int clampedLoad(const int* v, int x, int y, int z) {
  x = min(max(x, 0), NX - 1);
  y = min(max(y, 0), NY - 1);
  z = min(max(z, 0), NZ - 1);
  return v[(z * NY + y) * NX + x];
}

__global__ void stencil(const int* in, int* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= NX || y >= NY || z >= NZ) return;
  int sum = 2 * clampedLoad(in, x, y, z);
  for (int d = -1; d <= 1; d += 2)
    sum +=
        clampedLoad(in, x + d, y, z) + clampedLoad(in, x, y + d, z) + clampedLoad(in, x, y, z + d);
  out[(z * NY + y) * NX + x] = sum / 7;
}

__global__ void recordIndices(uint3* out) {
  u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  u32 thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  u32 lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  out[block * blockDim.x * blockDim.y * blockDim.z + thread] = make_uint3(
      threadIdx.x | threadIdx.y << 8 | threadIdx.z << 16,
      blockIdx.x | blockIdx.y << 8 | blockIdx.z << 16, lane | gridDim.z << 8 | warpSize << 16);
}

int main() {
  for (dim3 block : {dim3(5, 3, 3), dim3(33, 1, 2), dim3(1, 7, 13), dim3(10, 10, 10)}) {
    Buffer<int> a(randomRange<int>(NX * NY * NZ, -1000, 1000, block.x)), b(NX * NY * NZ);
    dim3 grid((NX + block.x - 1) / block.x, (NY + block.y - 1) / block.y,
              (NZ + block.z - 1) / block.z);
    stencil<<<grid, block>>>(a.ptr, b.ptr);
    stencil<<<grid, block>>>(b.ptr, a.ptr);
    auto v = a.read();
    printf("block %ux%ux%u corners: %d %d\n", block.x, block.y, block.z, v.front(), v.back());
    printHash("stencil", v);
  }
  Buffer<uint3> ids(3 * 2 * 4 * 7 * 3 * 5);
  recordIndices<<<dim3(3, 2, 4), dim3(7, 3, 5)>>>(ids.ptr);
  auto v = ids.read();
  printHash("indices", v);
  printf("last thread: %x %x %x\n", v.back().x, v.back().y, v.back().z);
}
