// Graphs that are built, captured, updated and misused.
#include <unistd.h>

#include <atomic>
#include <thread>
#include <vector>

#include "tests/support/cuda/show.h"

using Node = cudaGraphNode_t;

__device__ int table[4];

/// Appends a decimal digit, so that the result shows the order of the launches.
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void add(int* to, const int* from) { *to += *from; }
__global__ void choose(cudaGraphConditionalHandle condition, const int* value) {
  cudaGraphSetConditional(condition, *value);
}
__global__ void countDown(cudaGraphConditionalHandle condition, int* left, int* rounds) {
  ++*rounds;
  cudaGraphSetConditional(condition, --*left > 0);
}

namespace {

cudaGraph_t newGraph() {
  cudaGraph_t graph = nullptr;
  MUST(cudaGraphCreate(&graph, 0));
  return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t exec = nullptr;
  MUST(cudaGraphInstantiate(&exec, graph, flags));
  return exec;
}

struct Append {
  int* number;
  int digit;
  void* arguments[2] = {&number, &digit};
  cudaKernelNodeParams parameters{reinterpret_cast<void*>(append), 1, 1, 0, arguments};
};

Node addAppend(cudaGraph_t graph, int* number, int digit, std::vector<Node> after = {}) {
  Node node = nullptr;
  const Append call{number, digit};
  MUST(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &call.parameters));
  return node;
}

/// Clears the number, launches the graph, and reads the number.
int run(cudaGraphExec_t exec, int* number) {
  MUST(cudaMemset(number, 0, sizeof(int)));
  MUST(cudaGraphLaunch(exec, nullptr));
  return fetch(number);
}

size_t nodeCount(cudaGraph_t graph) {
  size_t count = 0;
  MUST(cudaGraphGetNodes(graph, nullptr, &count));
  return count;
}

