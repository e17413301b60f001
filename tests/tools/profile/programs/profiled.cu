// Kernels whose counts the profiler's tests work out. Each is launched with 4 blocks.
#include <cstdio>

__global__ void copy(float* out, const float* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

__global__ void strided(float* out, const float* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[8 * i];  // at: strided
}

template <int kPadding>
__global__ void transpose(float* out, const float* in) {
  __shared__ float tile[32][32 + kPadding];
  const int x = threadIdx.x, y = threadIdx.y, base = blockIdx.x * 1024;
  tile[y][x] = in[base + y * 32 + x];
  __syncthreads();
  out[base + y * 32 + x] = tile[x][y];  // at: column
}

__global__ void divergent(volatile float* out, int trips) {
  if (threadIdx.x % 4 == 0) {  // at: branch
#pragma unroll 1
    for (int i = 0; i < trips; ++i) {
      out[i] = 1;  // at: body </td><script>document.title = "broken"</script>
    }
  }
}

__global__ void unused(float* out) {
  out[0] = 2;  // at: unused
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 4096 * sizeof(float));
  cudaMalloc(&out, 4096 * sizeof(float));
  copy<<<4, 64>>>(out, in);
  strided<<<4, 64>>>(out, in);
  transpose<0><<<4, dim3(32, 32)>>>(out, in);
  transpose<1><<<4, dim3(32, 32)>>>(out, in);
  divergent<<<4, 64>>>(out, 5);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  return 7;
}
