// Two threads copy to the same pieces of global memory, each with a mask of its own bytes.
#include <cstdio>

#include "barriers.h"

constexpr unsigned kBytes = 32;

__global__ void copy(char* out) {
  __shared__ alignas(16) char letters[2][kBytes];
  char* own = letters[threadIdx.x];
  for (unsigned i = 0; i < kBytes; ++i) own[i] = (threadIdx.x == 0 ? 'a' : 'A') + i % 26;
  const unsigned short mask = threadIdx.x == 0 ? 0x8013 : 0x0f04;
  asm volatile(
      "fence.proxy.async;\n"
      "cp.async.bulk.global.shared::cta.bulk_group.cp_mask [%0], [%1], %2, %3;\n"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(out),
      "r"(sharedOf(own)), "n"(kBytes), "h"(mask)
      : "memory");
}

int main() {
  char *out, text[kBytes + 1] = {};
  cudaMalloc(&out, kBytes);
  cudaMemset(out, '.', kBytes);
  copy<<<1, 2>>>(out);
  cudaMemcpy(text, out, kBytes, cudaMemcpyDeviceToHost);
  cudaFree(out);
  std::puts(text);
}
