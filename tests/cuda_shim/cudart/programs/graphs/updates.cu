// What may take a node's place in an executable graph.
#include <functional>
#include <vector>

#include "tests/support/cuda/sweep.h"

__device__ char table[256];

__global__ void touch(int* word) { *word = 1; }

__global__ void gate(volatile int* open) {
  for (int turn = 0; turn < 1'000'000 && *open == 0; ++turn) __nanosleep(1000);
}

namespace {

/// Makes a node in a graph.
using Maker = std::function<cudaGraphNodeParams()>;

cudaGraph_t graphOf(cudaGraphNodeParams parameters, cudaGraphNode_t* node) {
  const cudaGraph_t graph = newGraph();
  MUST(cudaGraphAddNode(node, graph, nullptr, nullptr, 0, &parameters));
  return graph;
}

struct Case {
  std::string name;
  Maker make;
};

/// A row for each node, with what cudaGraphExecUpdate makes of each other one, as a dot or the
/// number of the reason, and then with what cudaGraphExecNodeSetParams does.
void everyUpdate(const std::vector<Case>& cases) {
  for (const Case& old : cases) {
    Row row("%-28s", old.name.c_str());
    for (const bool whole : {true, false}) {
      for (const Case& fresh : cases) {
        cudaGraphNode_t node, unused;
        cudaGraphExec_t exec;
        const cudaGraph_t graph = graphOf(old.make(), &node), next = graphOf(fresh.make(), &unused);
        MUST(cudaGraphInstantiate(&exec, graph));
        if (cudaGraphExecUpdateResultInfo info{}; whole) {
          row.put(codeOf(cudaGraphExecUpdate(exec, next, &info)) == 0 ? '.' : '0' + info.result);
        } else {
          cudaGraphNodeParams parameters = fresh.make();
          row.add(cudaGraphExecNodeSetParams(exec, node, &parameters));
        }
        MUST(cudaGraphExecDestroy(exec));
        MUST(cudaGraphDestroy(graph));
        MUST(cudaGraphDestroy(next));
      }
      if (whole) row.gap();
    }
  }
}

Maker copying(char* to, char* from, cudaExtent extent, cudaMemcpyKind kind = cudaMemcpyDefault,
              size_t pitch = 64, cudaArray_t array = nullptr) {
  return [=] {
    cudaGraphNodeParams node{cudaGraphNodeTypeMemcpy};
    node.memcpy.copyParams = {
        nullptr, {}, {from, pitch, pitch, 4}, array, {}, {to, pitch, pitch, 4}, extent, kind};
    return node;
  };
}

Maker filling(char* to, unsigned size, size_t width, size_t height, size_t pitch = 64) {
  return [=] {
    cudaGraphNodeParams node{cudaGraphNodeTypeMemset};
    node.memset = {to, pitch, 1, size, width, height};
    return node;
  };
}

void copiesOfOtherMemory() {
  const Buffers targets, sources;
  std::vector<Case> cases;
  for (size_t to = 0; to < 5; ++to) {
    for (size_t from = 0; from < 5; ++from) {
      cases.push_back({std::string(Buffers::kNames[to]) + " from " + Buffers::kNames[from],
                       copying(targets.begin()[to], sources.begin()[from], {8, 1, 1})});
    }
  }
  everyUpdate(cases);
}

void copiesOfOtherShapes() {
  char *a = zeros<char>(1 << 24), *b = zeros<char>(1 << 24), *pooled, *pinned;
  MUST(cudaMallocAsync(&pooled, 4096, nullptr));
  MUST(cudaMallocHost(&pinned, 1 << 24));
  const cudaArray_t array = newArray({64, 4}, 8), second = newArray({64, 4}, 8);
  everyUpdate({
      {"a row", copying(a, b, {8, 1, 1})},
      {"the other way", copying(b, a, {8, 1, 1})},
      {"a longer row", copying(a, b, {33, 1, 1})},
      {"a long row", copying(a, b, {1 << 24, 1, 1}, cudaMemcpyDefault, 1 << 24)},
      {"with a direction", copying(a, b, {8, 1, 1}, cudaMemcpyDeviceToDevice)},
      {"to a pool", copying(pooled, b, {8, 1, 1})},
      {"two rows", copying(a, b, {8, 2, 1})},
      {"two rows elsewhere", copying(b, a, {8, 2, 1})},
      {"three rows", copying(a, b, {8, 3, 1})},
      {"two whole rows", copying(a, b, {64, 2, 1})},
      {"two slices", copying(a, b, {8, 2, 2})},
      {"to an array", copying(nullptr, b, {8, 1, 1}, cudaMemcpyDefault, 64, array)},
      {"to another array", copying(nullptr, b, {8, 1, 1}, cudaMemcpyDefault, 64, second)},
      {"from the host", copying(a, pinned, {8, 1, 1})},
      {"the same, with a direction", copying(a, pinned, {8, 1, 1}, cudaMemcpyHostToDevice)},
      {"much from the host", copying(a, pinned, {1 << 24, 1, 1}, cudaMemcpyDefault, 1 << 24)},
      {"two rows from the host", copying(a, pinned, {8, 2, 1})},
  });
}

/// Device memory that cuMemCreate made.
char* mapped() {
  constexpr size_t kBytes = 2 << 20;
  const CUmemAllocationProp properties{
      CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE}};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle;
  CUdeviceptr address;
  CODE(cuMemCreate(&handle, kBytes, &properties, 0));
  CODE(cuMemAddressReserve(&address, kBytes, 0, 0, 0));
  CODE(cuMemMap(address, kBytes, 0, handle, 0));
  CODE(cuMemSetAccess(address, kBytes, &access, 1));
  return reinterpret_cast<char*>(address);
}

