// With __block_size__, a launch's grid counts clusters, and the kernel knows the size of a block.
#include <cstdio>

__device__ void describe() {
  if (blockIdx.x + 1 == gridDim.x && blockIdx.y + 1 == gridDim.y && threadIdx.x + threadIdx.y == 0)
    printf("grid %u %u %u, block %u %u, cluster %u %u\n", gridDim.x, gridDim.y, gridDim.z,
           blockDim.x, blockDim.y, __clusterDim().x, __clusterDim().y);
}

__global__ void __block_size__((32, 2, 1), (2, 3, 1)) clustered() { describe(); }
__global__ void __block_size__((32, 2, 1)) plain() { describe(); }

void report(const char* what, cudaError_t status) {
  const cudaError_t later = cudaDeviceSynchronize();
  printf("%s: %s, %s\n", what, cudaGetErrorName(status), cudaGetErrorName(later));
}

int main() {
  for (void (*kernel)() : {clustered, plain}) {
    for (const dim3 block : {dim3(1), dim3(32, 2), dim3(64), dim3(32)})
      report("launch", cudaLaunchKernel(kernel, dim3(3, 2), block, nullptr));
    report("too many", cudaLaunchKernel(kernel, dim3(1, 30000), dim3(32, 2), nullptr));

    cudaKernelNodeParams node = {reinterpret_cast<void*>(kernel), dim3(3, 2), dim3(32, 2)};
    cudaGraph_t graph;
    cudaGraphNode_t added;
    cudaGraphExec_t exec;
    cudaGraphCreate(&graph, 0);
    report("node", cudaGraphAddKernelNode(&added, graph, nullptr, 0, &node));
    cudaGraphKernelNodeGetParams(added, &node);
    printf("it has grid %u %u\n", node.gridDim.x, node.gridDim.y);
    cudaGraphInstantiate(&exec, graph);
    report("graph", cudaGraphLaunch(exec, nullptr));
  }
}
