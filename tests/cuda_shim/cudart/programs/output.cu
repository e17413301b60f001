// When device printf is written with no call that asks for it.
#include <unistd.h>

#include "tests/support/cuda/lines_of.h"
#include "tests/support/cuda/show.h"

__global__ void print() { printf("device\n"); }

__global__ void printLines(int count) {
  for (int i = 0; i < count; ++i) printf("line %d\n", i);
}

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

/// The buffer holds 2,048 calls. How many an H100 writes depends on when its driver next empties
/// the buffer: mostly 2,048, but 52 and 2,100 have been seen.
void oneThreadOverfills() {
  MUST(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 512 << 10));
  const int lines = linesOf([] {
    printLines<<<1, 1>>>(2100);
    MUST(cudaDeviceSynchronize());
  });
  VALUE(lines);
}

}  // namespace

int main(int, char** arguments) {
  return runSection(arguments, {SECTION(lockedAcrossSynchronising),
                                SECTION(lockedAcrossHostFunction), SECTION(queryingSlowWork),
                                SECTION(kernelWaitsForHost), SECTION(oneThreadOverfills)});
}