void otherAllocators() {
  char *plain = zeros<char>(256), *other = zeros<char>(256), *pooled, *pooledToo, *pinned, *symbol;
  MUST(cudaMallocAsync(&pooled, 256, nullptr));
  MUST(cudaMallocAsync(&pooledToo, 256, nullptr));
  MUST(cudaMallocHost(&pinned, 256));
  MUST(cudaGetSymbolAddress(reinterpret_cast<void**>(&symbol), table));
  const std::pair<const char*, char*> places[] = {{"plain", plain},         {"a symbol", symbol},
                                                  {"pinned", pinned},       {"a pool", pooled},
                                                  {"that pool", pooledToo}, {"mapped", mapped()}};
  std::vector<Case> targets, sources, fromHost, filled;
  for (const auto& [name, memory] : places) {
    targets.push_back({std::string("to ") + name, copying(memory, other, {8, 1, 1})});
    sources.push_back({std::string("from ") + name, copying(other, memory, {8, 1, 1})});
    fromHost.push_back({std::string("host to ") + name, copying(memory, pinned + 64, {8, 1, 1})});
    filled.push_back({std::string("fill ") + name, filling(memory, 1, 16, 1)});
  }
  for (const auto& cases : {targets, sources, fromHost, filled}) everyUpdate(cases);
}

