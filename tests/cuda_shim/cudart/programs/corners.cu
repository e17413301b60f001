// Prints what the runtime API answers in its corners.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#define SHOW(...) std::printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define VALUE(...) std::printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))

__device__ int table[4];
__managed__ int counter = 7;

__global__ void idle() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void gate(volatile int* open) {
  while (*open == 0) __nanosleep(1000);
}
__global__ void store(int* at) { *at = counter; }

static void memory(char* device, char* pinned, char* managed) {
  char host[64] = {};
  void* p = host;
  SHOW(cudaMalloc(&p, 0));
  VALUE(p == nullptr);
  SHOW(cudaMallocManaged(&p, 0));
  SHOW(cudaMallocManaged(&p, 8, 0));
  SHOW(cudaFree(device + 4));
  SHOW(cudaFree(host));
  SHOW(cudaFreeHost(device));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaHostRegister(pinned, 8, 0));
  SHOW(cudaHostGetDevicePointer(&p, host, 0));
  SHOW(cudaMemcpy(device, pinned, 1001, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, host + 8, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, host + 8, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 8, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(host, device, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, device + 8, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, device + 8, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(pinned, pinned + 8, 8, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy2D(device, 8, host, 16, 12, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(host, 0, 8));
  SHOW(cudaMemset(pinned, 0, 8));
  SHOW(cudaMemset(device, 0, 1001));
  SHOW(cudaMemset2D(device, 8, 0, 12, 2));
  SHOW(cudaMemcpyToSymbol(host, host, 4));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(host, counter, 4));
  SHOW(cudaMemPrefetchAsync(device, 8, {cudaMemLocationTypeDevice, 0}, 0));
  SHOW(cudaMemPrefetchAsync(managed, 8, {cudaMemLocationTypeDevice, 0}, 0));
  for (char* pointer : {host, device, pinned, managed}) {
    cudaPointerAttributes a;
    cudaPointerGetAttributes(&a, pointer);
    std::printf("type %d, device %d, %d, %d\n", a.type, a.device, a.devicePointer == pointer,
                a.hostPointer == pointer);
  }
  unsigned flags = 0;
  cudaHostGetFlags(&flags, pinned);
  VALUE(flags);
}

static void streams(volatile int* open) {
  cudaStream_t stream;
  cudaEvent_t event, untimed;
  float ms;
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(event));
  SHOW(cudaEventElapsedTime(&ms, event, event));
  cudaEventRecord(untimed);
  SHOW(cudaEventElapsedTime(&ms, untimed, untimed));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaEventRecord(nullptr));
  for (cudaStream_t busy : {stream, cudaStream_t{}}) {
    *open = 0;
    gate<<<1, 1, 0, busy>>>(open);
    cudaGetLastError();
    SHOW(cudaStreamQuery(nullptr));
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaGetLastError());
    *open = 1;
    cudaDeviceSynchronize();
  }
}

static void kernels() {
  size_t limit = 0;
  for (cudaLimit which : {cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize}) {
    cudaDeviceGetLimit(&limit, which);
    VALUE(limit);
  }
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  SHOW(cudaLaunchKernel((void*)bounded, 1, 65, nullptr));
  SHOW(cudaLaunchKernel((void*)std::malloc, 1, 1, nullptr));
  SHOW(cudaLaunchKernel((void*)nullptr, 1, 1, nullptr));
  SHOW(cudaLaunchCooperativeKernel((void*)idle, 100000, 1, nullptr));
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000));
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t odd{3, 1, 0, nullptr, &cluster, 1};
  SHOW(cudaLaunchKernelEx(&odd, idle));
  for (size_t shared : {0, 20000, 60000}) {
    int blocks = -1;
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 96, shared));
    VALUE(blocks);
  }
}

static void stickyError(int* host) {
  int value;
  store<<<1, 1>>>(host);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetDevice(&value));
  SHOW(cudaSetDevice(0));
  SHOW(cudaFree(nullptr));
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceReset());
  SHOW(cudaGetLastError());
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  char *device, *pinned, *managed;
  cudaMalloc(&device, 1000);
  cudaMallocHost(&pinned, 4096);
  cudaMallocManaged(&managed, 1000);
  VALUE(counter);
  memory(device, pinned, managed);
  streams(reinterpret_cast<int*>(pinned));
  kernels();
  int onHost = 0;
  stickyError(&onHost);
}
