// Prints calls with their answers, so that a program's output can be compared with a GPU's.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#define SHOW(...) std::printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define VALUE(...) std::printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))
/// Prints only a failure.
#define MUST(...)                                                             \
  do {                                                                        \
    if (const cudaError_t status = (__VA_ARGS__))                             \
      std::printf("FAILED %s: %s\n", #__VA_ARGS__, cudaGetErrorName(status)); \
  } while (false)

template <class T>
T fetch(const T* address) {
  T value{};
  MUST(cudaDeviceSynchronize());
  MUST(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDefault));
  return value;
}

template <class T = int>
T* zeros(size_t count = 1) {
  T* address = nullptr;
  MUST(cudaMalloc(&address, count * sizeof(T)));
  MUST(cudaMemset(address, 0, count * sizeof(T)));
  MUST(cudaDeviceSynchronize());
  return address;
}

inline cudaStream_t newStream(unsigned flags = 0) {
  cudaStream_t stream = nullptr;
  MUST(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t newEvent(unsigned flags = 0) {
  cudaEvent_t event = nullptr;
  MUST(cudaEventCreateWithFlags(&event, flags));
  return event;
}

struct Section {
  const char* name;
  void (*run)();
};
#define SECTION(name) \
  { #name, name }

/// Runs the section that the first argument names. Without one, it lists them.
inline int runSection(char** arguments, std::initializer_list<Section> sections) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const Section& section : sections) {
    if (arguments[1] == nullptr) {
      std::puts(section.name);
    } else if (std::strcmp(arguments[1], section.name) == 0) {
      section.run();
    }
  }
  return 0;
}
