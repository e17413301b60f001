// Eight host threads mix streams, pools, graphs and module loads, on all devices. It prints nothing
// but failures. The first argument is the number of rounds.
#include <atomic>
#include <thread>
#include <vector>

#include "tests/support/cuda/show.h"

namespace {

constexpr int kThreads = 8;
constexpr char kPtx[] = R"(.version 8.0
.target sm_75
.address_size 64
.global .u32 step = 1;
.entry bump(.param .u64 word) {
  .reg .b64 %word; .reg .b32 %step;
  ld.param.u64 %word, [word];
  ld.global.u32 %step, [step];
  red.global.add.u32 [%word], %step;
})";

/// What all the threads use at once.
struct Common {
  cudaMemPool_t pool;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaGraphExec_t exec;
  std::atomic<int> calls;
};

void countCall(void* calls) { ++*static_cast<std::atomic<int>*>(calls); }

void bump(cudaKernel_t kernel, int* word, cudaStream_t stream) {
  void* arguments[] = {&word};
  MUST(cudaLaunchKernel(kernel, 2, 3, arguments, 0, stream));
}

cudaGraph_t captureFork(cudaKernel_t kernel, int* word, cudaStream_t stream) {
  const cudaStream_t side = newStream(cudaStreamNonBlocking);
  const cudaEvent_t event = newEvent();
  cudaGraph_t graph;
  void* scratch;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  MUST(cudaMallocAsync(&scratch, 64, stream));
  MUST(cudaEventRecord(event, stream));
  MUST(cudaStreamWaitEvent(side, event, 0));
  bump(kernel, word, stream);
  bump(kernel, word, side);
  MUST(cudaEventRecord(event, side));
  MUST(cudaStreamWaitEvent(stream, event, 0));
  MUST(cudaFreeAsync(scratch, stream));
  MUST(cudaStreamEndCapture(stream, &graph));
  MUST(cudaEventDestroy(event));
  MUST(cudaStreamDestroy(side));
  return graph;
}

void useCommon(Common& common, cudaStream_t stream) {
  void* block;
  MUST(cudaMallocFromPoolAsync(&block, 1000, common.pool, common.stream));
  MUST(cudaMemsetAsync(block, 1, 1000, common.stream));
  MUST(cudaEventRecord(common.event, common.stream));
  MUST(cudaStreamWaitEvent(stream, common.event, 0));
  MUST(cudaFreeAsync(block, stream));
  MUST(cudaGraphLaunch(common.exec, stream));
  MUST(cudaMemPoolTrimTo(common.pool, 0));
}

void playRound(Common& common) {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  cudaGraphExec_t exec;
  int *word, result = 0;
  const cudaStream_t stream = newStream(cudaStreamNonBlocking);
  MUST(cudaLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  MUST(cudaLibraryGetKernel(&kernel, library, "bump"));
  MUST(cudaMallocAsync(&word, sizeof *word, stream));
  MUST(cudaMemsetAsync(word, 0, sizeof *word, stream));
  bump(kernel, word, stream);
  const cudaGraph_t graph = captureFork(kernel, word, stream);
  MUST(cudaGraphInstantiate(&exec, graph, 0));
  MUST(cudaGraphDestroy(graph));
  for (int i = 0; i < 2; ++i) MUST(cudaGraphLaunch(exec, stream));
  MUST(cudaGraphExecDestroy(exec));
  MUST(cudaLibraryUnload(library));
  useCommon(common, stream);
  MUST(cudaMemcpyAsync(&result, word, sizeof result, cudaMemcpyDefault, stream));
  MUST(cudaFreeAsync(word, stream));
  MUST(cudaStreamSynchronize(stream));
  MUST(cudaStreamDestroy(stream));
  if (result != 30) VALUE(result);
}

}  // namespace

int main(int count, char** arguments) {
  const int rounds = count > 1 ? std::atoi(arguments[1]) : 10;
  Common common{.stream = newStream(cudaStreamNonBlocking), .event = newEvent()};
  cudaGraph_t graph;
  cudaGraphNode_t node;
  const cudaHostNodeParams call{countCall, &common.calls};
  int devices = 0;
  MUST(cudaGetDeviceCount(&devices));
  MUST(cudaDeviceGetDefaultMemPool(&common.pool, 0));
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphAddHostNode(&node, graph, nullptr, 0, &call));
  MUST(cudaGraphInstantiate(&common.exec, graph, 0));

  std::vector<std::thread> threads;
  for (int index = 0; index < kThreads; ++index) {
    threads.emplace_back([&, index] {
      MUST(cudaSetDevice(index % devices));
      for (int round = 0; round < rounds; ++round) playRound(common);
    });
  }
  for (std::thread& thread : threads) thread.join();
  if (common.calls != kThreads * rounds) VALUE(common.calls);
}
