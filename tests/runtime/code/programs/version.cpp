// Prints the runtime's version less that of its headers, and whether it finds its own form of a
// call.
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <cstdio>

int main() {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  std::printf("%d\n", version - CUDART_VERSION);
#if CUDART_VERSION < 13000
  void *found = nullptr, *own = nullptr;
  cudaGetDriverEntryPoint("cuMemcpyBatchAsync", &found, cudaEnableDefault);
  // Were it linked to Margay as its driver, it would take the runtime from there too.
  const auto lookUp =
      reinterpret_cast<decltype(&cuGetProcAddress)>(dlsym(RTLD_DEFAULT, "cuGetProcAddress_v2"));
  lookUp("cuMemcpyBatchAsync", &own, CUDART_VERSION, 0, nullptr);
  if (found != own) std::puts("the form of another version");
#endif
}
