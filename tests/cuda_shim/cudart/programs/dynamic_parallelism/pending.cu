// How many launches from the device may be unfinished.
// nvcc: -rdc=true
#include "tests/support/cuda/show.h"

struct Tally {
  int ran, refused, code, open;
};

__global__ void count(Tally* tally) { atomicAdd(&tally->ran, 1); }

/// Waits for its parent to have launched all, but not for ever.
__global__ void waitAndCount(Tally* tally) {
  for (int turn = 0; turn < 2'000'000 && atomicAdd(&tally->open, 0) == 0; ++turn) __nanosleep(1000);
  atomicAdd(&tally->ran, 1);
}

__device__ void note(Tally* tally) {
  if (const cudaError_t status = cudaGetLastError()) {
    atomicAdd(&tally->refused, 1);
    tally->code = status;
  }
}

enum Way { kPlain, kFireAndForget, kTail, kBehindOneThatWaits };

__global__ void launch(Tally* tally, int times, Way way) {
  const cudaStream_t stream = way == kTail            ? cudaStreamTailLaunch
                              : way == kFireAndForget ? cudaStreamFireAndForget
                                                      : nullptr;
  for (int i = 0; i < times; ++i) {
    if (way == kBehindOneThatWaits && i == 0) {
      waitAndCount<<<1, 1, 0, stream>>>(tally);
    } else {
      count<<<1, 1, 0, stream>>>(tally);
    }
    note(tally);
  }
  atomicExch(&tally->open, 1);
}

enum Loop { kRetry, kLock, kOpenGate };

/// Each loop could wait for another thread, and none has to.
__global__ void countInLoop(Tally* tally, Loop loop) {
  if (loop == kRetry) {
    for (int seen = tally->ran, wanted = -1; seen != wanted;) {
      wanted = seen;
      seen = atomicCAS(&tally->ran, wanted, wanted + 1);
    }
    return;
  }
  if (loop == kLock) {
    while (atomicCAS(&tally->open, 0, 1) != 0) continue;
  } else {
    while (atomicAdd(&tally->open, 0) != 0) continue;
  }
  atomicAdd(&tally->ran, 1);
  atomicExch(&tally->open, 0);
}

__global__ void launchLoops(Tally* tally, int times, Loop loop) {
  for (int i = 0; i < times; ++i) {
    countInLoop<<<1, 1>>>(tally, loop);
    note(tally);
  }
}

/// Only the first child waits, and it holds up no other.
__global__ void launchBesideOneThatWaits(Tally* tally, int times) {
  waitAndCount<<<1, 1, 0, cudaStreamFireAndForget>>>(tally);
  for (int i = 1; i < times; ++i) {
    count<<<1, 1>>>(tally);
    note(tally);
  }
  atomicExch(&tally->open, 1);
}

__global__ void launchFromEveryEighthBlock(Tally* tally) {
  if (threadIdx.x != 0 || blockIdx.x % 8 != 0) return;
  count<<<1, 1>>>(tally);
  note(tally);
}

__global__ void descend(Tally* tally, int depth, Way way) {
  atomicAdd(&tally->ran, 1);
  if (depth == 0) return;
  descend<<<1, 1, 0, way == kTail ? cudaStreamTailLaunch : nullptr>>>(tally, depth - 1, way);
  note(tally);
}

namespace {

#define TALLY(...)                                                                        \
  do {                                                                                    \
    Tally* tally = zeros<Tally>();                                                        \
    __VA_ARGS__;                                                                          \
    const Tally seen = fetch(tally);                                                      \
    std::printf("%s: %d ran, %d refused with %d\n", #__VA_ARGS__, seen.ran, seen.refused, \
                seen.code);                                                               \
  } while (false)

void defaultLimit() {
  TALLY(launch<<<1, 1>>>(tally, 3000, kPlain));
  TALLY(launch<<<1, 1>>>(tally, 3000, kFireAndForget));
  TALLY(launch<<<1, 1>>>(tally, 3000, kTail));
  TALLY(launch<<<1, 1>>>(tally, 3000, kBehindOneThatWaits));
  TALLY(launch<<<16, 128>>>(tally, 1, kPlain));
  TALLY(launch<<<24, 128>>>(tally, 1, kPlain));
  TALLY(descend<<<1, 1>>>(tally, 3000, kPlain));
  TALLY(descend<<<1, 1>>>(tally, 3000, kTail));
}

void childrenThatKeepUp() {
  TALLY(launchLoops<<<1, 1>>>(tally, 5000, kRetry));
  TALLY(launchLoops<<<1, 1>>>(tally, 3000, kLock));
  TALLY(launchLoops<<<1, 1>>>(tally, 3000, kOpenGate));
  TALLY(launchBesideOneThatWaits<<<1, 1>>>(tally, 3000));
}

/// No child starts while its parent has blocks to start.
void largeParent() { TALLY(launchFromEveryEighthBlock<<<40000, 32>>>(tally)); }

void otherLimits() {
  MUST(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
  TALLY(launch<<<24, 128>>>(tally, 1, kPlain));
  TALLY(launch<<<1, 1>>>(tally, 5000, kTail));
  MUST(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 100));
  TALLY(launch<<<1, 1>>>(tally, 3000, kTail));
}

}  // namespace

int main(int, char** arguments) {
  return runSection(arguments, {SECTION(defaultLimit), SECTION(childrenThatKeepUp),
                                SECTION(largeParent), SECTION(otherLimits)});
}
