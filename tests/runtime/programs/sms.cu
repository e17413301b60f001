// Grids that need the whole device at once, and what kernels can learn of its SMs. What each
// section must print follows from the programming guide and the PTX manual.
#include <cooperative_groups.h>

#include <set>

#include "tests/support/cuda/show.h"

static int attribute(cudaDeviceAttr which) {
  int value = 0;
  MUST(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

template <class Kernel>
static int residentBlocks(Kernel kernel, int threads) {
  int each = 0;
  MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0));
  return each * attribute(cudaDevAttrMultiProcessorCount);
}

__device__ unsigned smId() {
  unsigned id;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

__global__ void identify(unsigned* out) {
  asm("mov.u32 %0, %%nsmid;" : "=r"(out[0]));
  asm("mov.u32 %0, %%nwarpid;" : "=r"(out[1]));
  out[2 + blockIdx.x] = smId();
}

static void registers() {
  const int sms = attribute(cudaDevAttrMultiProcessorCount);
  unsigned* out = nullptr;
  MUST(cudaMallocManaged(&out, (2 + sms) * sizeof *out));
  identify<<<sms, 32>>>(out);
  MUST(cudaDeviceSynchronize());
  const std::set<unsigned> seen(out + 2, out + 2 + sms);
  std::printf("%d SMs, nsmid %u, nwarpid %u, %zu ids up to %u\n", sms, out[0], out[1], seen.size(),
              *seen.rbegin());
}

/// Block 0 stays until many others have come and gone.
__global__ void occupy(int* tenants, volatile int* finished, int* most) {
  if (threadIdx.x != 0) return;
  atomicMax(most, atomicAdd(&tenants[smId()], 1) + 1);
  while (blockIdx.x % 132 == 0 && blockIdx.x < 400 && *finished < 900) continue;
  atomicSub(&tenants[smId()], 1);
  atomicAdd(const_cast<int*>(finished), 1);
}

static void occupancy() {
  int* most = zeros();
  const int sms = attribute(cudaDevAttrMultiProcessorCount);
  occupy<<<1000, 1024>>>(zeros(sms), zeros(), most);
  VALUE(fetch(most) <= residentBlocks(occupy, 1024) / sms);
}

__global__ void meet(volatile int* arrived) {
  if (threadIdx.x == 0) atomicAdd(const_cast<int*>(arrived), 1);
  while (__syncthreads_or(*arrived < gridDim.x)) continue;
}

static void barrier() {
  for (const int threads : {1024, 32}) {
    int* arrived = zeros();
    meet<<<residentBlocks(meet, threads), threads>>>(arrived);
    std::printf("%d blocks met\n", fetch(arrived));
  }
}

__global__ void rotate(int* values, int rounds) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  if (threadIdx.x == 0) values[blockIdx.x] = blockIdx.x;
  for (int round = 0; round < rounds; ++round) {
    grid.sync();
    const int next = values[(blockIdx.x + 1) % gridDim.x];
    grid.sync();
    if (threadIdx.x == 0) values[blockIdx.x] = next;
  }
}

static void cooperative() {
  const int blocks = residentBlocks(rotate, 256);
  int* values = zeros(blocks);
  int rounds = 3;
  void* arguments[] = {&values, &rounds};
  MUST(cudaLaunchCooperativeKernel(rotate, blocks, 256, arguments));
  VALUE(fetch(values));
  VALUE(fetch(values + blocks - 1));
  SHOW(cudaLaunchCooperativeKernel(rotate, blocks + 1, 256, arguments));
}

int main(int, char** arguments) {
  return runSection(
      arguments, {SECTION(registers), SECTION(occupancy), SECTION(barrier), SECTION(cooperative)});
}
