// A kernel's registers and stack, and the launches that they allow.
#include <cstdio>

template <int kValues>
__device__ void churn(float* data, int turns) {
  float values[kValues];
#pragma unroll
  for (int i = 0; i < kValues; ++i) values[i] = data[threadIdx.x + 1024 * i];
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int i = 0; i < kValues; ++i) values[i] = fmaf(values[i], values[(i + 7) % kValues], 1.0F);
  }
#pragma unroll
  for (int i = 0; i < kValues; ++i) data[threadIdx.x + 1024 * i] = values[i];
}

__global__ void light(float* data, int turns) { churn<30>(data, turns); }
__global__ void heavy(float* data, int turns) { churn<90>(data, turns); }
__global__ void __launch_bounds__(768) spills(float* data, int turns) { churn<90>(data, turns); }

void describe(const char* name, void (*kernel)(float*, int), float* data) {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel);
  int blocks, grid, best, turns = 1;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 128, 0);
  cudaOccupancyMaxPotentialBlockSize(&grid, &best, kernel);
  std::printf("%s: %d registers, %zu local, at most %d threads, best %d, %d blocks of 128\n", name,
              attributes.numRegs, attributes.localSizeBytes, attributes.maxThreadsPerBlock, best,
              blocks);
  void* arguments[] = {&data, &turns};
  for (const int threads : {attributes.maxThreadsPerBlock, attributes.maxThreadsPerBlock + 1}) {
    const cudaError_t launched = cudaLaunchKernel(kernel, 1, threads, arguments);
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphCreate(&graph, 0);
    const cudaKernelNodeParams parameters{reinterpret_cast<void*>(kernel), 1, threads, 0,
                                          arguments};
    const cudaError_t added = cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters);
    std::printf("  %d threads: %s, as a node %s\n", threads, cudaGetErrorName(launched),
                cudaGetErrorName(added));
  }
  int sms;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  std::printf(
      "  one cooperative block too many: %s\n",
      cudaGetErrorName(cudaLaunchCooperativeKernel(kernel, sms * blocks + 1, 128, arguments)));
}

int main() {
  float* data;
  cudaMalloc(&data, 1024 * 90 * sizeof *data);
  cudaMemset(data, 0, 1024 * 90 * sizeof *data);
  describe("light", light, data);
  describe("heavy", heavy, data);
  describe("spills", spills, data);
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
