// Makes, twice, a runtime call and a driver call that Margay does not implement.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdio>

int main() {
  for (int round = 0; round < 2; ++round) {
    const cudaError_t error = cudaGraphicsUnregisterResource(nullptr);
    std::printf("%d %d\n", error, cudaGetLastError());
    const void* table = &round;
    const CUuuid id{};
    const char* name = nullptr;
    cuGetErrorName(cuGetExportTable(&table, &id), &name);
    std::printf("%s %d %d\n", name, table == nullptr, cuGraphicsUnregisterResource(nullptr));
  }
}
