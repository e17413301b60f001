// A program for the host's sanitizers, with no race but the one in `race`.
#include <atomic>
#include <thread>
#include <vector>

#include "tests/support/cuda/show.h"

__global__ void count(int* total, int rounds) {
  for (int round = 0; round < rounds; ++round) atomicAdd(total, 1);
}

/// Only the stream orders the host function with the thread.
static int countInStream() {
  const cudaStream_t stream = newStream();
  int *total = nullptr, rounds = 4, calls = 0, result = 0;
  void* arguments[] = {&total, &rounds};
  MUST(cudaMallocAsync(&total, sizeof *total, stream));
  MUST(cudaMemsetAsync(total, 0, sizeof *total, stream));
  for (int launch = 0; launch < 20; ++launch) {
    // Threads that use <<<>>> race in nvcc's own stub.
    MUST(cudaLaunchKernel(count, 64, 256, arguments, 0, stream));
    ++calls;
    MUST(cudaLaunchHostFunc(
        stream, [](void* calls) { ++*static_cast<int*>(calls); }, &calls));
    MUST(cudaStreamSynchronize(stream));
  }
  MUST(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDefault));
  MUST(cudaFree(total));
  MUST(cudaStreamDestroy(stream));
  return result + calls;
}

static void clean() {
  int results[3] = {};
  std::vector<std::thread> threads;
  for (int& result : results) threads.emplace_back([&result] { result = countInStream(); });
  for (std::thread& thread : threads) thread.join();
  std::printf("%d %d %d\n", results[0], results[1], results[2]);
}

static void fault() {
  count<<<64, 256>>>(nullptr, 4);
  SHOW(cudaDeviceSynchronize());
}

/// A relaxed flag orders nothing.
static void race() {
  static volatile int shared = 0;
  static std::atomic<bool> written = false;
  const auto write = [](void*) {
    while (!written.load(std::memory_order_relaxed)) continue;
    shared = 2;
  };
  MUST(cudaLaunchHostFunc(0, write, nullptr));
  shared = 1;
  written.store(true, std::memory_order_relaxed);
  MUST(cudaDeviceSynchronize());
}

int main(int, char** arguments) {
  return runSection(arguments, {SECTION(clean), SECTION(fault), SECTION(race)});
}
