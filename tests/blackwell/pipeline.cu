// Two products of tcgen05 from one tile, which is filled again between them. The argument names a
// mistake to make.
#include <cstdio>
#include <string>

#include "tests/blackwell/barriers.h"

// clang-format off
#define MISTAKES(X) \
  X(none) X(early_load) X(early_write) X(no_fence) X(no_barrier) X(unwritten) X(leak) \
  X(bad_column) X(bad_shape) X(bad_type) X(bad_swizzle) X(bad_start) X(bad_count) X(bad_free) \
  X(late_allocation) X(too_much) X(early_free) X(bad_lane) X(odd_free)
// clang-format on
#define ENUMERATOR(name) name,
#define TEXT(name) #name,

enum Mistake { MISTAKES(ENUMERATOR) };

__device__ void allocate(unsigned* slot, unsigned columns) {
  asm volatile(
      "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], %1;" ::"r"(sharedOf(slot)),
      "r"(columns)
      : "memory");
}

__device__ void multiply(unsigned sums, const void* tile, Mistake mistake, bool adds) {
  // F32 from F16, with 128 rows and 8 columns.
  const unsigned shape =
      1 << 4 | (mistake == bad_type ? 5 : 0) << 7 | 1 << 17 | (mistake == bad_shape ? 6 : 8) << 24;
  const unsigned long long matrix = (mistake == bad_start ? 0x3000 : sharedOf(tile) >> 4) |
                                    8 << 16 | 16ULL << 32 | 1ULL << 46 |
                                    (mistake == bad_swizzle ? 3ULL << 61 : 0);
  // clang-format off
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0;"
               "tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %1, %2, p; }"
               ::"r"(sums), "l"(matrix), "r"(shape), "r"(int{adds}) : "memory");  // at: product
  // clang-format on
}

__device__ float load(unsigned address) {
  float sum;
  // clang-format off
  asm volatile("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1];"
               "tcgen05.wait::ld.sync.aligned;" : "=f"(sum) : "r"(address) : "memory");  // at: load
  // clang-format on
  return sum;
}

__global__ void pipeline(float* results, Mistake mistake) {
  __shared__ alignas(128) unsigned tile[1024];
  __shared__ Barrier barrier;
  __shared__ unsigned slot;
  if (threadIdx.x == 0) barrier.start();
  if (threadIdx.x < 32) {
    allocate(&slot, mistake == bad_count ? 48 : mistake == odd_free ? 64 : 32);
    if (mistake == too_much) allocate(&slot, 512);
    asm volatile("tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;");
    if (mistake == late_allocation) allocate(&slot, 32);
  }
  float total = 0;
#pragma unroll 1
  for (unsigned round = 0; round < 2; ++round) {
    for (int i = threadIdx.x; i < 1024; i += 128)
      tile[i] = round == 0 ? 0x3c003c00 : 0x40004000;  // at: write
    if (mistake != no_fence) asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    if (mistake == no_barrier && round == 1) total += load(slot + 1);
    if (threadIdx.x == 0) {
      multiply(slot + (mistake == bad_column ? 28 : 0), tile, mistake,
               round != 0 || mistake == unwritten);
      asm volatile("tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [%0];" ::"l"(&barrier)
                   : "memory");
    }
    if (mistake == early_load || (mistake == early_write && round == 0)) {
      __syncthreads();
    } else if (mistake == early_write) {
      __syncthreads();
      barrier.await(1);
    } else {
      barrier.await(round);
    }
    if (mistake != early_write || round == 1)
      total += load(slot + (mistake == bad_lane ? 128 << 16 : 0));
  }
  results[blockIdx.x * 128 + threadIdx.x] = total;
  if (mistake != early_free) __syncthreads();
  const unsigned freed = slot + (mistake == bad_free ? 32 : mistake == odd_free ? 5 : 0);
  // clang-format off
  if (threadIdx.x / 32 == 3 && mistake != leak)
    asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 32;" ::"r"(freed));  // at: free
  // clang-format on
}

int main(int, char** arguments) {
  const std::string names[] = {MISTAKES(TEXT)};
  int mistake = 0;
  while (names[mistake] != arguments[1]) ++mistake;
  float* results;
  cudaMallocManaged(&results, 8 * 128 * sizeof(float));
  pipeline<<<8, 128>>>(results, Mistake(mistake));
  const cudaError_t error = cudaDeviceSynchronize();
  error == cudaSuccess ? std::printf("%g %g\n", results[0], results[8 * 128 - 1])
                       : std::puts(cudaGetErrorName(error));
  cudaFree(results);
}
