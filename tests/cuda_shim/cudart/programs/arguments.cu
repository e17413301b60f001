// Bad and borderline arguments to calls that are not copies.
#include "tests/support/cuda/sweep.h"

__global__ void nothing() {}

namespace {

/// A letter for each value of one argument, which the call knows as `v`.
#define EACH(values, ...)                             \
  do {                                                \
    Row row("%s", #__VA_ARGS__);                      \
    for (const auto v : values) row.add(__VA_ARGS__); \
  } while (false)

constexpr unsigned kFlags[] = {0, 1, 2, 3, 4, 6, 8, 16, 32, 64, 128, 256, 1U << 31};
constexpr int kOrdinals[] = {-2, -1, 0, 99};
constexpr size_t kSizes[] = {0, 1, size_t{1} << 50, ~size_t{0}};

void flags() {
  void* p;
  cudaStream_t stream = newStream(), made;
  cudaEvent_t event = newEvent(), other;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  CUdeviceptr address;
  int n;
  EACH(kFlags, cudaStreamCreateWithFlags(&made, v));
  EACH(kFlags, cuStreamCreate(&made, v));
  EACH(kFlags, cudaEventCreateWithFlags(&other, v));
  EACH(kFlags, cuEventCreate(&other, v));
  EACH(kFlags, cudaEventRecordWithFlags(event, stream, v));
  EACH(kFlags, cudaStreamWaitEvent(stream, event, v));
  EACH(kFlags, cudaHostAlloc(&p, 8, v));
  EACH(kFlags, cudaHostAlloc(&p, 0, v));
  EACH(kFlags, cuMemHostAlloc(&p, 8, v));
  EACH(kFlags, cudaMallocManaged(&p, 8, v));
  EACH(kFlags, cudaMallocManaged(&p, 0, v));
  EACH(kFlags, cuMemAllocManaged(&address, 8, v));
  EACH(kFlags, cudaGraphCreate(&graph, v));
  EACH(kFlags, cudaGraphInstantiate(&exec, newGraph(), v));
  EACH(kFlags, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&n, nothing, 32, 0, v));
  EACH(kFlags, cudaDeviceSetCacheConfig(cudaFuncCache(v)));
  EACH(kFlags, cudaFuncSetCacheConfig(nothing, cudaFuncCache(v)));
  EACH(kFlags, cudaSetDeviceFlags(v));
  EACH(kFlags, cuCtxSetFlags(v));
  EACH(kFlags, cuDevicePrimaryCtxSetFlags(0, v));
}

void ordinals() {
  const Buffers buffers;
  int n;
  char text[64];
  size_t size;
  cudaDeviceProp properties;
  cudaMemPool_t pool;
  CUcontext context;
  const auto on = [](int ordinal) { return cudaMemLocation{cudaMemLocationTypeDevice, ordinal}; };
  EACH(kOrdinals, cudaSetDevice(v));
  EACH(kOrdinals, cudaInitDevice(v, 0, 0));
  EACH(kOrdinals, cudaGetDeviceProperties(&properties, v));
  EACH(kOrdinals, cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, v));
  EACH(kOrdinals, cudaDeviceGetPCIBusId(text, 64, v));
  EACH(kOrdinals, cudaDeviceCanAccessPeer(&n, 0, v));
  EACH(kOrdinals, cudaDeviceEnablePeerAccess(v, 0));
  EACH(kOrdinals, cudaDeviceDisablePeerAccess(v));
  EACH(kOrdinals, cudaDeviceGetP2PAttribute(&n, cudaDevP2PAttrAccessSupported, 0, v));
  EACH(kOrdinals, cudaDeviceGetDefaultMemPool(&pool, v));
  EACH(kOrdinals, cudaDeviceGetMemPool(&pool, v));
  EACH(kOrdinals, cudaDeviceGraphMemTrim(v));
  EACH(kOrdinals, cudaMemPrefetchAsync(buffers.managed, 8, on(v), 0));
  EACH(kOrdinals, cudaMemAdvise(buffers.managed, 8, cudaMemAdviseSetPreferredLocation, on(v)));
  EACH(kOrdinals, cudaMemAdvise(buffers.managed, 8, cudaMemAdviseSetAccessedBy, on(v)));
  EACH(kOrdinals, cudaMemAdvise(buffers.managed, 8, cudaMemAdviseSetReadMostly, on(v)));
  EACH(kOrdinals, cuDeviceGet(&n, v));
  EACH(kOrdinals, cuDeviceGetName(text, 64, v));
  EACH(kOrdinals, cuDeviceTotalMem(&size, v));
  EACH(kOrdinals, cuDevicePrimaryCtxRetain(&context, v));
}

