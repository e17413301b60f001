// Kernels for the debugger's tests. A test finds a line by the word after its `at:`.
#include <cstdio>
#include <cstring>

__device__ int counter;
__constant__ int weights[4] = {2, 3, 5, 7};

__device__ __noinline__ int triangle(int n) {
  if (n == 0) return 0;
  return triangle(n - 1) * weights[0] + n;
}

__global__ void reverse(int* data, int bias) {
  __shared__ int tile[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  tile[t] = data[i] + bias;  // at: load
  __syncthreads();
  data[i] = tile[63 - t];  // at: store
}

__global__ void branchy(int* data) {
  const int t = threadIdx.x;
  if (t & 1) {
    data[t] = triangle(t & 3);  // at: call
  } else {
    atomicAdd(&counter, 1);
  }
  if (t == 0) printf("counted %d\n", counter);  // at: print
}

__global__ void stray(int* data) {
  data[blockIdx.x == 2 && threadIdx.x == 5 ? -(1LL << 42) : 0] += 1;  // at: stray
}

__global__ void wait(volatile int* data) {
  while (data[0] != 1000) data[1] += 1;
}

int main(int argc, char** argv) {
  int host[256], *data;
  for (int i = 0; i < 256; ++i) host[i] = i;
  cudaMalloc(&data, sizeof host);
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  const char* mode = argc > 1 ? argv[1] : "";
  if (strcmp(mode, "stray") == 0) {
    stray<<<4, 32>>>(data);
  } else if (strcmp(mode, "wait") == 0) {
    wait<<<1, 1>>>(data);
    puts("launched");
    fflush(stdout);
  } else {
    reverse<<<4, 64>>>(data, 100);
    branchy<<<1, 32>>>(data);
  }
  const cudaError_t error = cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  printf("%s %d %d %d\n", cudaGetErrorName(error), host[0], host[3], host[255]);
  if (strcmp(mode, "echo") == 0) printf("read %c\n", getchar());
  return error == cudaSuccess ? 0 : 3;
}