template <class Body>
cudaGraph_t capture(cudaStream_t stream, Body body) {
  cudaGraph_t graph = nullptr;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  body();
  MUST(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void structure() {
  int* number = zeros();
  const cudaGraph_t graph = newGraph(), other = newGraph();
  const Node a = addAppend(graph, number, 1), b = addAppend(graph, number, 2, {a});
  const Node c = addAppend(graph, number, 3), stranger = addAppend(other, number, 9);
  Node node, found[4], targets[4];
  cudaGraph_t clone;
  cudaGraphExec_t exec;
  size_t count = 4;
  SHOW(cudaGraphCreate(&clone, 1));
  SHOW(cudaGraphAddEmptyNode(&node, graph, &stranger, 1));
  SHOW(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
  SHOW(cudaGraphAddEmptyNode(&node, nullptr, nullptr, 0));
  const Node twice[] = {a, a};
  SHOW(cudaGraphAddEmptyNode(&node, graph, twice, 2));
  SHOW(cudaGraphAddDependencies(graph, &a, &b, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &a, &a, nullptr, 1));
  SHOW(cudaGraphRemoveDependencies(graph, &a, &c, nullptr, 1));
  SHOW(cudaGraphAddDependencies(graph, &c, &a, nullptr, 1));
  MUST(cudaGraphGetRootNodes(graph, found, &count));
  VALUE(count == 1 && found[0] == c && found[1] == nullptr);
  count = 2;
  MUST(cudaGraphGetNodes(graph, found, &count));
  VALUE(count == 2 && found[0] == a && found[1] == b);
  count = 0;
  SHOW(cudaGraphGetNodes(graph, found, &count));
  count = 4;
  MUST(cudaGraphGetEdges(graph, found, targets, nullptr, &count));
  VALUE(count);
  VALUE(found[0] == a);
  VALUE(run(instantiate(graph), number));

  SHOW(cudaGraphAddDependencies(graph, &b, &c, nullptr, 1));
  cudaGraphInstantiateParams parameters{};
  SHOW(cudaGraphInstantiateWithParams(&exec, graph, &parameters));
  VALUE(parameters.result_out);
  MUST(cudaGraphRemoveDependencies(graph, &b, &c, nullptr, 1));
  SHOW(cudaGraphInstantiate(&exec, graph, 64));
  SHOW(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagUpload));

  MUST(cudaGraphClone(&clone, graph));
  MUST(cudaGraphNodeFindInClone(&node, b, clone));
  MUST(cudaGraphDestroyNode(node));
  SHOW(cudaGraphNodeFindInClone(&node, b, clone));
  VALUE(run(instantiate(clone), number));
  MUST(cudaGraphAddChildGraphNode(&node, other, &stranger, 1, clone));
  addAppend(other, number, 8, {node});
  MUST(cudaGraphDestroy(clone));
  MUST(cudaGraphChildGraphNodeGetGraph(node, &clone));
  VALUE(nodeCount(clone));
  VALUE(run(instantiate(other), number));
  VALUE(run(instantiate(newGraph()), number));

  cudaGraphEdgeData data{};
  data.from_port = cudaGraphKernelNodePortProgrammatic;
  data.type = cudaGraphDependencyTypeProgrammatic;
  SHOW(cudaGraphAddDependencies(graph, &c, &b, &data, 1));
  count = 4;
  SHOW(cudaGraphNodeGetDependencies(b, found, nullptr, &count));
  SHOW(cudaGraphDestroy(clone));
}

void nodes() {
  int* words = zeros(8);
  int host[2] = {5, 6}, back = 0;
  const cudaGraph_t graph = newGraph();
  const cudaEvent_t event = newEvent();
  Node fill, in, out, call, record, node;
  cudaMemsetParams set{words, 16, 0x1234, 2, 3, 2};
  MUST(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &set));
  MUST(cudaGraphAddMemcpyNodeToSymbol(&in, graph, &fill, 1, table, host, 8, 4, cudaMemcpyDefault));
  MUST(cudaGraphAddMemcpyNodeFromSymbol(&out, graph, &in, 1, &back, table, 4, 8,
                                        cudaMemcpyDeviceToHost));
  const cudaHostNodeParams twice{[](void* value) { *static_cast<int*>(value) *= 2; }, &back};
  MUST(cudaGraphAddHostNode(&call, graph, &out, 1, &twice));
  MUST(cudaGraphAddEventRecordNode(&record, graph, &call, 1, event));
  const cudaGraphExec_t exec = instantiate(graph);
  host[1] = 21;
  MUST(cudaGraphLaunch(exec, newStream()));
  MUST(cudaEventSynchronize(event));
  VALUE(back);
  VALUE(fetch(words + 4));
  VALUE(fetch(words + 5));

  cudaMemcpy3DParms copy;
  MUST(cudaGraphMemcpyNodeGetParams(out, &copy));
  VALUE(copy.dstPtr.ptr == &back && copy.extent.width == 4 && copy.extent.depth == 1);
  VALUE(copy.kind);
  MUST(cudaGraphMemsetNodeGetParams(fill, &set));
  VALUE(set.width * 10 + set.height);
  SHOW(cudaGraphMemsetNodeGetParams(in, &set));
  SHOW(cudaGraphMemsetNodeSetParams(in, &set));
  SHOW(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, words, host, 0, cudaMemcpyDefault));
  SHOW(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, words, words, 36, cudaMemcpyDefault));
  set.elementSize = 3;
  SHOW(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &set));
  set = {words, 0, 0x1ff, 1, 4, 1};
  SHOW(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &set));
  SHOW(cudaGraphNodeSetEnabled(exec, call, 0));

  Append kernel{words, 7};
  MUST(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel.parameters));
  cudaKernelNodeParams read;
  MUST(cudaGraphKernelNodeGetParams(node, &read));
  VALUE(read.func == kernel.parameters.func);
  VALUE(*static_cast<int*>(read.kernelParams[1]));
  cudaKernelNodeAttrValue value{};
  value.priority = -1;
  MUST(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributePriority, &value));
  MUST(cudaGraphKernelNodeSetParams(node, &read));
  MUST(cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributePriority, &value));
  VALUE(value.priority);
  SHOW(cudaGraphExecKernelNodeSetParams(exec, node, &kernel.parameters));
  kernel.parameters.blockDim = 2000;
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel.parameters));
}

