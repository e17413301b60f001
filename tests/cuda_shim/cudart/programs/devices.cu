// Two devices, and mistakes that a GPU's driver need not survive.
#include <thread>

#include "tests/support/cuda/show.h"

__device__ int own = 1;
__managed__ int common = 1;

__global__ void add(int* to, int amount) { *to += amount; }
__global__ void bump() {
  ++own;
  ++common;
}
__global__ void gate(volatile int* open) {
  while (*open == 0) __nanosleep(1000);
}

namespace {

int* zerosOn(int device) {
  MUST(cudaSetDevice(device));
  return zeros();
}

void separate() {
  int count, device = -1, value;
  MUST(cudaGetDeviceCount(&count));
  VALUE(count);
  SHOW(cudaSetDevice(2));
  MUST(cudaSetDevice(1));
  std::thread([&] { MUST(cudaGetDevice(&device)); }).join();
  VALUE(device);
  char bus[16];
  MUST(cudaDeviceGetPCIBusId(bus, sizeof bus, 1));
  MUST(cudaDeviceGetByPCIBusId(&device, bus));
  VALUE(device);
  for (const int ordinal : {1, 1, 0}) {
    MUST(cudaSetDevice(ordinal));
    bump<<<1, 1>>>();
    MUST(cudaMemcpyFromSymbol(&value, own, sizeof value));
    VALUE(value * 10 + common);
  }
  const cudaStream_t stream = newStream();
  const cudaEvent_t event = newEvent();
  int* kept = zerosOn(1);
  cudaPointerAttributes attributes;
  MUST(cudaPointerGetAttributes(&attributes, kept));
  VALUE(attributes.device);
  SHOW((add<<<1, 1, 0, stream>>>(kept, 1), cudaGetLastError()));
  SHOW(cudaEventRecord(event));
  add<<<1, 1>>>(kept, 5);
  MUST(cudaSetDevice(0));
  MUST(cudaDeviceReset());
  SHOW(cudaStreamQuery(stream));
  VALUE(fetch(kept));
}

void peers() {
  int *second = zerosOn(1), *first = zerosOn(0), *open, *pooled, can;
  MUST(cudaMallocHost(&open, 4));
  *open = 0;
  MUST(cudaDeviceCanAccessPeer(&can, 0, 1));
  VALUE(can);
  SHOW(cudaDeviceEnablePeerAccess(1, 0));
  SHOW(cudaDeviceEnablePeerAccess(1, 0));
  const cudaEvent_t event = newEvent();
  gate<<<1, 1>>>(open);
  add<<<1, 1>>>(second, 3);
  MUST(cudaEventRecord(event));
  MUST(cudaSetDevice(1));
  SHOW(cudaDeviceSynchronize());
  MUST(cudaStreamWaitEvent(nullptr, event));
  MUST(cudaMemcpyPeerAsync(first, 0, second, 1, 4));
  SHOW(cudaStreamQuery(nullptr));
  *open = 1;
  VALUE(fetch(first));

  cudaMemPool_t pool;
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
  MUST(cudaDeviceGetDefaultMemPool(&pool, 1));
  MUST(cudaMallocAsync(&pooled, 4, nullptr));
  MUST(cudaMemset(pooled, 0, 4));
  MUST(cudaMemPoolSetAccess(pool, &access, 1));
  MUST(cudaSetDevice(0));
  SHOW(cudaDeviceDisablePeerAccess(1));
  add<<<1, 1>>>(pooled, 4);
  VALUE(fetch(pooled));
  add<<<1, 1>>>(second, 1);
  SHOW(cudaDeviceSynchronize());
  MUST(cudaSetDevice(1));
  VALUE(fetch(second));
}

void staleHandles() {
  int* word = zeros();
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphNode_t node;
  cudaGraphNodeType type;
  MUST(cudaGraphCreate(&graph, 0));
  const cudaMemsetParams set{word, 0, 7, 4, 1, 1};
  MUST(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &set));
  MUST(cudaGraphInstantiate(&exec, graph));
  SHOW(cudaGraphAddEmptyNode(&node, graph, &node, ~size_t{0}));
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, nullptr));
  SHOW(cudaGraphLaunch(reinterpret_cast<cudaGraphExec_t>(graph), nullptr));
  SHOW(cudaMemPoolTrimTo(reinterpret_cast<cudaMemPool_t>(word), 0));
  MUST(cudaGraphDestroy(graph));
  SHOW(cudaGraphDestroy(graph));
  SHOW(cudaGraphNodeGetType(node, &type));
  MUST(cudaGraphLaunch(exec, nullptr));
  VALUE(fetch(word));

  cudaIpcMemHandle_t handle;
  void* opened;
  MUST(cudaIpcGetMemHandle(&handle, word));
  MUST(cudaFree(word));
  SHOW(cudaIpcOpenMemHandle(&opened, handle, cudaIpcMemLazyEnablePeerAccess));
  MUST(cudaGraphLaunch(exec, nullptr));
  SHOW(cudaDeviceSynchronize());
  MUST(cudaDeviceReset());
  // The fault has spoilt only the first device.
  MUST(cudaSetDevice(1));
  SHOW(cudaGraphLaunch(exec, nullptr));
}

