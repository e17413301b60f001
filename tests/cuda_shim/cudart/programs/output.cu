// When device printf is written with no call that asks for it. The expected output is written from
// docs/call-rules.md, and not recorded.
#include <unistd.h>

#include "tests/support/cuda/show.h"

__global__ void print() { printf("device\n"); }

/// Stands for work that takes Margay far longer than a GPU.
__global__ void work(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

__global__ void printAndSpin(const volatile int* open) {
  printf("device\n");
  while (*open == 0) continue;
}

namespace {

void lockedAcrossSynchronising() {
  print<<<1, 1>>>();
  flockfile(stdout);
  usleep(500'000);
  MUST(cudaDeviceSynchronize());
  std::puts("host");
  funlockfile(stdout);
}

void lockedAcrossHostFunction() {
  flockfile(stdout);
  print<<<1, 1>>>();
  MUST(cudaLaunchHostFunc(
      nullptr, [](void*) {}, nullptr));
  MUST(cudaDeviceSynchronize());
  std::puts("host");
  funlockfile(stdout);
}

void queryingSlowWork() {
  print<<<1, 1>>>();
  work<<<1, 1>>>(1'000'000'000);
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) usleep(1000);
  std::puts("host");
  MUST(cudaDeviceSynchronize());
}

void kernelWaitsForHost() {
  int* open = nullptr;
  MUST(cudaMallocHost(&open, sizeof *open));
  *open = 0;
  printAndSpin<<<1, 1>>>(open);
  usleep(1'500'000);
  std::puts("host");
  *open = 1;
  MUST(cudaDeviceSynchronize());
}

}  // namespace

int main(int, char** arguments) {
  return runSection(arguments,
                    {SECTION(lockedAcrossSynchronising), SECTION(lockedAcrossHostFunction),
                     SECTION(queryingSlowWork), SECTION(kernelWaitsForHost)});
}
