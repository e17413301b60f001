// Blackwell's packed and mixed floats, extrema, 256-bit accesses and releases to global memory,
// against the manual's formulas on the host. It prints each form that is wrong, then their number.

#include <cuda_fp16.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <string>

#include "tests/support/cuda/seeded_data.h"

constexpr int kThreads = 256;

// A thread's operands, and the memory that it may write.
struct alignas(32) Row {
  float x[8];
  float out[8];
};

int wrong = 0;

u32 bitsOf(float x) {
  u32 bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

float floatOf(u32 bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

// Mostly of like size, so that sums round and cancel. In the last warp, x[0] is always a NaN.
std::vector<Row> operands() {
  const u32 corners[] = {0, 1, 0x7fffff, 0x800000, 0x3f800000, 0x7f7fffff, 0x7f800000, 0x7fc00001};
  Lcg rng(1);
  std::vector<Row> rows(kThreads);
  for (int i = 0; i < kThreads; i++) {
    for (float& x : rows[i].x) {
      const u32 bits = rng.next();
      const bool corner = i >= 64 && rng.range(0, 3) == 0;
      x = floatOf(corner ? corners[bits % 8] | (bits & 0x80000000)
                         : (bits & 0x81ffffff) + 0x3e000000);
    }
    if (i >= kThreads - 32) rows[i].x[0] = floatOf(0xffc00000 + i);
    std::fill_n(rows[i].out, 8, -1.0f);
  }
  return rows;
}

// `expected` fills in a row's `out`, given its `x` and its warp's rows.
template <class Expected>
void check(const char* text, void (*kernel)(Row*), int rounding, Expected expected) {
  std::vector<Row> rows = operands();
  const Buffer<Row> device(rows);
  kernel<<<1, kThreads>>>(device.ptr);
  const std::vector<Row> found = device.read();
  fesetround(rounding);
  for (int i = 0; i < kThreads; i++) expected(rows[i].x, rows[i].out, &rows[i & ~31]);
  fesetround(FE_TONEAREST);
  for (int i = 0; i < kThreads * 8; i++) {
    const u32 got = bitsOf(found[i / 8].out[i % 8]), wanted = bitsOf(rows[i / 8].out[i % 8]);
    if (got == wanted) continue;
    printf("%s\n  thread %d, word %d: %08x, not %08x\n", text, i / 8, i % 8, got, wanted);
    ++wrong;
    break;
  }
}

// In the text, x0 to x7 are the operands, and a, b and c their first three pairs. h0 to h3 are the
// halves of x0 and x1. o0 and o1, or the pair o, go to `out`, whose address is %0.
#define FORM(name, text, rounding, ...)                                                      \
  __global__ void name(Row* rows) {                                                          \
    asm volatile(                                                                            \
        "{ .reg .f32 x<8>, o<2>, t<2>; .reg .b64 a, b, c, o, t; .reg .b16 h<4>;"             \
        "ld.v4.f32 {x0, x1, x2, x3}, [%1]; ld.v4.f32 {x4, x5, x6, x7}, [%1+16];"             \
        "mov.b64 a, {x0, x1}; mov.b64 b, {x2, x3}; mov.b64 c, {x4, x5};"                     \
        "mov.b32 {h0, h1}, x0; mov.b32 {h2, h3}, x1;" text "}" ::"l"(rows[threadIdx.x].out), \
        "l"(rows[threadIdx.x].x)                                                             \
        : "memory");                                                                         \
  }                                                                                          \
  const bool name##Listed = (forms.push_back([] {                                            \
    check(text, name, rounding,                                                              \
          [](const volatile float* x, float* out, const Row* warp) { __VA_ARGS__; });        \
  }),                                                                                        \
                             true);
#define PAIR(name, text, rounding, low, high) \
  FORM(name, text "; st.b64 [%0], o;", rounding, out[0] = canonical(low); out[1] = canonical(high))
#define SINGLE(name, text, rounding, value) \
  FORM(name, text "; st.f32 [%0], o0;", rounding, out[0] = canonical(value))

std::vector<void (*)()> forms;

float canonical(float x) { return std::isnan(x) ? floatOf(0x7fffffff) : x; }
float flushed(float x) { return std::fabs(x) < 0x1p-126f ? std::copysign(0.0f, x) : x; }
float saturated(float x) { return x > 0 ? std::fmin(x, 1.0f) : 0; }
float f16(float word, int half) { return __half(__half_raw{uint16_t(bitsOf(word) >> 16 * half)}); }
float bf16(float word, int half) { return floatOf(bitsOf(word) >> 16 * half << 16); }

float least(float a, float b) { return a == b ? floatOf(bitsOf(a) | bitsOf(b)) : std::fmin(a, b); }
float greatest(float a, float b) { return -least(-a, -b); }
float greatestOrNan(float a, float b) { return std::isunordered(a, b) ? NAN : greatest(a, b); }
float leastOrNan(float a, float b) { return -greatestOrNan(-a, -b); }

float acrossWarp(const Row* warp, float (*pick)(float, float), bool magnitudes = false) {
  const auto value = [&](int lane) {
    return magnitudes ? std::fabs(warp[lane].x[0]) : warp[lane].x[0];
  };
  float best = value(0);
  for (int lane = 1; lane < 32; lane++) best = pick(best, value(lane));
  return best;
}

// clang-format off
PAIR(sum, "add.f32x2 o, a, b", FE_TONEAREST, x[0] + x[2], x[1] + x[3])
PAIR(difference, "sub.rm.ftz.f32x2 o, a, b", FE_DOWNWARD,
     flushed(flushed(x[0]) - flushed(x[2])), flushed(flushed(x[1]) - flushed(x[3])))
