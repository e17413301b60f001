// Waits for values and writes of them, captured into graphs.
#include <cuda_runtime.h>

#include <vector>

#include "tests/support/cuda/driver_calls.h"

using Operation = CUstreamBatchMemOpParams;

static CUstream stream;
static CUdeviceptr address;
static volatile unsigned* words;

static Operation write32(int word, unsigned value) {
  Operation operation{};
  operation.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, address + 4 * word, {value}};
  return operation;
}

static Operation write64(int word, unsigned value) {
  Operation operation = write32(word, value);
  operation.operation = CU_STREAM_MEM_OP_WRITE_VALUE_64;
  return operation;
}

static Operation wait32(int word, unsigned value, unsigned condition) {
  Operation operation{};
  operation.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, address + 4 * word, {value}, condition};
  return operation;
}

static Operation barrier() {
  Operation operation{};
  operation.memoryBarrier = {CU_STREAM_MEM_OP_BARRIER, CU_STREAM_MEMORY_BARRIER_TYPE_SYS};
  return operation;
}

static CUgraph captured(std::vector<Operation> batch) {
  CUgraph graph = nullptr;
  MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  MUST(cuStreamBatchMemOp(stream, batch.size(), batch.data(), 0));
  MUST(cuStreamEndCapture(stream, &graph));
  return graph;
}

static CUgraphNode showNodes(const char* label, CUgraph graph) {
  CUgraphNode nodes[4] = {};
  size_t count = 4;
  MUST(cuGraphGetNodes(graph, nodes, &count));
  std::printf("%s:", label);
  for (size_t i = 0; i < count; ++i) {
    CUgraphNodeType type;
    MUST(cuGraphNodeGetType(nodes[i], &type));
    std::printf(" type %d", type);
  }
  std::printf("\n");
  return nodes[0];
}

static void showUpdate(const char* label, std::vector<Operation> old,
                       std::vector<Operation> fresh) {
  CUgraphExec exec;
  CUgraphExecUpdateResultInfo info{};
  MUST(cuGraphInstantiate(&exec, captured(old), 0));
  const char* result = nameOf(cuGraphExecUpdate(exec, captured(fresh), &info));
  std::printf("update of %s: %s %d\n", label, result, info.result);
}

static void showInstantiation(const char* label, CUgraph graph, unsigned flags) {
  CUgraphExec exec;
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters{flags};
  const char* result = nameOf(cuGraphInstantiateWithParams(&exec, graph, &parameters));
  std::printf("%s: %s %d\n", label, result, parameters.result_out);
}

static void eachLaunchWaits() {
  CUgraph graph;
  CUgraphExec exec;
  MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  MUST(cuStreamWaitValue32(stream, address, 3, CU_STREAM_WAIT_VALUE_EQ));
  MUST(cuStreamWriteValue32(stream, address + 4, 9, 0));
  MUST(cuStreamEndCapture(stream, &graph));
  showNodes("two calls", graph);
  MUST(cuGraphInstantiate(&exec, graph, 0));
  for (int round = 0; round < 2; ++round) {
    words[0] = words[1] = 0;
    MUST(cuGraphLaunch(exec, stream));
    const char* early = nameOf(cuStreamQuery(stream));
    const unsigned before = words[1];
    words[0] = 3;
    MUST(cuStreamSynchronize(stream));
    std::printf("%s %u %u\n", early, before, words[1]);
  }
}

