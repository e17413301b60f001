// How much memory a device has, and what happens when it runs out.
#include <cuda.h>
#include <sys/mman.h>

#include <thread>

#include "tests/support/cuda/show.h"

constexpr size_t kMib = 1 << 20;

static size_t freeMib() {
  size_t free = 0, total = 0;
  MUST(cudaMemGetInfo(&free, &total));
  return free / kMib;
}

static void sizes() {
  size_t free = 0, total = 0, fromDriver = 0;
  cudaDeviceProp properties{};
  MUST(cudaMemGetInfo(&free, &total));
  MUST(cudaGetDeviceProperties(&properties, 0));
  cuDeviceTotalMem(&fromDriver, 0);
  std::printf("%zu %zu %zu %zu\n", free, total, properties.totalGlobalMem, fromDriver);
}

/// For a device of 256 MiB.
static void exhaustion() {
  void *most = nullptr, *more = nullptr;
  MUST(cudaMalloc(&most, 200 * kMib));
  VALUE(freeMib());
  SHOW(cudaMalloc(&more, 100 * kMib));
  SHOW(cudaMallocAsync(&more, 100 * kMib, 0));
  SHOW(cudaMallocHost(&more, 300 * kMib));
  SHOW(cudaMallocManaged(&more, 300 * kMib));
  CUcontext second = nullptr;
  CUdeviceptr address = 0;
#if CUDA_VERSION >= 13000
  cuCtxCreate(&second, nullptr, 0, 0);
#else
  cuCtxCreate(&second, 0, 0);
#endif
  VALUE(cuMemAlloc(&address, 100 * kMib));
  cuCtxDestroy(second);
  MUST(cudaFree(most));
  VALUE(freeMib());
}

/// For two devices that are larger than the host. Nothing is touched.
static void sharing() {
  const size_t most = freeMib() / 4 * 3 * kMib;
  void *first = nullptr, *second = nullptr;
  SHOW(cudaMalloc(&first, most));
  MUST(cudaSetDevice(1));
  SHOW(cudaMalloc(&second, most));
  SHOW(cudaMallocHost(&second, most));
  SHOW(cudaMallocManaged(&second, most));
  MUST(cudaFree(first));
  SHOW(cudaMalloc(&second, most));
}

__global__ void put(int* where) { *where = 7; }

/// For a process whose addresses are limited.
static void addresses() {
  const size_t before = freeMib();
  mmap(nullptr, 1024 * kMib, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  VALUE(freeMib() < before - 512);
  int* last = nullptr;
  for (int* next = nullptr; cudaMalloc(&next, 16 * kMib) == cudaSuccess;) last = next;
  SHOW(cudaGetLastError());
  put<<<64, 32>>>(last);
  VALUE(fetch(last));
}

/// Also for one whose addresses are limited.
static void mostAtOnce() {
  void* most = nullptr;
  SHOW(cudaMalloc(&most, freeMib() / 10 * 9 * kMib));
}

__global__ void readPages(const volatile char* bytes) { bytes[size_t{blockIdx.x} * 4096]; }

/// Pages that have only been read are still to be committed.
static void reading() {
  const size_t mib = freeMib() / 4;
  char* bytes = nullptr;
  MUST(cudaMalloc(&bytes, mib * kMib));
  const size_t before = freeMib();
  readPages<<<mib * 256, 1>>>(bytes);
  MUST(cudaDeviceSynchronize());
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  VALUE(freeMib() < before + mib / 2);
}

int main(int, char** arguments) {
  return runSection(arguments, {SECTION(sizes), SECTION(exhaustion), SECTION(sharing),
                                SECTION(addresses), SECTION(mostAtOnce), SECTION(reading)});
}