PAIR(product, "mul.rz.f32x2 o, a, b", FE_TOWARDZERO, x[0] * x[2], x[1] * x[3])
PAIR(fused, "fma.rp.f32x2 o, a, b, c", FE_UPWARD, fmaf(x[0], x[2], x[4]), fmaf(x[1], x[3], x[5]))
PAIR(contracted, "mul.f32x2 t, a, b; sub.f32x2 o, c, t", FE_TONEAREST,
     fmaf(-x[0], x[2], x[4]), fmaf(-x[1], x[3], x[5]))
PAIR(selected, "mov.b64 a, {x6, x6}; mov.b64 b, {x3, x2}; fma.rn.f32x2 o, a, b, c", FE_TONEAREST,
     fmaf(x[6], x[3], x[4]), fmaf(x[6], x[2], x[5]))
PAIR(opposed, "neg.f32 t0, x0; mov.b64 a, {x1, t0}; neg.f32 t1, x5; mov.b64 c, {t1, x4};"
     "fma.rn.f32x2 o, a, b, c", FE_TONEAREST, fmaf(x[1], x[2], -x[5]), fmaf(-x[0], x[3], x[4]))
PAIR(constants, "mov.b64 a, {0f40400000, 0f40400000}; mov.b64 t, {0f3f800000, 0f40a00000};"
     "fma.rn.f32x2 o, b, a, t", FE_TONEAREST, fmaf(x[2], 3, 1), fmaf(x[3], 3, 5))

SINGLE(mixedSum, "add.f32.f16 o0, h1, x2", FE_TONEAREST, f16(x[0], 1) + x[2])
SINGLE(mixedDifference, "sub.rz.sat.f32.bf16 o0, h3, x2", FE_TOWARDZERO, saturated(bf16(x[1], 1) - x[2]))
SINGLE(mixedHalves, "neg.f16 h0, h0; fma.rm.f32.f16 o0, h0, h1, x2", FE_DOWNWARD,
       fmaf(-f16(x[0], 0), f16(x[0], 1), x[2]))
SINGLE(mixedBrains, "fma.rn.f32.bf16 o0, h1, h2, x2", FE_TONEAREST, fmaf(bf16(x[0], 1), bf16(x[1], 0), x[2]))

SINGLE(leastOfThree, "min.f32 o0, x0, x1, x2", FE_TONEAREST, least(least(x[0], x[1]), x[2]))
SINGLE(greatestOfThree, "max.ftz.NaN.abs.f32 o0, x0, x1, x2", FE_TONEAREST,
       flushed(greatestOrNan(greatestOrNan(fabsf(x[0]), fabsf(x[1])), fabsf(x[2]))))
#ifdef WITH_REDUX
SINGLE(warpLeast, "redux.sync.min.f32 o0, x0, -1", FE_TONEAREST, acrossWarp(warp, least))
SINGLE(warpGreatest, "redux.sync.max.f32 o0, x0, -1", FE_TONEAREST, acrossWarp(warp, greatest))
SINGLE(warpSmallest, "redux.sync.min.abs.NaN.f32 o0, x0, -1", FE_TONEAREST, acrossWarp(warp, leastOrNan, true))
SINGLE(warpOrNan, "redux.sync.max.NaN.f32 o0, x0, -1", FE_TONEAREST, acrossWarp(warp, greatestOrNan))
#endif

FORM(wholeVector, "ld.global.v8.f32 {x7, x6, x5, x4, x3, x2, x1, x0}, [%1];"
     "st.global.v8.f32 [%0], {x0, x1, x2, x3, x4, x5, x6, x7};", FE_TONEAREST,
     for (int i = 0; i < 8; i++) out[i] = x[7 - i])
FORM(someWords, "ld.global.v8.f32 {_, x0, _, x1, _, _, _, x2}, [%1];"
     "st.global.v8.f32 [%0], {x2, _, _, _, _, x1, x0, _};", FE_TONEAREST,
     out[0] = x[7], out[5] = x[3], out[6] = x[1])
FORM(somePairs, "ld.relaxed.gpu.global.v4.b64 {_, _, a, b}, [%1];"
     "st.relaxed.gpu.global.v4.b64 [%0], {b, _, _, a};", FE_TONEAREST,
     out[0] = x[6], out[1] = x[7], out[6] = x[4], out[7] = x[5])
FORM(releases, "st.async.release.gpu.global.b64 [%0], a; st.async.mmio.release.sys.b16 [%0+8], h2;"
     "red.async.release.gpu.global.add.s32 [%0+12], 5;", FE_TONEAREST,
     out[0] = x[0], out[1] = x[1], out[2] = floatOf(0xbf800000 | uint16_t(bitsOf(x[1]))),
     out[3] = floatOf(0xbf800005))
// clang-format on

__global__ void misaligned(float* words, bool store) {
  float x = 0;
  if (store) asm volatile("st.global.v8.f32 [%0], {%1, _, _, _, _, _, _, _};" ::"l"(words), "f"(x));
  if (!store)
    asm volatile("ld.global.v8.f32 {_, %0, _, _, _, _, _, _}, [%1];" : "=f"(x) : "l"(words));
  words[1] = x;
}

int main(int argc, char** argv) {
  if (argc > 1) {
    const Buffer<float> words(16);
    misaligned<<<1, 1>>>(words.ptr + 4, argv[1] == std::string("store"));
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    return 0;
  }
  for (const auto form : forms) form();
  printf("%d of %zu are wrong\n", wrong, forms.size());
}
