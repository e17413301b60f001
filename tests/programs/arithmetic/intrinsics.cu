// Integer intrinsics on random and boundary operands: bit counts, permutes, funnel shifts, dot
// products and SIMD.
// also: -arch=sm_86
#include "tests/support/cuda/seeded_data.h"

constexpr int N = 400, OPS = 22;

__global__ void evaluate(const u32* as, const u32* bs, const u32* cs, u32* out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, row = 0;
  u32 a = as[t], b = bs[t], c = cs[t];
  u64 wide = u64(a) << 32 | b;
  auto put = [&](u32 x) { out[row++ * N + t] = x; };
  put(__popc(a));
  put(__clz(a >> (c & 31)));
  put(__ffs(a << (c & 31)));
  put(__brev(a));
  put(__popcll(wide) | __clzll(wide) << 8 | __ffsll(wide) << 16);
  put(__byte_perm(a, b, c & 0x7777));
  put(__funnelshift_l(a, b, c));
  put(__funnelshift_rc(a, b, c & 63));
  put(__mulhi(a, b));
  put(__umulhi(a, b));
  put(__umul24(a & 0xffffff, b & 0xffffff));
  put(__usad(a, b, c));
  put(__hadd(int(a), int(b)));
  put(__urhadd(a, b));
  put(__dp4a(int(a), int(b), int(c >> 8)));
  put(__dp2a_lo(a, b, c >> 8));
  put(__vadd4(a, b));
  put(__vaddss2(a, b));
  put(__vabsdiffu4(a, b));
  put(__vcmpgts4(a, b));
  put(__vminu2(a, b));
  put(__vsadu4(a, b));
}

int main() {
  const char* names[OPS] = {
      "popc",        "clz",          "ffs",    "brev",   "64-bit counts", "byte_perm",
      "funnel left", "funnel clamp", "mulhi",  "umulhi", "umul24",        "usad",
      "hadd",        "urhadd",       "dp4a",   "dp2a",   "vadd4",         "vaddss2",
      "vabsdiffu4",  "vcmpgts4",     "vminu2", "vsadu4"};
  const u32 edges[6] = {0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0x00ff8001};
  auto a = randomBits<u32>(N, 13), b = randomBits<u32>(N, 14);
  for (int i = 0; i < 36; i++) {
    a[i] = edges[i / 6];
    b[i] = edges[i % 6];
  }
  Buffer<u32> as(a), bs(b), cs(randomBits<u32>(N, 15)), out(OPS * N);
  evaluate<<<4, N / 4>>>(as.ptr, bs.ptr, cs.ptr, out.ptr);
  auto v = out.read();
  for (int r = 0; r < OPS; r++) {
    printf("%08x ", v[r * N + 99]);
    printHash(names[r], std::vector<u32>(v.begin() + r * N, v.begin() + (r + 1) * N));
  }
}
