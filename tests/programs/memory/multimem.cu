// The multimem instructions on an address that is not a multicast object's.
// reports: an address that is not that of a multicast object
#include <cstdio>

__global__ void update(uint4* words) {
  uint4* own = words + threadIdx.x;
  asm volatile("multimem.st.weak.global.v4.f32 [%0], {%1, %2, %1, %2};" ::"l"(own), "f"(1.5f),
               "f"(float(threadIdx.x))
               : "memory");
  asm volatile("multimem.st.release.gpu.b32 [%0], %1;" ::"l"(&own->z), "r"(-5) : "memory");
  asm volatile("multimem.red.max.s32 [%0], %1;" ::"l"(&own->z), "r"(threadIdx.x - 6) : "memory");
  asm volatile("multimem.red.release.sys.global.add.v2.f32 [%0], {%1, %1};" ::"l"(own), "f"(0.25f)
               : "memory");
  asm volatile(
      "{ .reg .b16 h; mov.b16 h, 0x3c00; multimem.red.add.v2.f16 [%0], {h, h}; }" ::"l"(&own->w)
      : "memory");
}

__global__ void reduce(uint4* words) {
  uint4 sum;
  asm volatile(
      "multimem.ld_reduce.relaxed.sys.global.add.acc::f32.v4.bf16x2 {%0, %1, %2, %3}, [%4];"
      : "=r"(sum.x), "=r"(sum.y), "=r"(sum.z), "=r"(sum.w)
      : "l"(words + threadIdx.x)
      : "memory");
  words[threadIdx.x] = {sum.w, sum.z, sum.y, sum.x};
}

int main() {
  constexpr int kThreads = 3;
  uint4 *words, seen[kThreads];
  cudaMalloc(&words, sizeof seen);
  for (const auto kernel : {update, reduce}) {
    kernel<<<1, kThreads>>>(words);
    const cudaError_t status = cudaMemcpy(seen, words, sizeof seen, cudaMemcpyDeviceToHost);
    printf("%s\n", cudaGetErrorName(status));
    if (status != cudaSuccess) break;
    for (const uint4& w : seen) printf("%08x %08x %08x %08x\n", w.x, w.y, w.z, w.w);
  }
}
