// Global and shared atomics of 16, 32 and 64 bits whose final values do not depend on order.
// also: -arch=sm_75
#include "tests/support/cuda/seeded_data.h"

struct Totals {
  int add, sub, lo, hi;
  u32 bitsAnd, bitsOr, bitsXor, inc, dec, slot, product;
  u64 add64, max64, xor64, evicted;
  i64 min64;
  float addF;
  double addD;
  unsigned short add16;
};

__global__ void accumulate(const u32* in, Totals* t, u32* histogram) {
  __shared__ u32 bins[37];
  __shared__ u64 blockSum;
  if (threadIdx.x < 37) bins[threadIdx.x] = 0;
  if (threadIdx.x == 0) blockSum = 0;
  __syncthreads();
  u32 v = in[blockIdx.x * blockDim.x + threadIdx.x];
  atomicAdd(&bins[v % 37], 1);
  atomicAdd(&blockSum, u64(v) << 8);
  atomicAdd(&t->add, int(v % 1000) - 500);
  atomicSub(&t->sub, v & 15);
  atomicMin(&t->lo, int(v));
  atomicMax(&t->hi, int(v));
  atomicAnd(&t->bitsAnd, v | 0x0ff00f01u);
  atomicOr(&t->bitsOr, v & 0x12345678u);
  atomicXor(&t->bitsXor, v);
  atomicInc(&t->inc, 96);
  atomicDec(&t->dec, 40);
  atomicMax(&t->max64, u64(v) * v);
  atomicXor(&t->xor64, u64(v) * 0x9e3779b97f4a7c15ull);
  atomicMin(&t->min64, i64(int(v)) * 1000);
  atomicAdd(&t->addF, float(v % 16) * 0.25f);  // every partial sum is exact
  atomicAdd(&t->addD, double(v) * 0.5);
  atomicAdd(&t->evicted, u64(atomicExch(&t->slot, v)));
  if (threadIdx.x % 25 == 0) {
    for (u32 guess = 1, seen; (seen = atomicCAS(&t->product, guess, guess * (v | 1))) != guess;)
      guess = seen;
    for (unsigned short guess = 0, seen;
         (seen = atomicCAS(&t->add16, guess, static_cast<unsigned short>(guess + v))) != guess;)
      guess = seen;
  }
  __syncthreads();
  if (threadIdx.x < 37) atomicAdd(&histogram[threadIdx.x], bins[threadIdx.x]);
  if (threadIdx.x == 0) atomicAdd(&t->add64, blockSum);
}

int main() {
  std::vector<Totals> start(1);
  start[0].bitsAnd = ~0u;
  start[0].product = 1;
  Buffer<Totals> totals(start);
  Buffer<u32> in(randomBits<u32>(20 * 150, 7)), histogram(37);
  accumulate<<<20, 150>>>(in.ptr, totals.ptr, histogram.ptr);
  Totals t = totals.read()[0];
  printf("int: add=%d sub=%d min=%d max=%d\n", t.add, t.sub, t.lo, t.hi);
  printf("bits: and=%08x or=%08x xor=%08x\n", t.bitsAnd, t.bitsOr, t.bitsXor);
  printf("wrap: inc=%u dec=%u\n", t.inc, t.dec);
  printf("64-bit: add=%llu max=%llu xor=%016llx min=%lld\n", t.add64, t.max64, t.xor64, t.min64);
  printf("float: %.2f double: %.1f\n", t.addF, t.addD);
  printf("exchange total: %llu\n", t.evicted + t.slot);
  printf("cas: product=%08x add16=%u\n", t.product, t.add16);
  printHash("histogram", histogram.read());
}
