// Half and bfloat16: conversions in each rounding mode, scalar and packed arithmetic, and
// comparisons.
// also: -arch=sm_75
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include "tests/support/cuda/seeded_data.h"

constexpr int N = 300;
using u16 = unsigned short;

__global__ void convert(const int* in, u16* halves, u16* brains) {
  int t = threadIdx.x;
  float x = ldexpf(float(in[t]), t % 44 - 40);  // spans half subnormals to overflow
  const __half h[4] = {__float2half_rn(x), __float2half_rz(x), __float2half_ru(x),
                       __float2half_rd(x)};
  const __nv_bfloat16 b[4] = {__float2bfloat16_rn(x), __float2bfloat16_rz(x),
                              __float2bfloat16_ru(x), __float2bfloat16_rd(x)};
  for (int k = 0; k < 4; k++) {
    halves[4 * t + k] = __half_as_ushort(h[k]);
    brains[4 * t + k] = __bfloat16_as_ushort(b[k]);
  }
}

__global__ void halfMath(const int* in, float* out) {
  int t = threadIdx.x;
  __half a = __float2half(in[t] / 4096.f), b = __float2half(in[t + N] / 8192.f);
  __half2 pair = __halves2half2(a, b), swapped = __lowhigh2highlow(pair);
  __half2 fused = __hfma2(pair, swapped, pair);
  const __half r[8] = {__hadd_rn(a, b),
                       __hmul_rn(a, b),
                       __hfma(a, a, __hneg(b)),
                       __hmax(a, b),
                       __low2half(fused),
                       __high2half(fused),
                       __low2half(__hgt2(pair, swapped)),
                       __int2half_rn(__half2int_rd(a))};
  for (int k = 0; k < 8; k++) out[8 * t + k] = __half2float(r[k]);
}

// The operands are small integers, so every result is exact in bfloat16.
__global__ void brainMath(const int* in, float2* out) {
  int t = threadIdx.x;
  __nv_bfloat162 a = __floats2bfloat162_rn(in[t] % 8 + 0.5f, t % 5 + 1),
                 b = __float2bfloat162_rn(t % 7 + 1);
  out[t] = __bfloat1622float2(__hsub2(__hadd2(__hmul2(a, b), a), __habs2(b)));
}

int main() {
  Buffer<int> in(randomRange<int>(2 * N, -200000, 200000, 12));
  Buffer<u16> halves(4 * N), brains(4 * N);
  Buffer<float> results(8 * N);
  Buffer<float2> pairs(N);
  convert<<<1, N>>>(in.ptr, halves.ptr, brains.ptr);
  halfMath<<<1, N>>>(in.ptr, results.ptr);
  brainMath<<<1, N>>>(in.ptr, pairs.ptr);
  auto h = halves.read();
  printHash("to half", h);
  printf("rn/rz/ru/rd: %04x %04x %04x %04x\n", h[100], h[101], h[102], h[103]);
  printHash("to bfloat16", brains.read());
  auto r = results.read();
  printHash("half math", r);
  printf("add=%.6f mul=%.6f fma=%.6f\n", r[0], r[1], r[2]);
  printHash("bfloat16 math", pairs.read());
}