static void batches() {
  const CUgraph graph = captured({write32(2, 1), barrier(), write32(3, 2)});
  const CUgraphNode node = showNodes("a batch", graph);
  cudaGraphNodeType type;
  SHOW(cudaGraphNodeGetType(node, &type));
  showNodes("a barrier", captured({barrier()}));
  CUgraphExec exec;
  CUgraphExecUpdateResultInfo info{};
  MUST(cuGraphInstantiate(&exec, graph, 0));
  SHOW(cuGraphNodeSetEnabled(exec, node, 1));
  MUST(cuGraphLaunch(exec, stream));
  SHOW(cuGraphExecUpdate(exec, captured({write32(4, 3), barrier(), write32(5, 4)}), &info));
  MUST(cuGraphLaunch(exec, stream));
  MUST(cuStreamSynchronize(stream));
  std::printf("%u %u %u %u\n", words[2], words[3], words[4], words[5]);

  Operation unused = write32(2, 1);
  SHOW(cuStreamBatchMemOp(stream, 0, &unused, 0));
  CUgraph empty;
  MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(cuStreamBatchMemOp(stream, 0, &unused, 0));
  SHOW(cuStreamWriteValue32(stream, address + 1, 0, 0));
  SHOW(cuStreamEndCapture(stream, &empty));
  if (empty != nullptr) showNodes("nothing", empty);
}

static void writesWithoutBarriers() {
  constexpr unsigned kNoBarrier = CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER;
  Operation narrow = write32(0, 1), wide = write64(0, 1);
  narrow.writeValue.flags = wide.writeValue.flags = kNoBarrier;
  for (const bool capturing : {false, true}) {
    CUgraph graph;
    if (capturing) MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    SHOW(cuStreamWriteValue32(stream, address, 1, kNoBarrier));
    SHOW(cuStreamWriteValue64(stream, address, 1, kNoBarrier));
    SHOW(cuStreamBatchMemOp(stream, 1, &narrow, 0));
    SHOW(cuStreamBatchMemOp(stream, 1, &wide, 0));
    MUST(capturing ? cuStreamEndCapture(stream, &graph) : cuStreamSynchronize(stream));
  }
}

// None of these graphs is launched.
static void rules(CUcontext context) {
  constexpr unsigned kEqual = CU_STREAM_WAIT_VALUE_EQ, kAnd = CU_STREAM_WAIT_VALUE_AND;
  showUpdate("a wait's word", {wait32(0, 1, kEqual)}, {wait32(1, 2, kEqual)});
  showUpdate("the condition", {wait32(0, 1, kEqual)}, {wait32(0, 1, kAnd)});
  showUpdate("a wait to a write", {wait32(0, 1, 0)}, {write32(0, 1)});
  showUpdate("the width", {write32(0, 1)}, {write64(0, 1)});
  showUpdate("one to two", {write32(0, 1)}, {write32(0, 1), write32(1, 1)});
  showUpdate("two to one", {write32(0, 1), write32(1, 1)}, {write32(0, 1)});
  showUpdate("a write to a barrier", {write32(0, 1)}, {barrier()});
  showUpdate("the barriers", {write32(0, 1)}, {write32(0, 1), barrier()});
  showInstantiation("for the device", captured({write32(0, 1)}),
                    CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH);

  CUgraph outer;
  CUgraphNode node;
  CUgraphNodeParams branch{CU_GRAPH_NODE_TYPE_CONDITIONAL};
  MUST(cuGraphCreate(&outer, 0));
  MUST(cuGraphConditionalHandleCreate(&branch.conditional.handle, outer, context, 0, 0));
  branch.conditional.size = 1;
  branch.conditional.ctx = context;
#if CUDA_VERSION >= 13000
  MUST(cuGraphAddNode(&node, outer, nullptr, nullptr, 0, &branch));
#else
  MUST(cuGraphAddNode(&node, outer, nullptr, 0, &branch));
#endif
  SHOW(cuGraphAddChildGraphNode(&node, branch.conditional.phGraph_out[0], nullptr, 0,
                                captured({write32(0, 1)})));
  showInstantiation("in a conditional", outer, 0);
}

int main() {
  const CUcontext context = start();
  void* pinned;
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  MUST(cuMemAllocHost(&pinned, 32));
  words = static_cast<unsigned*>(std::memset(pinned, 0, 32));
  address = reinterpret_cast<CUdeviceptr>(pinned);
  eachLaunchWaits();
  batches();
  writesWithoutBarriers();
  rules(context);
}
