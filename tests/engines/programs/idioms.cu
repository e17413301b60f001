// Arithmetic that ptxas spells as long sequences, against the host's. Prints what differs, and a
// digest of the results, which covers the bits of NaNs.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

constexpr int kCount = 4096, kFloatForms = 12, kIntegerForms = 8;

template <class T>
__host__ __device__ void floatForms(T a, T b, T u, T* out) {
  const T forms[kFloatForms] = {a / b, -a / b,  a / -b,   fabs(a) / fabs(b),
                                1 / b, -1 / b,  a / 3,    T(0.1) / b,
                                a / u, sqrt(a), sqrt(-b), sqrt(u) / b};
  for (int form = 0; form < kFloatForms; ++form) out[form * kCount] = forms[form];
}

template <class T>
__global__ void floats(const T* a, const T* b, T u, T* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  floatForms(a[i], b[i], u, out + i);
}

__host__ __device__ void integerForms(int64_t i, int d, uint64_t wide, uint64_t* out) {
  const int n = static_cast<int>(i);
  const uint64_t product = (i + wide) * wide;
  const uint64_t forms[kIntegerForms] = {uint64_t(n / d),
                                         uint64_t(n % d),
                                         unsigned(n) / unsigned(d),
                                         uint64_t(n / d % d),
                                         uint64_t((n - 99) / d),
                                         uint64_t(n / 1000),
                                         product * 0x9e3779b97f4a7c15ULL,
                                         product < wide * 3};
  for (int form = 0; form < kIntegerForms; ++form) out[form * kCount] = forms[form];
}

__global__ void integers(int64_t count, int d, uint64_t wide, uint64_t* out) {
  for (int64_t i = blockIdx.x * int64_t{blockDim.x} + threadIdx.x; i < count;
       i += blockDim.x * gridDim.x)
    integerForms(i, d, wide, out + i);
}

/// Whole numbers add up exactly in any order, and each thread finds a different count.
template <class T>
__global__ void sharedSums(T* out) {
  __shared__ T counts[5], found[5];
  const int bin = threadIdx.x % 5;
  counts[bin] = found[bin] = 0;
  __syncthreads();
  atomicAdd(&found[bin], atomicAdd(&counts[bin], 1));
  __syncthreads();
  out[threadIdx.x] = found[bin];
}

/// Only one lane's swap succeeds in each round, and the lanes give up after so many.
template <int kRounds>
__global__ void givesUp(const int* zeros, int* winners) {
  __shared__ unsigned sums[32];
  sums[threadIdx.x] = 0;
  unsigned* sum = &sums[zeros[threadIdx.x]];
  __syncthreads();
  bool won = false;
#pragma unroll 1
  for (int round = 0; round < kRounds && !won; ++round) {
    const unsigned old = *static_cast<volatile unsigned*>(sum);
    won = atomicCAS(sum, old, __float_as_uint(__uint_as_float(old) + 1)) == old;
  }
  *winners = __syncthreads_count(won);
}

/// ptxas calls its slow routine for such a dividend with no test, and the other way looks like the
/// last of the Newton steps.
__global__ void tinyDividend(const double* in, double scale, double* out) {
  const double b = in[threadIdx.x];
  double result = b + scale * (3 + b * in[32]);
  if (threadIdx.x % 2 != 0) result = 0x1p-1022 / b;
  out[threadIdx.x] = result;
}

template <class T>
T* managed(size_t count) {
  T* data = nullptr;
  cudaMallocManaged(&data, count * sizeof(T));
  return data;
}

uint64_t digest = 0;

template <class T>
void compare(const char* name, const T* actual, const std::vector<T>& expected, bool withHost) {
  for (size_t i = 0; i < expected.size(); ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, &actual[i], sizeof(T));
    digest = digest * 1000003 + bits;
    const bool bothNans = actual[i] != actual[i] && expected[i] != expected[i];
    if (withHost && !bothNans && std::memcmp(&actual[i], &expected[i], sizeof(T)) != 0)
      std::printf("%s: form %zu differs at %zu\n", name, i / kCount, i % kCount);
  }
}

template <class T>
void testFloats(const char* name, bool withHost) {
  using Limits = std::numeric_limits<T>;
  const T edges[] = {0,
                     1,
                     3,
                     Limits::denorm_min(),
                     Limits::min() / 3,
                     Limits::min(),
                     Limits::max(),
                     Limits::max() / 3,
                     Limits::infinity(),
                     Limits::quiet_NaN(),
                     Limits::signaling_NaN()};
  std::mt19937_64 random(1);
  const auto draw = [&] {
    const uint64_t bits = random();
    T value;
    std::memcpy(&value, &bits, sizeof value);
    return bits % 3 == 0 ? value : std::copysign(edges[bits / 3 % std::size(edges)], value);
  };
  T *a = managed<T>(kCount), *b = managed<T>(kCount), *out = managed<T>(kCount * kFloatForms);
  std::vector<T> expected(kCount * kFloatForms);
  for (const T u : edges) {
    for (int i = 0; i < kCount; ++i) {
      a[i] = draw();
      b[i] = draw();
      floatForms(a[i], b[i], u, &expected[i]);
    }
    floats<<<kCount / 128, 128>>>(a, b, u, out);
    cudaDeviceSynchronize();
    compare(name, out, expected, withHost);
  }
  sharedSums<<<1, 100>>>(out);
  cudaDeviceSynchronize();
  compare(name, out, std::vector<T>(100, 19 * 20 / 2), true);
}

/// Each launch is repeated for so long that the JIT will most likely specialise on it.
void testIntegers() {
  uint64_t* out = managed<uint64_t>(kCount * kIntegerForms);
  std::vector<uint64_t> expected(kCount * kIntegerForms);
  for (const int d : {1, 7, 32, 96, 1000, -5}) {
    const uint64_t wide = d * 0x1234567890abcdULL;
    for (int i = 0; i < kCount; ++i) integerForms(i, d, wide, &expected[i]);
    for (int round = 0; round < 300; ++round) {
      integers<<<d == 96 ? 5 : kCount / 128, 128>>>(kCount, d, wide, out);
      if (round % 100 != 99) continue;
      cudaDeviceSynchronize();
      compare("integers", out, expected, true);
    }
  }
}

void testLookalikes() {
  int* numbers = managed<int>(34);
  double* values = managed<double>(65);
  std::vector<double> expected;
  for (int i = 0; i < 32; ++i) {
    numbers[2 + i] = 0;
    values[i] = i + 2;
    expected.push_back(i % 2 != 0 ? 0x1p-1022 / (i + 2) : 3 * (i + 2) + 1.5);
  }
  values[32] = 4;
  givesUp<1><<<1, 32>>>(numbers + 2, numbers);
  givesUp<3><<<1, 32>>>(numbers + 2, numbers + 1);
  tinyDividend<<<1, 32>>>(values, 0.5, values + 33);
  cudaDeviceSynchronize();
  compare("winners", numbers, {1, 3}, true);
  compare("tiny dividend", values + 33, expected, true);
}

int main(int argc, char**) {
  const bool flushes = argc > 1;  // The host does not.
  testFloats<float>("float", !flushes);
  testFloats<double>("double", true);
  testIntegers();
  testLookalikes();
  std::printf("%d %016llx\n", cudaGetLastError(), static_cast<unsigned long long>(digest));
}