void capturedCopies() {
  const Buffers one, two;
  char *a = one.device, *b = two.device;
  const cudaStream_t s = newStream();
  const cudaMemcpyKind any = cudaMemcpyDefault;
  using Call = std::pair<const char*, std::function<int()>>;
#define CALL(...) Call(#__VA_ARGS__, [&]() -> int { return __VA_ARGS__; })
  const Call calls[] = {
      CALL(cudaMemcpyAsync(a, b, 8, any, s)),
      CALL(cudaMemcpyAsync(a, one.pinned, 16, any, s)),
      CALL(cudaMemcpyAsync(a, b, 8, cudaMemcpyDeviceToDevice, s)),
      CALL(cudaMemcpyAsync(b, one.managed, 16, cudaMemcpyDeviceToDevice, s)),
      CALL(cudaMemcpyAsync(a, one.pinned, 8, cudaMemcpyHostToDevice, s)),
      CALL(cudaMemcpyAsync(b, one.pageable, 8, cudaMemcpyHostToDevice, s)),
      CALL(cudaMemcpyAsync(one.pinned, a, 8, cudaMemcpyDeviceToHost, s)),
      CALL(cudaMemcpyAsync(one.pinned, two.pinned, 8, cudaMemcpyHostToHost, s)),
      CALL(cudaMemcpyToSymbolAsync(table, one.pinned, 8, 0, cudaMemcpyHostToDevice, s)),
      CALL(cudaMemcpy2DAsync(a, 64, b, 64, 8, 1, any, s)),
      CALL(cudaMemcpy2DAsync(a, 64, b, 64, 8, 2, any, s)),
      CALL(cudaMemcpy2DAsync(a, 64, b + 256, 64, 8, 2, any, s)),
      CALL(cudaMemcpy2DAsync(a + 256, 64, b, 64, 8, 2, any, s)),
      CALL(cudaMemcpy2DAsync(a, 128, b, 64, 8, 2, any, s)),
      CALL(cudaMemcpy2DAsync(a, 8, b, 8, 8, 2, any, s)),
      CALL(cudaMemcpy2DAsync(b, 8, a, 8, 8, 2, any, s)),
      CALL(cudaMemsetAsync(a, 1, 16, s)),
      CALL(cudaMemset2DAsync(a, 8, 1, 8, 2, s)),
      CALL(cudaMemset2DAsync(a, 16, 1, 8, 2, s)),
  };
  const auto capture = [&](const Call& call) {
    cudaGraph_t graph;
    MUST(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
    MUST(cudaError_t(call.second()));
    MUST(cudaStreamEndCapture(s, &graph));
    return graph;
  };
  for (const Call& old : calls) {
    Row row("%-80s", old.first);
    for (const Call& fresh : calls) {
      cudaGraphExec_t exec;
      cudaGraphExecUpdateResultInfo info{};
      MUST(cudaGraphInstantiate(&exec, capture(old)));
      row.put(codeOf(cudaGraphExecUpdate(exec, capture(fresh), &info)) == 0 ? '.'
                                                                            : '0' + info.result);
    }
  }
}

void fills() {
  const Buffers buffers;
  char *a = zeros<char>(1 << 24), *b = buffers.device;
  everyUpdate({
      {"bytes", filling(a, 1, 16, 1)},
      {"bytes elsewhere", filling(b, 1, 16, 1)},
      {"odd bytes", filling(a + 1, 1, 13, 1)},
      {"many bytes", filling(a, 1, 1 << 24, 1, 0)},
      {"words", filling(a, 4, 4, 1)},
      {"pinned", filling(buffers.pinned, 1, 16, 1)},
      {"managed", filling(buffers.managed, 1, 16, 1)},
      {"two rows", filling(a, 1, 16, 2)},
      {"two rows elsewhere", filling(b, 1, 16, 2)},
      {"two rows of words", filling(a, 4, 4, 2)},
      {"two longer rows", filling(a, 1, 32, 2)},
      {"another pitch", filling(a, 1, 16, 2, 128)},
      {"three rows", filling(a, 1, 16, 3)},
  });
}

void kernelAttributes() {
  int* word = zeros();
  void* arguments[] = {&word};
  const auto graphWith = [&](int variant) {
    const cudaKernelNodeParams launch{reinterpret_cast<void*>(touch), 2, 1, 0, arguments};
    const cudaGraph_t graph = newGraph();
    cudaGraphNode_t node;
    MUST(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
    cudaLaunchAttributeValue value{};
    if (variant == 1) value.priority = -1;
    if (variant == 2) value.cooperative = 1;
    if (variant == 3) value.clusterDim = {2, 1, 1};
    const cudaLaunchAttributeID ids[] = {cudaLaunchAttributePriority, cudaLaunchAttributePriority,
                                         cudaLaunchAttributeCooperative,
                                         cudaLaunchAttributeClusterDimension};
    MUST(cudaGraphKernelNodeSetAttribute(node, ids[variant], &value));
    return graph;
  };
  for (const int flags : {0, int{cudaGraphInstantiateFlagUseNodePriority}}) {
    Row row("plain, priority, cooperative, cluster, with flags %d", flags);
    for (int old = 0; old < 4; ++old) {
      for (int fresh = 0; fresh < 4; ++fresh) {
        cudaGraphExec_t exec;
        cudaGraphExecUpdateResultInfo info{};
        MUST(cudaGraphInstantiate(&exec, graphWith(old), flags));
        const int code = codeOf(cudaGraphExecUpdate(exec, graphWith(fresh), &info));
        row.put(code == 0 ? '.' : '0' + info.result);
      }
      row.gap();
    }
  }
}

/// An update that is allowed takes effect, also inside a child graph, but not in a launch in
/// flight.
void nestedNodes() {
  int* words = zeros(4);
  cudaGraphNode_t inner, child;
  const cudaGraph_t graph = newGraph();
  cudaGraph_t body;
  cudaGraphExec_t exec;
  const auto fillWord = [&](int index) {
    return filling(reinterpret_cast<char*>(words + index), 4, 1, 1)();
  };
  MUST(cudaGraphAddChildGraphNode(&child, graph, nullptr, 0, graphOf(fillWord(0), &inner)));
  MUST(cudaGraphChildGraphNodeGetGraph(child, &body));
  MUST(cudaGraphNodeFindInClone(&inner, inner, body));
  MUST(cudaGraphInstantiate(&exec, graph));
  int* open = nullptr;
  MUST(cudaMallocHost(&open, sizeof *open));
  *open = 0;
  gate<<<1, 1>>>(open);
  MUST(cudaGraphLaunch(exec, nullptr));
  for (const int index : {1, 2}) {
    cudaGraphNodeParams parameters = fillWord(index);
    CODE(cudaGraphExecNodeSetParams(exec, inner, &parameters));
  }
  MUST(cudaGraphLaunch(exec, nullptr));
  *static_cast<volatile int*>(open) = 1;
  for (int i = 0; i < 4; ++i) VALUE(fetch(words + i));
}

void otherContexts() {
  char *a = zeros<char>(256), *b = zeros<char>(256);
  CUcontext second;
  CUdeviceptr foreign;
  CODE(cuCtxCreate(&second, nullptr, 0, 0));
  CODE(cuMemAlloc(&foreign, 256));
  CODE(cuCtxPopCurrent(nullptr));
  char* c = reinterpret_cast<char*>(foreign);
  everyUpdate({{"a copy", copying(a, b, {8, 1, 1})},
               {"to another context", copying(c, b, {8, 1, 1})},
               {"from another context", copying(a, c, {8, 1, 1})}});
  everyUpdate({{"a fill", filling(a, 1, 16, 1)}, {"in another context", filling(c, 1, 16, 1)}});
}

}  // namespace

int main(int, char** arguments) {
  return runSection(arguments,
                    {SECTION(copiesOfOtherMemory), SECTION(copiesOfOtherShapes),
                     SECTION(otherAllocators), SECTION(capturedCopies), SECTION(fills),
                     SECTION(kernelAttributes), SECTION(nestedNodes), SECTION(otherContexts)});
}