void updates() {
  int* number = zeros(2);
  const cudaStream_t stream = newStream();
  const auto digits = [&](std::vector<int> list) {
    return capture(stream, [&] {
      for (const int digit : list) append<<<1, 1, 0, stream>>>(number, digit);
    });
  };
  const cudaGraph_t graph = digits({1, 2});
  const cudaGraphExec_t exec = instantiate(graph);
  Node first[2];
  size_t count = 2;
  MUST(cudaGraphGetNodes(graph, first, &count));
  cudaGraphExecUpdateResultInfo info;
  MUST(cudaGraphNodeSetEnabled(exec, first[0], 0));
  SHOW(cudaGraphExecUpdate(exec, digits({3, 4}), &info));
  VALUE(run(exec, number));
  MUST(cudaGraphNodeSetEnabled(exec, first[0], 1));
  MUST(cudaGraphLaunch(exec, stream));
  const Append five{number, 5};
  MUST(cudaGraphExecKernelNodeSetParams(exec, first[1], &five.parameters));
  MUST(cudaGraphLaunch(exec, newStream()));
  VALUE(fetch(number));

  SHOW(cudaGraphExecUpdate(exec, digits({1, 2, 3}), &info));
  VALUE(info.result);
  const cudaGraph_t apart = newGraph();
  addAppend(apart, number, 1);
  addAppend(apart, number, 2);
  SHOW(cudaGraphExecUpdate(exec, apart, &info));
  VALUE(info.result);
  const cudaGraph_t mixed = capture(stream, [&] {
    append<<<1, 1, 0, stream>>>(number, 6);
    cudaMemsetAsync(number, 0, 4, stream);
  });
  SHOW(cudaGraphExecUpdate(exec, mixed, &info));
  VALUE(info.result);
  VALUE(run(exec, number));
  const cudaGraph_t adding = capture(stream, [&] {
    append<<<1, 1, 0, stream>>>(number, 6);
    add<<<1, 1, 0, stream>>>(number, number);
  });
  SHOW(cudaGraphExecUpdate(exec, adding, &info));
  VALUE(run(exec, number));

  const cudaGraph_t outer = newGraph();
  Node child, copy;
  MUST(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, graph));
  MUST(cudaGraphAddMemcpyNode1D(&copy, outer, &child, 1, number + 1, number, 4, cudaMemcpyDefault));
  const cudaGraphExec_t nested = instantiate(outer);
  SHOW(cudaGraphExecChildGraphNodeSetParams(nested, child, digits({7})));
  SHOW(cudaGraphExecChildGraphNodeSetParams(nested, child, digits({7, 8})));
  VALUE(run(nested, number));
  int host = 0;
  SHOW(cudaGraphExecMemcpyNodeSetParams1D(nested, copy, &host, number, 4, cudaMemcpyDefault));
}

