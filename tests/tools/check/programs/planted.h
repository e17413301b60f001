// A program of cases. `PROGRAM NAME` runs a case with its fault, and `PROGRAM NAME fixed` its twin.
//
// A comment `fault: NAME KIND` marks the line at which a case's fault is to be found, and
// `other: NAME` that of the other party. `ptx` after the kind says that machine code cannot show
// it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Case {
  Case(const char* name, void (*faulty)(), void (*fixed)())
      : name(name), faulty(faulty), fixed(fixed), next(first) {
    first = this;
  }

  static inline Case* first = nullptr;
  const char* name;
  void (*faulty)();
  void (*fixed)();
  Case* next;
};

#define CASE(name)                                  \
  template <bool kBug>                              \
  void name();                                      \
  Case name##_case(#name, name<true>, name<false>); \
  template <bool kBug>                              \
  void name()

/// Correct code with no faulty twin.
#define CORRECT(name)                  \
  void name();                         \
  Case name##_case(#name, name, name); \
  void name()

#define KERNEL         \
  template <bool kBug> \
  __global__ void

/// Device memory that is zeroed, unless it is to be left `blank`.
template <class T = int>
struct Buffer {
  explicit Buffer(size_t count, bool blank = false) {
    cudaMalloc(&data, count * sizeof(T));
    if (!blank) cudaMemset(data, 0, count * sizeof(T));
    cudaDeviceSynchronize();
  }
  ~Buffer() { cudaFree(data); }
  operator T*() const { return data; }

  T* data = nullptr;
};

struct Stream {
  Stream() { cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking); }
  ~Stream() { cudaStreamDestroy(stream); }
  operator cudaStream_t() const { return stream; }

  cudaStream_t stream;
};

__device__ inline int globalId() { return blockIdx.x * blockDim.x + threadIdx.x; }

int main(int argc, char** argv) {
  for (const Case* each = Case::first; each != nullptr && argc > 1; each = each->next) {
    if (std::strcmp(each->name, argv[1]) != 0) continue;
    (argc > 2 ? each->fixed : each->faulty)();
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
    return 0;
  }
  return 2;
}
