// Kernels whose costs differ widely, for `--stats`.
#include <cstdio>

__global__ void brief(unsigned* out) { *out += 1; }

__global__ void heavy(unsigned* out, unsigned rounds) {
  unsigned x = threadIdx.x;
  for (unsigned i = 0; i < rounds; ++i) x = x * x + i;
  out[1 + threadIdx.x] = x;
}

namespace outer::inner {
template <class Function, int kTimes>
__global__ void prints(Function function, const unsigned* values, unsigned long long count) {
  for (int i = 0; i < kTimes; ++i) printf("%u\n", function(values[count]));
}
struct Twice {
  __device__ unsigned operator()(unsigned x) const { return 2 * x; }
};
}  // namespace outer::inner

int main() {
  using namespace outer::inner;
  unsigned* out;
  cudaMallocManaged(&out, 4096);
  for (int i = 0; i < 3; ++i) brief<<<1, 1>>>(out);
  heavy<<<4, 256>>>(out, 100000);
  prints<Twice, 5><<<2, 1>>>({}, out, 0);
  return cudaDeviceSynchronize();
}