void sizes() {
  const Buffers buffers;
  void* p;
  size_t pitch;
  CUdeviceptr address;
  cudaPitchedPtr pitched;
  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  const cudaMemLocation device{cudaMemLocationTypeDevice, 0};
  EACH(kSizes, cudaMalloc(&p, v));
  EACH(kSizes, cudaMallocAsync(&p, v, nullptr));
  EACH(kSizes, cudaMallocPitch(&p, &pitch, v, 2));
  EACH(kSizes, cudaMallocPitch(&p, &pitch, 2, v));
  EACH(kSizes, cudaMalloc3D(&pitched, {2, 2, v}));
  EACH(kSizes, cudaMallocArray(&array, &format, v, 2));
  EACH(kSizes, cuMemAlloc(&address, v));
  EACH(kSizes, cuMemAllocAsync(&address, v, nullptr));
  EACH(kSizes, cuMemAllocPitch(&address, &pitch, v, 2, 4));
  EACH(kSizes, cudaMemAdvise(buffers.managed, v, cudaMemAdviseSetReadMostly, device));
  // On a GPU, these two take a size that wraps round the address space, which Margay refuses.
  EACH(kSizes, cudaMemPrefetchAsync(buffers.managed, v / 2 + v % 2, device, 0));
  EACH(kSizes, cudaMemset(buffers.device, 0, v / 2 + v % 2));
  CODE(cuMemAllocHost(&p, 0));
  CODE(cudaHostRegister(buffers.pageable, 0, 0));
}

/// A letter for null, and then for the start and the inside of each kind of memory.
#define POINTERS(...)                                         \
  do {                                                        \
    Row row("%s", #__VA_ARGS__);                              \
    const auto call = [&](char* p) { row.add(__VA_ARGS__); }; \
    call(nullptr);                                            \
    for (char* memory : Buffers()) {                          \
      row.gap();                                              \
      call(memory + 8);                                       \
      call(memory);                                           \
    }                                                         \
  } while (false)

void pointers() {
  void* q;
  unsigned word = 1;
  int n;
  size_t size;
  CUdeviceptr base;
  cudaPointerAttributes attributes;
  cudaIpcMemHandle_t handle;
  const cudaStream_t stream = newStream();
  const cudaMemLocation device{cudaMemLocationTypeDevice, 0};
  POINTERS(cudaFree(p));
  POINTERS(cudaFreeHost(p));
  POINTERS(cudaFreeAsync(p, stream));
  POINTERS(cuMemFree(addressOf(p)));
  POINTERS(cuMemFreeHost(p));
  POINTERS(cudaHostUnregister(p));
  POINTERS(cudaHostRegister(p, 8, 0));
  POINTERS(cudaHostGetDevicePointer(&q, p, 0));
  POINTERS(cudaHostGetFlags(&word, p));
  POINTERS(cudaPointerGetAttributes(&attributes, p));
  POINTERS(cudaIpcGetMemHandle(&handle, p));
  POINTERS(cudaIpcCloseMemHandle(p));
  POINTERS(cudaMemPrefetchAsync(p, 8, device, 0, stream));
  POINTERS(cudaMemAdvise(p, 8, cudaMemAdviseSetReadMostly, device));
  POINTERS(cudaMemRangeGetAttribute(&n, 4, cudaMemRangeAttributeReadMostly, p, 8));
  POINTERS(cudaStreamAttachMemAsync(stream, p, 0, cudaMemAttachGlobal));
  POINTERS(cuMemGetAddressRange(&base, &size, addressOf(p)));
  POINTERS(cuPointerSetAttribute(&n, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (n = 1, addressOf(p))));
}

void nulls() {
  const cudaEvent_t event = newEvent();
  const cudaStream_t stream = newStream();
  float time;
  CODE(cudaMalloc(nullptr, 8));
  CODE(cudaMallocHost(nullptr, 8));
  CODE(cudaMallocAsync(nullptr, 8, stream));
  CODE(cudaGetDevice(nullptr));
  CODE(cudaGetDeviceCount(nullptr));
  CODE(cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
  CODE(cudaMemGetInfo(nullptr, nullptr));
  CODE(cudaStreamCreate(nullptr));
  CODE(cudaStreamDestroy(nullptr));
  CODE(cudaStreamDestroy(cudaStreamLegacy));
  CODE(cudaStreamDestroy(cudaStreamPerThread));
  CODE(cudaStreamGetFlags(stream, nullptr));
  CODE(cudaStreamWaitEvent(stream, nullptr));
  CODE(cudaStreamAddCallback(stream, nullptr, nullptr, 0));
  CODE(cudaEventCreate(nullptr));
  CODE(cudaEventDestroy(nullptr));
  CODE(cudaEventRecord(nullptr));
  CODE(cudaEventQuery(nullptr));
  CODE(cudaEventSynchronize(nullptr));
  CODE(cudaEventElapsedTime(&time, event, nullptr));
  CODE(cudaEventElapsedTime(&time, event, event));
  CODE(cudaEventElapsedTime(nullptr, event, event));
  CODE(cudaFuncGetAttributes(nullptr, nothing));
  CODE(cudaLaunchKernel(static_cast<void*>(nullptr), 1, 1, nullptr));
  CODE(cudaGraphDestroy(nullptr));
  CODE(cudaGraphExecDestroy(nullptr));
  CODE(cudaGraphLaunch(nullptr, stream));
  CODE(cudaMemPoolDestroy(nullptr));
  CODE(cudaDestroyTextureObject(0));
  CODE(cuStreamDestroy(nullptr));
  CODE(cuEventDestroy(nullptr));
  CODE(cuModuleUnload(nullptr));
  CODE(cuArrayDestroy(nullptr));
}

}  // namespace

int main(int, char** arguments) {
  return runSection(arguments, {SECTION(flags), SECTION(ordinals), SECTION(sizes),
                                SECTION(pointers), SECTION(nulls)});
}
