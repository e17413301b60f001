// What the driver API's test programs share: a context, a module, and a line for each result.
#pragma once

#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

inline const char* nameOf(CUresult result) {
  const char* name = "unnamed";
  cuGetErrorName(result, &name);
  return name + std::strlen(result == CUDA_SUCCESS ? "CUDA_" : "CUDA_ERROR_");
}

/// Prints a call and its result.
#define SHOW(...) std::printf("%s: %s\n", #__VA_ARGS__, nameOf(CUresult(__VA_ARGS__)))
/// Prints a call only if it fails.
#define MUST(...)                                                    \
  do {                                                               \
    if (const CUresult failure = CUresult(__VA_ARGS__))              \
      std::printf("FAILED %s: %s\n", #__VA_ARGS__, nameOf(failure)); \
  } while (false)
#define VALUE(...) std::printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))

#define PTX_HEADER ".version 7.8\n.target sm_75\n.address_size 64\n"

inline const char* const kModule = PTX_HEADER R"(
.visible .global .u32 counter = 7;
.visible .global .attribute(.managed) .u32 shared_counter = 9;
.visible .const .u32 table[4] = {1, 2, 3, 4};

.visible .entry add(.param .u64 words, .param .u32 amount) {
  .reg .u32 %i, %v;
  .reg .u64 %p;
  ld.param.u64 %p, [words];
  ld.param.u32 %v, [amount];
  mov.u32 %i, %tid.x;
  mad.wide.u32 %p, %i, 4, %p;
  red.add.u32 [%p], %v;
}

.visible .entry count() .maxntid 128, 1, 1 {
  red.global.add.u32 [counter], 1;
}
)";

inline CUcontext start() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  CUcontext context;
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  return context;
}

inline CUcontext newContext(unsigned flags = 0) {
  CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
  MUST(cuCtxCreate(&context, nullptr, flags, 0));
#else
  MUST(cuCtxCreate(&context, flags, 0));
#endif
  return context;
}

inline CUfunction load(const char* name, const void* image = kModule) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  MUST(cuModuleLoadData(&module, image));
  MUST(cuModuleGetFunction(&function, module, name));
  return function;
}

inline CUresult launchAdd(CUfunction add, CUdeviceptr words, unsigned count, unsigned amount,
                          CUstream stream = nullptr) {
  void* arguments[] = {&words, &amount};
  return cuLaunchKernel(add, 1, 1, 1, count, 1, 1, 0, stream, arguments, nullptr);
}

inline CUdeviceptr zeroed(size_t bytes) {
  CUdeviceptr pointer = 0;
  MUST(cuMemAlloc(&pointer, bytes));
  MUST(cuMemsetD8(pointer, 0, bytes));
  MUST(cuCtxSynchronize());
  return pointer;
}

inline void printWords(const char* label, CUdeviceptr pointer, size_t count) {
  unsigned words[64] = {};
  MUST(cuCtxSynchronize());
  MUST(cuMemcpyDtoH(words, pointer, count * sizeof *words));
  std::printf("%s:", label);
  for (size_t i = 0; i < count; ++i) std::printf(" %x", words[i]);
  std::printf("\n");
}
