// What one thread may count on another having seen: a phase of an mbarrier, and the stores before
// an atomic that changes nothing.
// also: -arch=sm_80
#include <cuda/atomic>

#include "tests/support/cuda/seeded_data.h"

__device__ u32 sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void initialise(u32 barrier, u32 count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(count) : "memory");
}

__device__ u64 arrive(u32 barrier) {
  u64 token;
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(token) : "r"(barrier) : "memory");
  return token;
}

__device__ bool waitBriefly(u32 barrier) {
  u32 done = 0;
  for (const long long start = clock64(); !done && clock64() - start < 400000000;) {
    asm volatile(
        "{.reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
        : "=r"(done)
        : "r"(barrier)
        : "memory");
  }
  return done;
}

enum class Reuse { Invalidate, Initialise, NextPhase };

/// The waiters have long been woken when the thread that completed their phase reuses the barrier.
__global__ void reuse(Reuse how, u32 arriver, u32* released, volatile float* sink) {
  __shared__ u64 word;
  const u32 barrier = sharedAddress(&word);
  if (threadIdx.x == 0) initialise(barrier, 1);
  __syncthreads();
  if (threadIdx.x % 32 != 0) return;
  if (threadIdx.x != arriver) {
    atomicAdd(released, waitBriefly(barrier));
    return;
  }
  __nanosleep(100000);
  arrive(barrier);
  float delay = *sink;
#pragma unroll
  for (int i = 0; i < 2000; ++i) delay = delay * 0.999f + 1;
  *sink = delay;
  if (how == Reuse::NextPhase) {
    arrive(barrier);
    return;
  }
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(barrier) : "memory");
  if (how == Reuse::Initialise) initialise(barrier, 1);
}

constexpr int kTurns = 400000;

/// If the first block's turn i finds a flag below j, the second block's turn j must see its data.
__global__ void publish(int* words, int* flagsSeen, int* dataSeen) {
  cuda::atomic_ref<int, cuda::thread_scope_device> data(words[0]), flag(words[128]);
  for (int turn = 1; turn <= kTurns; ++turn) {
    if (blockIdx.x == 0) {
      data.store(turn, cuda::memory_order_relaxed);
      flagsSeen[turn] = flag.fetch_max(0, cuda::memory_order_release);
    } else {
      flag.exchange(turn, cuda::memory_order_acq_rel);
      dataSeen[turn] = data.load(cuda::memory_order_relaxed);
    }
  }
}

int main() {
  for (const Reuse how : {Reuse::Invalidate, Reuse::Initialise, Reuse::NextPhase}) {
    for (const u32 arriver : {0, 32, 64}) {
      const Buffer<u32> released(1);
      const Buffer<float> sink(1);
      reuse<<<1, 96>>>(how, arriver, released.ptr, sink.ptr);
      printf("reuse %d by thread %u: %u released\n", int(how), arriver, released.read()[0]);
    }
  }

  const Buffer<int> words(256), flagsSeen(kTurns + 1), dataSeen(kTurns + 1);
  publish<<<2, 1>>>(words.ptr, flagsSeen.ptr, dataSeen.ptr);
  const std::vector<int> flags = flagsSeen.read(), data = dataSeen.read();
  int forbidden = 0;
  for (int turn = 1; turn <= kTurns; ++turn)
    forbidden += flags[turn] < kTurns && data[flags[turn] + 1] < turn;
  printf("forbidden outcomes: %d\n", forbidden);
}
