// As on an H100, the runtime names a node's kernel by its host function, whichever API set it.
#include "tests/support/cuda/driver_calls.h"

__global__ void empty() {}

int main() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaKernelNodeParams given{(void*)empty, 1, 1}, read;
  CUDA_KERNEL_NODE_PARAMS ofDriver;
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &given));
  MUST(cuGraphKernelNodeGetParams(node, &ofDriver));
  MUST(cuGraphKernelNodeSetParams(node, &ofDriver));
  MUST(cudaGraphKernelNodeGetParams(node, &read));
  const bool same = read.func == given.func;
  VALUE(same);
}
