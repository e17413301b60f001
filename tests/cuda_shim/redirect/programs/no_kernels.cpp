// Uses the runtime without having a kernel, as language bindings do.
#include <cuda_runtime_api.h>

#include <cstdio>

namespace {

/// Mentions an entry point's name as the runtime's own function does, and must not be taken for it.
[[gnu::noinline]] void* allocate() {
  void* memory = nullptr;
  std::printf("%s %d\n", "cudaMalloc", cudaMalloc(&memory, sizeof(int)));
  return memory;
}

}  // namespace

int main() {
  void* memory = allocate();
  int value = 0;
  cudaMemset(memory, 1, sizeof value);
  cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost);
  std::printf("%#x\n", value);
}
