// Runs generated kernels on a GPU, or under Margay:  runner IMAGE [--words] < LAUNCHES
//
// It ends at the first error, since a fault spoils the context.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <string>

#include "launches.h"

namespace {

constexpr size_t kOutputBytes = 1 << 21, kStackBytes = 1 << 13;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "runner: %s\n", cudaGetErrorName(status));
  std::exit(1);
}

u8* allocate(size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return static_cast<u8*>(memory);
}

}  // namespace

int main(int count, char** words) {
  if (count < 2) check(cudaErrorFileNotFound);
  check(cudaDeviceSetLimit(cudaLimitStackSize, kStackBytes));
  cudaLibrary_t library;
  check(cudaLibraryLoadFromFile(&library, words[1], nullptr, nullptr, 0, nullptr, nullptr, 0));
  u8 *in = allocate(kInputBytes), *out = allocate(kOutputBytes);
  check(cudaMemcpy(in, makeInput().data(), kInputBytes, cudaMemcpyHostToDevice));
  in += kInputBytes / 2;
  while (const std::optional<Launch> launch = readLaunch()) {
    cudaKernel_t kernel;
    check(cudaLibraryGetKernel(&kernel, library, ("k" + std::to_string(launch->kernel)).c_str()));
    Parameters parameters = makeParameters(*launch);
    std::vector<u8> result(parameters.regionBytes * kRegions);
    void* arguments[] = {&in, &out, &parameters};
    const dim3 grid(launch->grid[0], launch->grid[1]);
    const dim3 block(launch->block[0], launch->block[1], launch->block[2]);
    check(cudaMemset(out, kUntouched, result.size()));
    check(cudaLaunchKernel(kernel, grid, block, arguments, 0, nullptr));
    check(cudaMemcpy(result.data(), out, result.size(), cudaMemcpyDeviceToHost));
    report(parameters, result, count > 2);
  }
}
