// The dependencies that a capture keeps when streams wait for each other.
#include <map>
#include <random>
#include <vector>

#include "tests/support/cuda/show.h"

__global__ void nothing() {}

namespace {

/// Streams in one capture. Nodes are numbered in the order of their launches.
class Capture {
 public:
  explicit Capture(int streams) {
    for (int i = 0; i < streams; ++i) streams_.push_back(newStream());
    MUST(cudaStreamBeginCapture(streams_[0], cudaStreamCaptureModeGlobal));
    for (int i = 1; i < streams; ++i) wait(i, 0);
  }

  void launch(int stream) {
    nothing<<<1, 1, 0, streams_[stream]>>>();
    const size_t number = numbers_.size();
    numbers_[frontier(stream).at(0)] = number;
  }

  void wait(int stream, int other) {
    MUST(cudaEventRecord(event_, streams_[other]));
    MUST(cudaStreamWaitEvent(streams_[stream], event_));
  }

  void show(int stream) {
    std::printf("[");
    for (const cudaGraphNode_t node : frontier(stream)) std::printf(" %zu", numbers_.at(node));
    std::printf(" ]");
  }

  size_t countEdges() {
    for (size_t i = 1; i < streams_.size(); ++i) wait(0, i);
    cudaGraph_t graph;
    MUST(cudaStreamEndCapture(streams_[0], &graph));
    size_t edges = 0;
#if CUDART_VERSION >= 13000
    MUST(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
#else
    MUST(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
#endif
    return edges;
  }

 private:
  std::vector<cudaGraphNode_t> frontier(int stream) {
    cudaStreamCaptureStatus state;
    const cudaGraphNode_t* nodes = nullptr;
    size_t count = 0;
#if CUDART_VERSION >= 13000
    MUST(cudaStreamGetCaptureInfo(streams_[stream], &state, nullptr, nullptr, &nodes, nullptr,
                                  &count));
#else
    MUST(cudaStreamGetCaptureInfo(streams_[stream], &state, nullptr, nullptr, &nodes, &count));
#endif
    return {nodes, nodes + count};
  }

  std::vector<cudaStream_t> streams_;
  cudaEvent_t event_ = newEvent();
  std::map<cudaGraphNode_t, size_t> numbers_;
};

size_t edgesOfRounds(int rounds, int branches, int depth) {
  Capture capture(1 + branches);
  for (int round = 0; round < rounds; ++round) {
    for (int branch = 1; branch <= branches; ++branch) capture.wait(branch, 0);
    for (int branch = 1; branch <= branches; ++branch) {
      for (int i = 0; i < depth; ++i) capture.launch(branch);
      capture.wait(0, branch);
    }
  }
  return capture.countEdges();
}

void forkAndJoin() {
  VALUE(edgesOfRounds(3, 1, 1));
  VALUE(edgesOfRounds(300, 1, 1));
  VALUE(edgesOfRounds(300, 1, 2));
  VALUE(edgesOfRounds(100, 3, 1));
  VALUE(edgesOfRounds(100, 3, 4));
}

/// "2" is a launch in stream 2, and "2<0" has it wait for stream 0.
void randomWaits() {
  std::mt19937 random(1);
  for (int round = 0; round < 24; ++round) {
    const int streams = 2 + round / 6;
    Capture capture(streams);
    for (int step = 0; step < 10 + round; ++step) {
      const int stream = random() % streams, other = random() % streams;
      if (random() % 5 < 2) {
        capture.launch(stream);
        std::printf("%d ", stream);
      } else {
        capture.wait(stream, other);
        std::printf("%d<%d", stream, other);
        capture.show(stream);
        std::printf(" ");
      }
    }
    std::printf("%zu edges\n", capture.countEdges());
  }
}

}  // namespace

int main(int, char** arguments) {
  return runSection(arguments, {SECTION(forkAndJoin), SECTION(randomWaits)});
}
