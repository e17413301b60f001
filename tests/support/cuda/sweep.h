// Prints a row of answers, a letter for each, for calls that are tried with many arguments.
#pragma once

#include <cuda.h>

#include <string>

#include "tests/support/cuda/show.h"

/// Prints a call of either API with its code.
#define CODE(...) std::printf("%d %s\n", codeOf(__VA_ARGS__), #__VA_ARGS__)

inline int codeOf(CUresult result) { return result; }

inline int codeOf(cudaError_t status) {
  cudaGetLastError();
  return status;
}

/// A dot is success, V an invalid value, P an invalid pitch, D an invalid direction, H an invalid
/// handle, and S an invalid symbol. Any other code is given as a number.
class Row {
 public:
  template <class... Values>
  explicit Row(const char* format, Values... values) {
    std::printf(format, values...);
    std::printf(": ");
  }
  ~Row() { std::puts(""); }

  template <class Result>
  bool add(Result result) {
    const int code = codeOf(result);
    switch (code) {
      case cudaSuccess: put('.'); break;
      case cudaErrorInvalidValue: put('V'); break;
      case cudaErrorInvalidPitchValue: put('P'); break;
      case cudaErrorInvalidMemcpyDirection: put('D'); break;
      case cudaErrorInvalidResourceHandle: put('H'); break;
      case cudaErrorInvalidSymbol: put('S'); break;
      default: std::printf("[%d]", code);
    }
    return code == 0;
  }
  void put(char letter) { std::putchar(letter); }
  void gap() { put(' '); }
};

inline CUdeviceptr addressOf(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

inline cudaGraph_t newGraph() {
  cudaGraph_t graph = nullptr;
  MUST(cudaGraphCreate(&graph, 0));
  return graph;
}

inline cudaArray_t newArray(cudaExtent size, int bits = 32) {
  const cudaChannelFormatDesc format{bits, 0, 0, 0, cudaChannelFormatKindUnsigned};
  cudaArray_t array = nullptr;
  MUST(cudaMalloc3DArray(&array, &format, size));
  return array;
}

inline CUcontext currentContext() {
  CUcontext context = nullptr;
  MUST(cudaFree(nullptr));
  cuCtxGetCurrent(&context);
  return context;
}

/// A buffer of each kind of memory.
struct Buffers {
  static constexpr size_t kBytes = 4096;
  static constexpr const char* kNames[] = {"pageable", "pinned", "registered", "managed", "device"};

  Buffers() {
    pageable = static_cast<char*>(std::calloc(kBytes, 1));
    MUST(cudaMallocHost(&pinned, kBytes));
    registered = static_cast<char*>(std::aligned_alloc(kBytes, kBytes));
    MUST(cudaHostRegister(registered, kBytes, 0));
    MUST(cudaMallocManaged(&managed, kBytes));
    MUST(cudaMalloc(&device, kBytes));
  }

  char* const* begin() const { return &pageable; }
  char* const* end() const { return &device + 1; }

  char *pageable, *pinned, *registered, *managed, *device;
};
