// Conversions of floats of 8 bits and fewer, against the toolkit's own code for the host.
// Stochastic rounding is compared with its definition. It prints each that differs.
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include <cmath>
#include <cstdio>
#include <cstring>

constexpr unsigned kCount = 1 << 18;

template <class To, class From>
__host__ __device__ To cast(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

__host__ __device__ unsigned mixed(unsigned x) {
  x *= 0x9e3779b1;
  return (x ^ x >> 15) * 0x85ebca6b;
}

/// Every upper half, with a lower half that is zero, one, all ones or arbitrary.
__host__ __device__ float input(unsigned i) {
  const unsigned lows[] = {0, 1, 0xffff, mixed(i) & 0xffff};
  return cast<float>(i << 16 | lows[i >> 16 & 3]);
}

__host__ __device__ unsigned unpackByte(unsigned word, int k) {
#ifdef __CUDA_ARCH__
  unsigned pairs[4];
  asm("{ .reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, %4;\n"
      "cvt.rn.f16x2.e2m1x2 %0, b0; cvt.rn.f16x2.e2m1x2 %1, b1;\n"
      "cvt.rn.f16x2.e2m1x2 %2, b2; cvt.rn.f16x2.e2m1x2 %3, b3; }"
      : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
      : "r"(word));
  return pairs[k];
#else
  return cast<unsigned>(__nv_cvt_fp4x2_to_halfraw2(word >> 8 * k & 0xff, __NV_E2M1));
#endif
}

constexpr int kExact = 17;

__host__ __device__ void convert(unsigned i, unsigned* out) {
  const float2 pair{input(i), input(mixed(i))};
  const auto brains = cast<__nv_bfloat162_raw>(mixed(i) << 16 | i & 0xffff);
  const auto bytes = static_cast<unsigned short>(i);
  *out++ = __nv_cvt_float2_to_fp4x2(pair, __NV_E2M1, cudaRoundNearest);
  *out++ = cast<unsigned>(__nv_cvt_fp4x2_to_halfraw2(bytes & 0xff, __NV_E2M1));
  // Each byte of a word, as machine code chooses it.
  for (int k = 0; k < 4; ++k) *out++ = unpackByte(mixed(i), k);
  for (const auto type : {__NV_E2M3, __NV_E3M2}) {
    *out++ = __nv_cvt_float2_to_fp6x2(pair, type, cudaRoundNearest);
    *out++ = cast<unsigned>(__nv_cvt_fp6x2_to_halfraw2(bytes & 0x3f3f, type));
  }
  for (const auto round : {cudaRoundZero, cudaRoundPosInf}) {
    *out++ = __nv_cvt_float2_to_e8m0x2(pair, __NV_NOSAT, round);
    *out++ = __nv_cvt_float2_to_e8m0x2(pair, __NV_SATFINITE, round);
    *out++ = __nv_cvt_bfloat162raw_to_e8m0x2(brains, __NV_SATFINITE, round);
  }
  *out = cast<unsigned>(__nv_cvt_e8m0x2_to_bf162raw(bytes));
}

struct Format {
  int exponentBits, fractionBits;
  unsigned limit;  // The greatest magnitude that it gives.
  bool relu;
};
constexpr Format kFormats[] = {{5, 10, 0x7c00}, {8, 7, 0x7f7f, true}, {4, 3, 0x7e},
                               {5, 2, 0x7b},    {2, 3, 0x1f, true},   {2, 1, 7}};
constexpr int kAll = kExact + sizeof kFormats / sizeof(Format);

__host__ __device__ float element(unsigned i, int k) { return input(k == 0 ? i : mixed(i + k)); }

__global__ void convertAll(unsigned* results) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, random = mixed(~i);
  unsigned* out = results + i * kAll;
  convert(i, out);
  const float a = element(i, 0), b = element(i, 1), c = element(i, 2), d = element(i, 3);
  unsigned short nibbles;
  asm("cvt.rs.f16x2.f32 %0, %6, %7, %11;\n"
      "cvt.rs.relu.satfinite.bf16x2.f32 %1, %6, %7, %10;\n"
      "cvt.rs.satfinite.e4m3x4.f32 %2, {%6, %7, %8, %9}, %10;\n"
      "cvt.rs.satfinite.e5m2x4.f32 %3, {%6, %7, %8, %9}, %10;\n"
      "cvt.rs.relu.satfinite.e2m3x4.f32 %4, {%6, %7, %8, %9}, %10;\n"
      "cvt.rs.satfinite.e2m1x4.f32 %5, {%6, %7, %8, %9}, %10;"
      : "=r"(out[kExact]), "=r"(out[kExact + 1]), "=r"(out[kExact + 2]), "=r"(out[kExact + 3]),
        "=r"(out[kExact + 4]), "=h"(nibbles)
      : "f"(a), "f"(b), "f"(c), "f"(d), "r"(random), "r"(random & 0x1fff1fff));
  out[kExact + 5] = nibbles;
}

/// `dither` is added in units of the last place.
unsigned rounded(float x, Format format, double dither) {
  const unsigned sign = 1U << (format.exponentBits + format.fractionBits);
  if (std::isnan(x)) return sign - 1;
  if (std::signbit(x) && format.relu) return 0;
  const int least = 2 - (1 << (format.exponentBits - 1));
  const int exponent = std::isinf(x) ? 200 : std::max(std::ilogb(x), least);
  const double units =
      std::floor(std::ldexp(std::fabs(double{x}), format.fractionBits - exponent) + dither);
  const double magnitude =
      std::fmin(((exponent - least) << format.fractionBits) + units, format.limit);
  return static_cast<unsigned>(magnitude) | (std::signbit(x) ? sign : 0);
}

unsigned stochastic(unsigned i, Format format) {
  const unsigned random = mixed(~i);
  const int width = 1 + format.exponentBits + format.fractionBits;
  unsigned packed = 0;
  for (int k = 0; k < (width == 16 ? 2 : 4); ++k) {
    unsigned bits = random >> ((width == 16 ? k : k / 2) == 0 ? 16 : 0) & 0xffff;
    if (format.fractionBits == 10) bits = bits << 3 & 0xffff;
    if (width == 4)
      bits = k < 2 ? (random >> 24 << 8 | (random >> 8 & 0xff))
                   : ((random >> 8 & 0xff00) | (random & 0xff));
    double dither = 0;
    for (int bit = 0; bit < 16; ++bit)
      dither += std::ldexp(bits >> bit & 1, width < 16 && k % 2 == 0 ? -1 - bit : bit - 16);
    packed = packed << (width == 6 ? 8 : width) | rounded(element(i, k), format, dither);
  }
  return packed;
}

int main() {
  unsigned* results;
  cudaMallocManaged(&results, kCount * kAll * sizeof(unsigned));
  convertAll<<<kCount / 256, 256>>>(results);
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
  bool told[kAll] = {};
  for (unsigned i = 0; i < kCount; ++i) {
    unsigned expected[kAll];
    convert(i, expected);
    for (int k = kExact; k < kAll; ++k) expected[k] = stochastic(i, kFormats[k - kExact]);
    for (int k = 0; k < kAll; ++k) {
      if (results[i * kAll + k] == expected[k] || told[k]) continue;
      std::printf("conversion %d of input %#x: %#x, not %#x\n", k, i, results[i * kAll + k],
                  expected[k]);
      told[k] = true;
    }
  }
}
