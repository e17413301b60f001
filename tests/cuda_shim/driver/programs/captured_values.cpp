// A wait for a value and a write of one, captured into a graph that is launched twice.
#include "tests/support/cuda/driver_calls.h"

int main() {
  start();
  CUstream stream;
  void* pinned;
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  MUST(cuMemAllocHost(&pinned, 8));
  const auto words = static_cast<volatile unsigned*>(pinned);
  const auto address = reinterpret_cast<CUdeviceptr>(pinned);
  CUgraph graph;
  CUgraphExec exec;
  MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  MUST(cuStreamWaitValue32(stream, address, 3, CU_STREAM_WAIT_VALUE_EQ));
  MUST(cuStreamWriteValue32(stream, address + 4, 9, 0));
  MUST(cuStreamEndCapture(stream, &graph));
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