void captures() {
  int* number = zeros();
  const cudaStream_t stream = newStream(), side = newStream(cudaStreamNonBlocking);
  const cudaEvent_t event = newEvent(), earlier = newEvent();
  MUST(cudaEventRecord(earlier, side));
  cudaGraph_t graph;
  cudaStreamCaptureStatus state;
  int host = 0;
  void* memory;
  const auto begin = [&](cudaStream_t on,
                         cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    MUST(cudaStreamBeginCapture(on, mode));
    append<<<1, 1, 0, on>>>(number, 1);
  };
#define DURING(on, mode, ...)             \
  begin(on, cudaStreamCaptureMode##mode); \
  std::printf(#on ", " #mode ", ");       \
  SHOW(__VA_ARGS__);                      \
  std::printf("  %s\n", cudaGetErrorName(cudaStreamEndCapture(on, &graph)))
  SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(stream, &graph));
  SHOW(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  SHOW(cudaStreamWaitEvent(stream, earlier, cudaEventWaitExternal));
  const cudaGraphExec_t exec = instantiate(newGraph());
  int* managed;
  MUST(cudaMallocManaged(&managed, 64));
  DURING(stream, Global, cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  DURING(stream, Global, cudaStreamSynchronize(stream));
  DURING(stream, Global, cudaStreamQuery(stream));
  DURING(stream, Global, cudaStreamSynchronize(side));
  DURING(stream, Global, cudaStreamQuery(side));
  DURING(stream, Relaxed, cudaStreamSynchronize(side));
  DURING(stream, Global, cudaEventSynchronize(earlier));
  DURING(stream, Global, cudaEventQuery(earlier));
  DURING(stream, Relaxed, cudaDeviceSynchronize());
  DURING(side, Relaxed, cudaDeviceSynchronize());
  DURING(stream, Global, cudaMalloc(&memory, 8));
  DURING(stream, Global, cudaMallocHost(&memory, 8));
  DURING(stream, Global, cudaMallocAsync(&memory, 8, side));
  DURING(stream, Relaxed, cudaMalloc(&memory, 8));
  DURING(stream, Global, cudaFree(memory));
  DURING(stream, Global, cudaFreeAsync(memory, stream));
  DURING(stream, Relaxed, cudaFree(memory));
  DURING(stream, Global, cudaMemcpy(&host, number, 4, cudaMemcpyDefault));
  DURING(side, Global, cudaMemcpy(&host, number, 4, cudaMemcpyDefault));
  DURING(stream, Global, cudaMemsetAsync(number, 0, 4));
  DURING(stream, Global, cudaStreamIsCapturing(nullptr, &state));
  DURING(stream, Global, cudaMemcpyAsync(&host, number, 4, cudaMemcpyDefault, stream));
  DURING(stream, Global, cudaStreamWaitEvent(stream, earlier));
  DURING(stream, Global, cudaStreamWaitEvent(stream, earlier, cudaEventWaitExternal));
  DURING(stream, Global, cudaStreamWaitEvent(stream, newEvent()));
  DURING(stream, Global,
         cudaStreamAddCallback(
             stream, [](auto, auto, auto) {}, nullptr, 0));
  DURING(stream, Global, cudaGraphLaunch(exec, stream));
  DURING(stream, Global, cudaMemPrefetchAsync(managed, 64, {cudaMemLocationTypeDevice}, 0, stream));
  DURING(stream, Global, (cudaEventRecord(event, stream), cudaEventQuery(event)));
  DURING(stream, Global, (cudaStreamQuery(stream), cudaMemsetAsync(number, 0, 4, stream)));
  SHOW(cudaEventQuery(event));
  SHOW(cudaStreamWaitEvent(side, event));

  const auto fork = [&] {
    MUST(cudaEventRecord(event, stream));
    return cudaStreamWaitEvent(side, event);
  };
  DURING(stream, Global, fork());
  DURING(stream, Global, (fork(), cudaMemsetAsync(number, 0, 4, side)));
  DURING(stream, Global, (fork(), cudaStreamEndCapture(side, &graph)));
  begin(side);
  DURING(stream, Global, fork());
  SHOW(cudaStreamEndCapture(side, &graph));
  const auto elsewhere = [](auto call) {
    cudaError_t status;
    std::thread([&] { status = call(); }).join();
    return status;
  };
  const auto allocate = [&] { return cudaMalloc(&memory, 8); };
  DURING(stream, Global, elsewhere(allocate));
  DURING(stream, ThreadLocal, elsewhere(allocate));
  DURING(stream, Global, elsewhere([&] { return cudaStreamEndCapture(stream, &graph); }));

  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  append<<<1, 1, 0, stream>>>(number, 1);
  const Node* last;
  size_t count;
  MUST(cudaStreamGetCaptureInfo(stream, &state, nullptr, &graph, &last, nullptr, &count));
  VALUE(state * 10 + count);
  Node inserted = addAppend(graph, number, 2, {last[0]});
  MUST(cudaStreamUpdateCaptureDependencies(stream, &inserted, nullptr, 1, 1));
  append<<<1, 1, 0, stream>>>(number, 3);
  MUST(cudaStreamEndCapture(stream, &graph));
  VALUE(run(instantiate(graph), number));
}

size_t graphMemory(cudaGraphMemAttributeType attribute) {
  size_t bytes = 0;
  MUST(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
  return bytes >> 20;
}

void memory() {
  int* number = zeros();
  int* scratch;
  const cudaStream_t stream = newStream();
  const cudaGraph_t balanced = capture(stream, [&] {
    MUST(cudaMallocAsync(&scratch, 40 << 20, stream));
    cudaMemsetAsync(scratch, 1, 4, stream);
    add<<<1, 1, 0, stream>>>(number, scratch);
    MUST(cudaFreeAsync(scratch, stream));
  });
  VALUE(nodeCount(balanced));
  cudaGraphExec_t exec = instantiate(balanced), second;
  VALUE(run(exec, number));
  VALUE(run(exec, number));
  VALUE(graphMemory(cudaGraphMemAttrUsedMemCurrent));
  VALUE(graphMemory(cudaGraphMemAttrReservedMemCurrent));
  MUST(cudaDeviceGraphMemTrim(0));
  VALUE(graphMemory(cudaGraphMemAttrReservedMemCurrent));
  VALUE(graphMemory(cudaGraphMemAttrUsedMemHigh));
  cudaGraph_t clone;
  Node alloc, node;
  SHOW(cudaGraphInstantiate(&second, balanced));
  SHOW(cudaGraphClone(&clone, balanced));
  SHOW(cudaGraphAddChildGraphNode(&node, newGraph(), nullptr, 0, balanced));
  SHOW(cudaGraphAddMemFreeNode(&node, newGraph(), nullptr, 0, scratch));
  SHOW(cudaGraphAddMemFreeNode(&node, newGraph(), nullptr, 0, number));

  const cudaGraph_t leaking = newGraph(), freeing = newGraph();
  cudaMemAllocNodeParams parameters{};
  parameters.poolProps.allocType = cudaMemAllocationTypePinned;
  parameters.poolProps.location.type = cudaMemLocationTypeDevice;
  parameters.bytesize = 100;
  MUST(cudaGraphAddMemAllocNode(&alloc, leaking, nullptr, 0, &parameters));
  int* kept = static_cast<int*>(parameters.dptr);
  const cudaMemsetParams set{kept, 0, 42, 4, 1, 1};
  MUST(cudaGraphAddMemsetNode(&node, leaking, &alloc, 1, &set));
  SHOW(cudaGraphDestroyNode(node));
  MUST(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, kept));
  exec = instantiate(leaking);
  second = instantiate(freeing);
  SHOW(cudaGraphLaunch(exec, stream));
  VALUE(fetch(kept));
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaGraphLaunch(second, stream));
  SHOW(cudaGraphLaunch(second, stream));
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaFree(kept));
  SHOW(cudaFree(kept));
  MUST(cudaGraphExecDestroy(exec));
  exec = instantiate(leaking, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaGraphLaunch(exec, stream));
  MUST(cudaGraphExecDestroy(exec));
  MUST(cudaGraphDestroy(leaking));
  VALUE(fetch(kept));
  SHOW(cudaFreeAsync(kept, stream));
}

void addressReuse() {
  int *number = zeros(), *first, *again, *beside, *last;
  const cudaStream_t stream = newStream(), side = newStream();
  const cudaEvent_t event = newEvent();
  const auto use = [&](int** scratch, int byte, cudaStream_t on) {
    MUST(cudaMallocAsync(scratch, 4 << 20, on));
    cudaMemsetAsync(*scratch, byte, 4, on);
  };
  const cudaGraph_t graph = capture(stream, [&] {
    use(&first, 1, stream);
    MUST(cudaEventRecord(event, stream));
    add<<<1, 1, 0, stream>>>(number, first);
    MUST(cudaFreeAsync(first, stream));
    MUST(cudaStreamWaitEvent(side, event));
    use(&beside, 2, side);
    MUST(cudaEventRecord(event, side));
    use(&again, 4, stream);
    use(&last, 8, stream);
    MUST(cudaStreamWaitEvent(stream, event));
    for (int* scratch : {again, beside, last}) add<<<1, 1, 0, stream>>>(number, scratch);
    for (int* scratch : {beside, last}) MUST(cudaFreeAsync(scratch, stream));
  });
  VALUE(beside == first);
  VALUE(again == first);
  VALUE(last == first);
  const cudaGraphExec_t exec = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  VALUE(run(exec, number));
  VALUE(run(exec, number));
  VALUE(fetch(again));
  SHOW(cudaFree(again));

  const cudaGraph_t built = newGraph();
  cudaGraphNodeParams general{cudaGraphNodeTypeMemAlloc};
  cudaMemAllocNodeParams parameters{};
  parameters.poolProps.allocType = cudaMemAllocationTypePinned;
  parameters.poolProps.location.type = cudaMemLocationTypeDevice;
  parameters.bytesize = 100;
  std::memcpy(&general.alloc, &parameters, sizeof parameters);
  Node node, release;
  MUST(cudaGraphAddMemAllocNode(&node, built, nullptr, 0, &parameters));
  void* const address = parameters.dptr;
  MUST(cudaGraphAddMemFreeNode(&release, built, &node, 1, address));
  MUST(cudaGraphAddMemAllocNode(&node, built, &release, 1, &parameters));
  VALUE(parameters.dptr == address);
  MUST(cudaGraphAddMemFreeNode(&release, built, &node, 1, address));
  MUST(cudaGraphAddNode(&node, built, &release, nullptr, 1, &general));
  VALUE(general.alloc.dptr == address);
  MUST(cudaGraphAddMemFreeNode(&release, built, &node, 1, address));
  SHOW(cudaGraphAddMemFreeNode(&node, built, &release, 1, address));
  SHOW(cudaGraphLaunch(instantiate(built), stream));
}

cudaError_t addConditional(cudaGraph_t graph, cudaGraphConditionalHandle condition,
                           cudaGraphConditionalNodeType type, unsigned size, cudaGraph_t*& bodies,
                           std::vector<Node> after = {}) {
  cudaGraphNodeParams parameters{cudaGraphNodeTypeConditional};
  parameters.conditional = {condition, type, size};
  Node node;
  const cudaError_t status =
      cudaGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &parameters);
  bodies = parameters.conditional.phGraph_out;
  return status;
}

