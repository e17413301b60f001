// Error checking, seeded input data and hashed output for whole programs.
#pragma once
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

// Accepts any status type whose success value is zero.
#define CHECK(...)                                              \
  do {                                                          \
    int status_ = static_cast<int>(__VA_ARGS__);                \
    if (status_ != 0) {                                         \
      printf("FAILED line %d: status %d\n", __LINE__, status_); \
      exit(1);                                                  \
    }                                                           \
  } while (0)

struct Lcg {
  u32 state;
  explicit Lcg(u32 seed) : state(seed) {}
  u32 next() {
    state = state * 1664525u + 1013904223u;
    return state ^ (state >> 15);
  }
  u64 next64() {
    u64 high = next();
    return high << 32 | next();
  }
  int range(int lo, int hi) { return lo + int(next() % u32(hi - lo + 1)); }
};

template <class T>
std::vector<T> randomBits(size_t n, u32 seed) {
  Lcg rng(seed);
  std::vector<T> v(n);
  for (T& x : v) x = T(rng.next64());
  return v;
}

template <class T>
std::vector<T> randomRange(size_t n, int lo, int hi, u32 seed) {
  Lcg rng(seed);
  std::vector<T> v(n);
  for (T& x : v) x = T(rng.range(lo, hi));
  return v;
}

template <class T>
void printHash(const char* label, const std::vector<T>& v) {
  const unsigned char* bytes = reinterpret_cast<const unsigned char*>(v.data());
  u64 h = 0xcbf29ce484222325ull;
  for (size_t i = 0; i < v.size() * sizeof(T); i++) h = (h ^ bytes[i]) * 0x100000001b3ull;
  printf("%s: n=%zu fnv=%016llx\n", label, v.size(), h);
}

inline void finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

// An owned device array, fully initialised when its constructor returns.
template <class T>
struct Buffer {
  T* ptr = nullptr;
  size_t count;
  explicit Buffer(size_t n) : count(n) {
    CHECK(cudaMalloc(&ptr, n * sizeof(T)));
    CHECK(cudaMemset(ptr, 0, n * sizeof(T)));
    finish();
  }
  explicit Buffer(const std::vector<T>& v) : count(v.size()) {
    CHECK(cudaMalloc(&ptr, count * sizeof(T)));
    CHECK(cudaMemcpy(ptr, v.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    finish();
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(ptr); }
  std::vector<T> read() const {
    finish();
    std::vector<T> v(count);
    CHECK(cudaMemcpy(v.data(), ptr, count * sizeof(T), cudaMemcpyDeviceToHost));
    return v;
  }
};