void refusedChanges() {
  int* words = zeros(16);
  const cudaStream_t stream = newStream();
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphNode_t node;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add<<<1, 2000, 0, stream>>>(words, 1);
  SHOW(cudaStreamEndCapture(stream, &graph));
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  SHOW(cudaFree(nullptr));
  MUST(cudaStreamDestroy(stream));
  SHOW(cudaFree(nullptr));

  cudaMemsetParams rows{words, 16, 1, 4, 2, 2};
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &rows));
  MUST(cudaGraphInstantiate(&exec, graph));
  rows.height = 3;
  SHOW(cudaGraphExecMemsetNodeSetParams(exec, node, &rows));
  SHOW(cudaGraphDebugDotPrint(graph, "/", 0));
}

void limits() {
  cudaGraph_t inner, outer;
  cudaGraphNode_t node;
  MUST(cudaGraphCreate(&inner, 0));
  int depth = 1;
  for (;; ++depth, inner = outer) {
    MUST(cudaGraphCreate(&outer, 0));
    if (cudaGraphAddChildGraphNode(&node, outer, nullptr, 0, inner) != cudaSuccess) break;
  }
  VALUE(depth);
  SHOW(cudaGetLastError());

  // A stream that is far ahead reuses what it frees, and the pool gives way to cudaMalloc.
  size_t room, total;
  int* open;
  void* block;
  MUST(cudaMallocHost(&open, 4));
  *open = 0;
  MUST(cudaMemGetInfo(&room, &total));
  gate<<<1, 1>>>(open);
  for (int i = 0; i < 10; ++i) {
    MUST(cudaMallocAsync(&block, room / 3 * 2, nullptr));
    MUST(cudaFreeAsync(block, nullptr));
  }
  *open = 1;
  SHOW(cudaMalloc(&block, room / 3 * 2));
  SHOW(cudaMallocAsync(&block, room / 3 * 2, nullptr));
}

/// The process ends while a graph loops for ever.
void endlessGraph() {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphNode_t node;
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  MUST(cudaGraphCreate(&graph, 0));
  loop.conditional = {0, cudaGraphCondTypeWhile, 1};
  MUST(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                        cudaGraphCondAssignDefault));
  MUST(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  MUST(cudaGraphInstantiate(&exec, graph));
  MUST(cudaGraphLaunch(exec, nullptr));
  SHOW(cudaStreamQuery(nullptr));
}

}  // namespace

int main(int, char** arguments) {
  return runSection(arguments, {SECTION(separate), SECTION(peers), SECTION(staleHandles),
                                SECTION(refusedChanges), SECTION(limits), SECTION(endlessGraph)});
}
