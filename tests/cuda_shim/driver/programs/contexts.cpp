// Initialisation, devices, contexts, and how the runtime API shares them.
#include <cuda_runtime_api.h>

#include <thread>

#include "tests/support/cuda/driver_calls.h"

static CUcontext current() {
  CUcontext context = nullptr;
  MUST(cuCtxGetCurrent(&context));
  return context;
}

static int primaryIsActive() {
  unsigned flags;
  int active = -1;
  MUST(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return active;
}

static void beforeAnyContext() {
  int number;
  CUcontext context;
  CUdeviceptr pointer;
  CUstream stream;
  CUmodule module;
  const char* text;
  SHOW(cuDriverGetVersion(&number));
  SHOW(cuDeviceGetCount(&number));
  SHOW(cuCtxGetCurrent(&context));
  SHOW(cuMemAlloc(&pointer, 4));
  SHOW(cuGetErrorString(CUresult(9), &text));
  SHOW(cuInit(1));
  SHOW(cuInit(0));
  VALUE(current() == nullptr);
  VALUE(primaryIsActive());
  SHOW(cuDeviceGetCount(nullptr));
  SHOW(cuDeviceGet(&number, 99));
  SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 99));
  SHOW(cuDeviceGetAttribute(&number, CUdevice_attribute(9999), 0));
  char name[4];
  SHOW(cuDeviceGetName(name, sizeof name, 0));
  VALUE(strnlen(name, sizeof name));
  SHOW(cuCtxGetDevice(&number));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxPopCurrent(&context));
  SHOW(cuCtxPushCurrent(nullptr));
  SHOW(cuCtxDestroy(nullptr));
  SHOW(cuCtxSetCurrent(nullptr));
  SHOW(cuMemAlloc(&pointer, 4));
  SHOW(cuMemFree(0));
  SHOW(cuStreamCreate(&stream, 0));
  SHOW(cuStreamSynchronize(nullptr));
  SHOW(cuModuleLoadData(&module, kModule));
  SHOW(cuDevicePrimaryCtxRelease(0));
  VALUE(cudaGetLastError());
}

static void primaryContext() {
  CUcontext primary, again;
  CUdeviceptr pointer;
  unsigned flags;
  int number;
  SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  SHOW(cuDevicePrimaryCtxSetFlags(0, 3));
  MUST(cuDevicePrimaryCtxRetain(&primary, 0));
  VALUE(current() == nullptr);
  VALUE(primaryIsActive());
  MUST(cuCtxSetCurrent(primary));
  MUST(cuCtxGetFlags(&flags));
  VALUE(flags);
  MUST(cuCtxGetApiVersion(primary, &flags));
  VALUE(flags);
  SHOW(cuCtxDestroy(primary));
  pointer = zeroed(4);
  MUST(cuDevicePrimaryCtxRelease(0));
  VALUE(primaryIsActive());
  VALUE(current() == primary);
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxGetDevice(&number));
  MUST(cuDevicePrimaryCtxRetain(&again, 0));
  VALUE(again == primary);
  SHOW(cuMemFree(pointer));
  MUST(cuDevicePrimaryCtxReset(0));
  VALUE(primaryIsActive());
  SHOW(cuMemAlloc(&pointer, 4));
  SHOW(cuDevicePrimaryCtxRelease(0));
  MUST(cuCtxSetCurrent(nullptr));
}

static void createdContexts() {
  const CUcontext first = newContext(CU_CTX_SCHED_BLOCKING_SYNC);
  const CUfunction add = load("add");
  const CUdeviceptr kept = zeroed(16);
  CUstream stream;
  CUevent event;
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuEventCreate(&event, 0));
  unsigned flags;
  MUST(cuCtxGetFlags(&flags));
  VALUE(flags);
  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4096));

  const CUcontext second = newContext();
  VALUE(current() == second);
  VALUE(primaryIsActive());
  size_t size;
  MUST(cuCtxGetLimit(&size, CU_LIMIT_STACK_SIZE));
  VALUE(size);
  const CUdeviceptr lost = zeroed(16);
  SHOW(launchAdd(add, kept, 4, 1));
  SHOW(launchAdd(load("add"), kept, 4, 2));
  MUST(cuCtxSynchronize());
  CUcontext owner;
  MUST(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, kept));
  VALUE(owner == first);
  MUST(cuStreamGetCtx(stream, &owner));
  VALUE(owner == first);
  SHOW(cuMemcpyPeer(lost, second, kept, first, 16));
  printWords("copied between contexts", lost, 4);
  MUST(cuCtxDestroy(second));
  VALUE(current() == first);
  SHOW(cuMemFree(lost));
  printWords("kept", kept, 4);

  std::thread([&] {
    VALUE(current() == nullptr);
    SHOW(cuStreamSynchronize(stream));
    SHOW(cuEventRecord(event, stream));
    SHOW(cuEventSynchronize(event));
    SHOW(cuMemsetD8Async(kept, 0, 4, stream));
    SHOW(launchAdd(add, kept, 4, 1, stream));
    SHOW(cuMemsetD8(kept, 0, 4));
    SHOW(cuEventDestroy(event));
    SHOW(cuStreamDestroy(stream));
    SHOW(cuMemFree(kept));
  }).join();

  MUST(cuCtxPushCurrent(first));
  MUST(cuCtxPopCurrent(&owner));
  VALUE(owner == first && current() == first);
  MUST(cuCtxDestroy(first));
  VALUE(current() == nullptr);
}

static void sharedWithTheRuntime() {
  void* pointer;
  CUcontext primary, owner;
  const CUcontext created = newContext();
  MUST(cudaMalloc(&pointer, 16));
  VALUE(current() == created);
  MUST(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, CUdeviceptr(pointer)));
  VALUE(owner == created);
  MUST(cuCtxDestroy(created));
  SHOW(cuMemFree(CUdeviceptr(pointer)));

  MUST(cudaMalloc(&pointer, 16));
  VALUE(primaryIsActive());
  MUST(cuDevicePrimaryCtxRetain(&primary, 0));
  VALUE(current() == primary);
  MUST(cuDevicePrimaryCtxRelease(0));
  VALUE(primaryIsActive());
  cudaStream_t stream;
  CUevent event;
  MUST(cudaStreamCreate(&stream));
  MUST(cuEventCreate(&event, 0));
  MUST(cudaMemsetAsync(pointer, 1, 16, stream));
  MUST(launchAdd(load("add"), CUdeviceptr(pointer), 3, 5, stream));
  MUST(cudaEventRecord(event, stream));
  MUST(cuEventSynchronize(event));
  printWords("mixed", CUdeviceptr(pointer), 4);
  SHOW(cuMemFree(CUdeviceptr(pointer) + 4));
  VALUE(cudaGetLastError());

  MUST(cudaDeviceReset());
  VALUE(primaryIsActive());
  VALUE(current() == primary);
  SHOW(cuCtxSynchronize());
  MUST(cudaFree(nullptr));
  SHOW(cuCtxSynchronize());
  const CUcontext replaced = newContext();
  MUST(cudaSetDevice(0));
  VALUE(current() == primary);
  MUST(cuCtxDestroy(replaced));
}

int main() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  beforeAnyContext();
  primaryContext();
  createdContexts();
  sharedWithTheRuntime();
}