void conditionals() {
  int *number = zeros(), *value = zeros();
  cudaGraphConditionalHandle condition;
  cudaGraph_t* bodies;
  for (const auto type : {cudaGraphCondTypeIf, cudaGraphCondTypeSwitch}) {
    const cudaGraph_t graph = newGraph();
    MUST(cudaGraphConditionalHandleCreate(&condition, graph));
    void* arguments[] = {&condition, &value};
    const cudaKernelNodeParams call{reinterpret_cast<void*>(choose), 1, 1, 0, arguments};
    Node setter;
    MUST(cudaGraphAddKernelNode(&setter, graph, nullptr, 0, &call));
    MUST(addConditional(graph, condition, type, 2, bodies, {setter}));
    for (int body = 0; body < 2; ++body) addAppend(bodies[body], number, body + 1);
    const cudaGraphExec_t exec = instantiate(graph);
    for (const int chosen : {0, 1, 2}) {
      MUST(cudaMemcpy(value, &chosen, 4, cudaMemcpyDefault));
      VALUE(run(exec, number));
    }
  }

  cudaGraph_t graph = newGraph(), same;
  cudaGraphExec_t exec;
  MUST(cudaGraphConditionalHandleCreate(&condition, graph, 1, cudaGraphCondAssignDefault));
  cudaGraphInstantiateParams parameters{};
  SHOW(cudaGraphInstantiateWithParams(&exec, graph, &parameters));
  VALUE(parameters.result_out);
  SHOW(addConditional(graph, condition, cudaGraphCondTypeWhile, 2, bodies));
  SHOW(addConditional(newGraph(), condition, cudaGraphCondTypeWhile, 1, bodies));
  MUST(addConditional(graph, condition, cudaGraphCondTypeWhile, 1, bodies));
  const cudaGraph_t body = bodies[0];
  const cudaStream_t stream = newStream();
  MUST(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                     cudaStreamCaptureModeGlobal));
  countDown<<<1, 1, 0, stream>>>(condition, value, number);
  MUST(cudaStreamEndCapture(stream, &same));
  VALUE(same == body);
  exec = instantiate(graph);
  for (const int rounds : {3000, 2}) {
    MUST(cudaMemcpy(value, &rounds, 4, cudaMemcpyDefault));
    VALUE(run(exec, number));
  }
  SHOW(cudaGraphClone(&same, graph));
  SHOW(cudaGraphInstantiate(&exec, graph));
  SHOW(addConditional(graph, condition, cudaGraphCondTypeIf, 1, bodies));
}

