// Graphs, built node by node and by capture, and stream-ordered pools.
#include "tests/support/cuda/driver_calls.h"

static void built(CUcontext context, CUstream stream, CUfunction add) {
  CUdeviceptr words = zeroed(32);
  CUgraph graph;
  CUgraphNode fill, kernel, copy, host, late;
  MUST(cuGraphCreate(&graph, 0));
  const CUDA_MEMSET_NODE_PARAMS filling = {words, 0, 0x100, 4, 4, 1};
  MUST(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling, context));
  unsigned amount = 1;
  void* arguments[] = {&words, &amount};
  CUDA_KERNEL_NODE_PARAMS launching = {add, 1, 1, 1, 3, 1, 1, 0, arguments}, launched;
  MUST(cuGraphAddKernelNode(&kernel, graph, &fill, 1, &launching));
  CUDA_MEMCPY3D copying = {}, copied;
  copying.srcMemoryType = copying.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copying.srcDevice = words;
  copying.dstDevice = words + 16;
  copying.WidthInBytes = 8;
  copying.Height = copying.Depth = 1;
  MUST(cuGraphAddMemcpyNode(&copy, graph, &kernel, 1, &copying, context));
  static int calls = 0;
  const CUDA_HOST_NODE_PARAMS calling = {[](void* data) { ++*static_cast<int*>(data); }, &calls};
  MUST(cuGraphAddHostNode(&host, graph, &copy, 1, &calling));
  CUgraphNodeParams general = {CU_GRAPH_NODE_TYPE_KERNEL};
  general.kernel = {add, 1, 1, 1, 1, 1, 1, 0, arguments};
  amount = 0x1000;
#if CUDA_VERSION >= 13000
  MUST(cuGraphAddNode(&late, graph, &host, nullptr, 1, &general));
#else
  MUST(cuGraphAddNode(&late, graph, &host, 1, &general));
#endif

  MUST(cuGraphKernelNodeGetParams(kernel, &launched));
  VALUE(launched.func == add);
  VALUE(launched.blockDimX * 10 + *static_cast<unsigned*>(launched.kernelParams[1]));
  MUST(cuGraphMemcpyNodeGetParams(copy, &copied));
  VALUE(copied.dstDevice - copied.srcDevice + copied.WidthInBytes);
  VALUE(copied.dstMemoryType);
  SHOW(cuGraphKernelNodeGetParams(copy, &launched));

  CUgraphExec executable;
  MUST(cuGraphInstantiate(&executable, graph, 0));
  MUST(cuGraphLaunch(executable, stream));
  printWords("first launch", words, 8);
  amount = 2;
  MUST(cuGraphExecKernelNodeSetParams(executable, kernel, &launching));
  copying.WidthInBytes = 16;
  MUST(cuGraphExecMemcpyNodeSetParams(executable, copy, &copying, context));
  MUST(cuGraphLaunch(executable, stream));
  printWords("after changes", words, 8);
  CUgraphExecUpdateResultInfo outcome;
  MUST(cuGraphExecUpdate(executable, graph, &outcome));
  MUST(cuGraphLaunch(executable, stream));
  printWords("after an update", words, 8);
  VALUE(calls);
  MUST(cuGraphExecDestroy(executable));
  MUST(cuGraphDestroy(graph));
}

static void captured(CUstream stream, CUfunction add) {
  const CUdeviceptr words = zeroed(16);
  CUdeviceptr scratch;
  CUgraph graph;
  CUstreamCaptureStatus status;
  MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  MUST(cuStreamIsCapturing(stream, &status));
  VALUE(status);
  MUST(cuMemAllocAsync(&scratch, 16, stream));
  MUST(cuMemsetD16Async(scratch, 0x0102, 8, stream));
  MUST(launchAdd(add, scratch, 2, 1, stream));
  MUST(cuMemcpyDtoDAsync(words, scratch, 12, stream));
  MUST(cuMemFreeAsync(scratch, stream));
  MUST(cuStreamEndCapture(stream, &graph));
  size_t count = 0;
  MUST(cuGraphGetNodes(graph, nullptr, &count));
  VALUE(count);
  printWords("captured", words, 4);
  CUgraphExec executable;
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters = {};
  MUST(cuGraphInstantiateWithParams(&executable, graph, &parameters));
  MUST(cuGraphLaunch(executable, stream));
  printWords("replayed", words, 4);
}

static void pools(CUstream stream, CUfunction add) {
  CUmemPoolProps properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  CUmemoryPool pool, owner;
  CUdeviceptr words;
  MUST(cuMemPoolCreate(&pool, &properties));
  MUST(cuMemAllocFromPoolAsync(&words, 1024, pool, stream));
  MUST(cuMemsetD32Async(words, 4, 2, stream));
  MUST(launchAdd(add, words, 1, 1, stream));
  printWords("from a pool", words, 2);
  MUST(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, words));
  VALUE(owner == pool);
  cuuint64_t used;
  MUST(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
  VALUE(used);
  MUST(cuMemFreeAsync(words, stream));
  MUST(cuStreamSynchronize(stream));
  MUST(cuMemPoolDestroy(pool));
  MUST(cuDeviceGetDefaultMemPool(&pool, 0));
  SHOW(cuMemPoolDestroy(pool));
}

int main() {
  const CUcontext context = start();
  const CUfunction add = load("add");
  CUstream stream;
  MUST(cuStreamCreate(&stream, 0));
  built(context, stream, add);
  captured(stream, add);
  pools(stream, add);
}
