// 64- and 128-bit integer arithmetic, and 128x128-bit products built from inline-PTX carry chains.
// also: -arch=sm_75
#include "tests/support/cuda/seeded_data.h"

using u128 = unsigned __int128;
constexpr int N = 192;

// acc[0..4] += a[0..3] * b, where acc[4] is zero on entry.
__device__ void mulAddRow(u32* acc, const u32* a, u32 b) {
  asm("mad.lo.cc.u32  %0, %5, %9, %0;\n"
      "madc.lo.cc.u32 %1, %6, %9, %1;\n"
      "madc.lo.cc.u32 %2, %7, %9, %2;\n"
      "madc.lo.cc.u32 %3, %8, %9, %3;\n"
      "addc.u32       %4, %4, 0;\n"
      "mad.hi.cc.u32  %1, %5, %9, %1;\n"
      "madc.hi.cc.u32 %2, %6, %9, %2;\n"
      "madc.hi.cc.u32 %3, %7, %9, %3;\n"
      "madc.hi.u32    %4, %8, %9, %4;"
      : "+r"(acc[0]), "+r"(acc[1]), "+r"(acc[2]), "+r"(acc[3]), "+r"(acc[4])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b));
}

__global__ void multiply(const u32* in, u32* out) {
  const u32* a = in + 8 * threadIdx.x;
  u32 acc[8] = {};
  for (int i = 0; i < 4; i++) mulAddRow(acc + i, a, a[4 + i]);
  for (int i = 0; i < 8; i++) out[8 * threadIdx.x + i] = acc[i];
}

__global__ void native(const u64* in, u64* out) {
  int t = threadIdx.x;
  u64 a = in[2 * t], b = (in[2 * t + 1] >> (t % 60)) | 2;
  u64* o = out + 8 * t;
  o[0] = a / b + a % b;
  o[1] = u64(i64(a) / i64(b)) ^ u64(i64(a) % i64(b));
  o[2] = __umul64hi(a, b) ^ u64(__mul64hi(i64(a), i64(b)));
  o[3] = u64(i64(a) >> (t % 64)) + (a << (t % 61));
  u64 power = 1;
  for (int bit = 7; bit >= 0; bit--)
    power = u64(u128(power) * power % b * (t >> bit & 1 ? a : 1) % b);
  o[4] = power;
  o[5] = u64(((u128(a) << 64 | b) / (u128(b) * 3)) >> (t % 70));
  asm("add.cc.u64 %0, %2, %3;\naddc.u64 %1, 0, 0;" : "=l"(o[6]), "=l"(o[7]) : "l"(a), "l"(b));
}

int main() {
  auto limbs = randomBits<u32>(8 * N, 8);
  for (int i = 0; i < 8; i++) limbs[i] = ~0u;
  Buffer<u32> factors(limbs), products(8 * N);
  multiply<<<1, N>>>(factors.ptr, products.ptr);
  auto p = products.read();
  printHash("products", p);
  printf("all-ones squared:");
  for (int i = 7; i >= 0; i--) printf(" %08x", p[i]);
  printf("\n");

  Buffer<u64> in(randomBits<u64>(2 * N, 9)), out(8 * N);
  native<<<1, N>>>(in.ptr, out.ptr);
  auto v = out.read();
  printHash("native", v);
  for (int i = 0; i < 8; i++) printf("thread 77 result %d: %016llx\n", i, v[8 * 77 + i]);
}
