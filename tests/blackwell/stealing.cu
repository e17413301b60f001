// Clusters take over the work of those that have not started, and clear their counts with st.bulk.
#include <cstdio>

#include "tests/blackwell/barriers.h"

constexpr dim3 kGrid{6, 125, 8};
constexpr int kBlocks = kGrid.x * kGrid.y * kGrid.z;

struct Counts {
  int visits[kBlocks], stolen;
};

__global__ void __cluster_dims__(2) work(Counts* counts) {
  __shared__ alignas(16) unsigned long long response[2];
  __shared__ alignas(8) int ones[36];
  __shared__ Barrier barrier;
  const unsigned rank = blockIdx.x % 2;
  if (threadIdx.x == 0) barrier.start();
  uint3 id = blockIdx;
  for (unsigned parity = 0, more = 1; more != 0; parity ^= 1) {
    for (int i = threadIdx.x; i < 36; i += 32) ones[i] = 1;
    meetCluster();
    if (threadIdx.x == 0) {
      asm volatile("st.bulk.weak.shared::cta [%0], %1, 0;" ::"r"(sharedOf(ones + 2)),
                   "l"(128ULL + 0 * rank)
                   : "memory");
      int left = 0;
      for (const int one : ones) left += one;
      atomicAdd(&counts->visits[(id.z * kGrid.y + id.y) * kGrid.x + id.x], left);
      barrier.expect(sizeof response);
    }
    if (threadIdx.x == 0 && rank == 0) {
      asm volatile(
          "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes"
          ".multicast::cluster::all.b128 [%0], [%1];" ::"r"(sharedOf(response)),
          "r"(sharedOf(&barrier))
          : "memory");
    }
    barrier.await(parity);
    asm("{ .reg .pred p; .reg .b128 r; mov.b128 r, {%4, %5};\n"
        "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, r; selp.b32 %0, 1, 0, p;\n"
        "clusterlaunchcontrol.query_cancel.get_first_ctaid.v4.b32.b128 {%1, %2, _, _}, r;\n"
        "clusterlaunchcontrol.query_cancel.get_first_ctaid::z.b32.b128 %3, r; }"
        : "=r"(more), "=r"(id.x), "=r"(id.y), "=r"(id.z)
        : "l"(response[0]), "l"(response[1]));
    id.x += rank;
    if (threadIdx.x == 0) atomicAdd(&counts->stolen, more);
    meetCluster();
  }
}

int main() {
  Counts* counts;
  cudaMallocManaged(&counts, sizeof *counts);
  cudaMemset(counts, 0, sizeof *counts);
  work<<<kGrid, 32>>>(counts);
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
  int once = 0;
  for (const int visits : counts->visits) once += visits == 4;
  std::printf("%d of %d once, %s stolen\n", once, kBlocks, counts->stolen != 0 ? "some" : "none");
  cudaFree(counts);
}
