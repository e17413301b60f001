// Warp shuffles, votes and matches with full and partial masks, and the counting block barriers.
// also: -arch=sm_75
#include "tests/support/cuda/seeded_data.h"

constexpr u32 FULL = 0xffffffffu;
constexpr int N = 3 * 128, ROWS = 13;

__global__ void collectives(const u32* in, u32* out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, lane = t % 32;
  u32 v = in[t];
  auto put = [&](int row, u32 x) { out[row * N + t] = x; };

  u32 scan = v & 0xffff;
  for (int d = 1; d < 32; d *= 2) {
    u32 below = __shfl_up_sync(FULL, scan, d);
    if (lane >= d) scan += below;
  }
  put(0, scan);
  put(1, __shfl_sync(FULL, v, v >> 27));
  put(2, __shfl_down_sync(FULL, v, 3, 8));
  u64 wide = u64(v) * v;
  for (int d = 8; d > 0; d /= 2) wide += __shfl_xor_sync(FULL, wide, d, 16);
  put(3, u32(wide >> 20));

  u32 odd = __ballot_sync(FULL, v & 1);
  put(4, odd);
  put(5, (__any_sync(FULL, v % 40 == 0) ? 1 : 0) | (__all_sync(FULL, v % 40 != 1) ? 2 : 0));
  if (v & 1)
    put(6, __shfl_sync(odd, v, __ffs(odd) - 1));
  else
    put(6, __ballot_sync(~odd, v & 2));

  put(7, __match_any_sync(FULL, v % 5));
  put(8, __match_any_sync(FULL, u64(v % 3) << 40));
  int same;
  u32 mask = __match_all_sync(FULL, t / 48, &same);
  put(9, mask ^ (same ? 0x10 : 0x20));

  put(10, __syncthreads_count(v % 3 == 0));
  put(11, __syncthreads_and(t != 200) != 0);
  put(12, __syncthreads_or(t == 300) != 0);
}

int main() {
  const char* names[ROWS] = {
      "scan",     "indexed",  "down width 8", "xor 64-bit", "ballot", "any/all", "split masks",
      "match 32", "match 64", "match all",    "count",      "and",    "or"};
  Buffer<u32> in(randomBits<u32>(N, 6)), out(ROWS * N);
  collectives<<<3, 128>>>(in.ptr, out.ptr);
  auto v = out.read();
  for (int r = 0; r < ROWS; r++) {
    printHash(names[r], std::vector<u32>(v.begin() + r * N, v.begin() + (r + 1) * N));
    printf("  samples: %08x %08x\n", v[r * N + 31], v[r * N + 290]);
  }
}
