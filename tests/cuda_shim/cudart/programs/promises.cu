// Makes the call behind each attribute that promises one, and prints those where the two disagree.
#include "tests/support/cuda/sweep.h"

namespace {

int checked = 0;

/// `mask` picks the attribute's bits.
template <class Call>
void check(const char* name, CUdevice_attribute attribute, int mask, Call call) {
  int value = 0;
  MUST(cudaError_t(cuDeviceGetAttribute(&value, attribute, 0)));
  const int code = codeOf(call());
  if (code != ((value & mask) != 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED))
    std::printf("%s is %d, but its call gives %d\n", name, value, code);
  ++checked;
}
#define PROMISE_IN(mask, name, ...) \
  check(#name, CU_DEVICE_ATTRIBUTE_##name, mask, [&] { return __VA_ARGS__; })
#define PROMISE(name, ...) PROMISE_IN(~0, name, __VA_ARGS__)

CUresult createArray(unsigned flags) {
  const CUDA_ARRAY3D_DESCRIPTOR shape{256, 256, 0, CU_AD_FORMAT_FLOAT, 1, flags};
  CUarray array;
  return cuArray3DCreate(&array, &shape);
}

CUresult createMemory(CUmemLocationType place, int handles = 0, unsigned char compression = 0) {
  const CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED,
                                       CUmemAllocationHandleType(handles),
                                       {place},
                                       nullptr,
                                       {compression}};
  CUmemGenericAllocationHandle handle;
  return cuMemCreate(&handle, 2 << 20, &properties, 0);
}

CUresult createPool(CUmemLocationType place, int handles = 0) {
  const CUmemPoolProps properties{
      CU_MEM_ALLOCATION_TYPE_PINNED, CUmemAllocationHandleType(handles), {place}};
  CUmemoryPool pool;
  return cuMemPoolCreate(&pool, &properties);
}

}  // namespace

int main() {
  constexpr CUmemLocationType kDevice = CU_MEM_LOCATION_TYPE_DEVICE,
                              kHost = CU_MEM_LOCATION_TYPE_HOST,
                              kNode = CU_MEM_LOCATION_TYPE_HOST_NUMA;
  constexpr int kFile = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                kFabric = CU_MEM_HANDLE_TYPE_FABRIC;
  const Buffers buffers;
  const CUdeviceptr word = addressOf(zeros<long>());
  void* managed = buffers.managed;
  size_t size = 8;
  int file;
  CUtensorMap map;
  cudaIpcEventHandle_t event;
  PROMISE(SPARSE_CUDA_ARRAY_SUPPORTED, createArray(CUDA_ARRAY3D_SPARSE));
  PROMISE(DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED, createArray(CUDA_ARRAY3D_DEFERRED_MAPPING));
  PROMISE(TENSOR_MAP_ACCESS_SUPPORTED, cuTensorMapReplaceAddress(&map, buffers.device));
  PROMISE(TIMELINE_SEMAPHORE_INTEROP_SUPPORTED, cuImportExternalSemaphore(nullptr, nullptr));
  PROMISE(GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS,
          cuFlushGPUDirectRDMAWrites(CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX,
                                     CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER));
  PROMISE(DMA_BUF_SUPPORTED,
          cuMemGetHandleForAddressRange(&file, word, 4096, CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0));
  PROMISE(UNIFIED_FUNCTION_POINTERS, cuLibraryGetUnifiedFunction(nullptr, nullptr, "f"));
  PROMISE(COOPERATIVE_MULTI_DEVICE_LAUNCH, cuLaunchCooperativeKernelMultiDevice(nullptr, 0, 0));
  PROMISE(MULTICAST_SUPPORTED, cuMulticastCreate(nullptr, nullptr));
  PROMISE(HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, createMemory(kDevice, kFile));
  PROMISE(HANDLE_TYPE_FABRIC_SUPPORTED, createMemory(kDevice, kFabric));
  PROMISE(GENERIC_COMPRESSION_SUPPORTED, createMemory(kDevice, 0, CU_MEM_ALLOCATION_COMP_GENERIC));
  PROMISE(HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, createMemory(kHost));
  PROMISE(HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, createMemory(kNode));
  PROMISE_IN(kFile, MEMPOOL_SUPPORTED_HANDLE_TYPES, createPool(kDevice, kFile));
  PROMISE_IN(kFabric, MEMPOOL_SUPPORTED_HANDLE_TYPES, createPool(kDevice, kFabric));
  PROMISE(HOST_MEMORY_POOLS_SUPPORTED, createPool(kHost));
  PROMISE(HOST_NUMA_MEMORY_POOLS_SUPPORTED, createPool(kNode));
  PROMISE(CAN_USE_64_BIT_STREAM_MEM_OPS, cuStreamWriteValue64(nullptr, word, 0, 0));
  PROMISE(CAN_USE_STREAM_WAIT_VALUE_NOR,
          cuStreamWaitValue32(nullptr, word, 0, CU_STREAM_WAIT_VALUE_NOR));
  PROMISE(CAN_FLUSH_REMOTE_WRITES,
          cuStreamWaitValue32(nullptr, word, 0, CU_STREAM_WAIT_VALUE_FLUSH));
  PROMISE(READ_ONLY_HOST_REGISTER_SUPPORTED,
          cudaHostRegister(std::aligned_alloc(4096, 4096), 4096, cudaHostRegisterReadOnly));
  PROMISE(CONCURRENT_MANAGED_ACCESS, cudaMemDiscardBatchAsync(&managed, &size, 1, 0, newStream()));
  PROMISE(IPC_EVENT_SUPPORTED,
          cudaIpcGetEventHandle(&event, newEvent(cudaEventInterprocess | cudaEventDisableTiming)));
  std::printf("%d promises checked\n", checked);
}
