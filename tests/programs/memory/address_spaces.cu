// Addresses of the 32-bit state spaces in 64-bit registers whose high half is not zero, as clang
// leaves them, and the space of a __grid_constant__ parameter.
// also: -G
#include <cstdio>

using u64 = unsigned long long;

struct Words {
  int at[8];
};

__constant__ int table[8] = {10, 11, 12, 13, 14, 15, 16, 17};

#define LOAD(instruction, address) \
  asm volatile(instruction " %0, [%1];" : "=r"(*out++) : "l"(address) : "memory")

__global__ void spaces(int* out, const int* global, u64 high, const __grid_constant__ Words words) {
  __shared__ __align__(16) int tile[64];
  __shared__ u64 barrier;
  volatile int own[8];
  for (int i = 0; i < 64; ++i) own[(i + high) & 7] = 20 + (i & 7), tile[i] = 100 + i;
  out += 16 * threadIdx.x;
  __syncwarp();
  const u64 shared = __cvta_generic_to_shared(tile) + high;
  const u64 local = __cvta_generic_to_local(const_cast<int*>(own)) + high;
  LOAD("ld.const.u32", __cvta_generic_to_constant(table + 1) + high);
  LOAD("ld.param.u32", __cvta_generic_to_grid_constant(words.at + 1) + high);
  LOAD("ld.local.u32", local + 4);
  LOAD("ld.shared.u32", shared + 4);
  LOAD("ld.shared::cluster.u32", shared + 8);
  asm volatile("{ .reg .u64 a; cvta.shared.u64 a, %1; ld.u32 %0, [a+12]; }"
               : "=r"(*out++)
               : "l"(shared)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(*out++)
               : "l"(shared + 16 * (threadIdx.x & 7) + 16)
               : "memory");
  __syncwarp();
  if (threadIdx.x != 0) return;
  asm volatile("st.local.u32 [%0+8], 7;" ::"l"(local) : "memory");
  asm volatile("st.shared.u32 [%0], 8;" ::"l"(shared) : "memory");
  asm volatile("red.shared.add.u32 [%0+4], 9;" ::"l"(shared) : "memory");
  asm volatile("cp.async.ca.shared.global [%0+8], [%1], 4; cp.async.wait_all;" ::"l"(shared),
               "l"(global)
               : "memory");
  asm volatile(
      "{ .reg .pred p; .reg .b64 s; mbarrier.init.shared.b64 [%1], 1;"
      "mbarrier.arrive.shared.b64 s, [%1]; mbarrier.test_wait.shared.b64 p, [%1], s;"
      "selp.u32 %0, 1, 0, p; }"
      : "=r"(*out++)
      : "l"(__cvta_generic_to_shared(&barrier) + high)
      : "memory");
  *out++ = own[2];
  for (int i = 0; i < 3; ++i) *out++ = tile[i];
}

__global__ void ask(int* out, const void* other, int index, const __grid_constant__ Words words) {
  const void* volatile last = &words.at[index];
  out[0] = __isGridConstant(last);
  out[1] = __isGridConstant(other);
  out[2] = *static_cast<const int*>(last);
}

int main() {
  int* out;
  cudaMallocManaged(&out, 32 * 16 * sizeof *out);
  out[15] = 77;
  const Words words{{40, 41, 42, 43, 44, 45, 46, 47}};
  spaces<<<1, 32>>>(out, out + 15, u64{5} << 34, words);
  std::printf("%s:", cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < 12; ++i) std::printf(" %d", out[i]);
  ask<<<1, 1>>>(out, out, 7, words);
  std::printf("\n%s:", cudaGetErrorName(cudaDeviceSynchronize()));
  std::printf(" %d %d %d\n", out[0], out[1], out[2]);
}
