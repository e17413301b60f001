// The mbarriers of these programs' kernels.
#pragma once

__device__ inline unsigned sharedOf(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

struct Barrier {
  __device__ void start() {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(sharedOf(this))
                 : "memory");
  }

  __device__ void expect(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(sharedOf(this)),
                 "r"(bytes)
                 : "memory");
  }

  __device__ void await(unsigned parity) {
    asm volatile(
        "{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN; "
        "}" ::"r"(sharedOf(this)),
        "r"(parity)
        : "memory");
  }

  unsigned long long word;
};

__device__ inline void meetCluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}