void userObjects() {
  static std::atomic<int> destroyed;
  const auto settled = [](int expected) {
    for (int tries = 0; tries < (expected != 0 ? 5000 : 20) && destroyed == 0; ++tries)
      usleep(1000);
    return destroyed.load();
  };
  cudaUserObject_t object;
  const cudaHostFn_t destroy = [](void*) { ++destroyed; };
  SHOW(cudaUserObjectCreate(&object, &destroyed, destroy, 0, cudaUserObjectNoDestructorSync));
  SHOW(cudaUserObjectCreate(&object, &destroyed, destroy, 1, 0));
  MUST(cudaUserObjectCreate(&object, &destroyed, destroy, 2, cudaUserObjectNoDestructorSync));
  const cudaGraph_t graph = newGraph();
  MUST(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  MUST(cudaUserObjectRelease(object));
  const cudaGraphExec_t exec = instantiate(graph);
  MUST(cudaGraphDestroy(graph));
  VALUE(settled(0));
  MUST(cudaGraphExecDestroy(exec));
  VALUE(settled(1));
}

}  // namespace

int main(int, char** arguments) {
  return runSection(arguments, {SECTION(structure), SECTION(nodes), SECTION(updates),
                                SECTION(captures), SECTION(memory), SECTION(addressReuse),
                                SECTION(conditionals), SECTION(userObjects)});
}
