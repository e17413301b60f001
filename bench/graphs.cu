// Times each graph call on graphs of n and 10 n nodes. Ten times the size should cost about ten
// times the time and memory.
//
//   margay run -- build/bin/cuda_graphs [N]
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

__global__ void count(int* total) { atomicAdd(total, 1); }

namespace {

#define MUST(...)                                                             \
  if (const cudaError_t status = (__VA_ARGS__)) {                             \
    std::fprintf(stderr, "%s: %s\n", #__VA_ARGS__, cudaGetErrorName(status)); \
    std::exit(1);                                                             \
  }

using Node = cudaGraphNode_t;
enum Shape { kChain, kFanOut, kFanIn };
constexpr const char* kShapeNames[] = {"chain", "fan-out", "fan-in"};

struct Figure {
  char name[32];
  double value;
};

/// Builds, changes and runs graphs of one shape and size, and writes Figures to a file.
class Trial {
 public:
  Trial(Shape shape, int size, int file) : shape_(shape), size_(size), file_(file), nodes_(size) {
    MUST(cudaMalloc(&total_, sizeof *total_));
    MUST(cudaStreamCreateWithPriority(&urgent_, 0, -1));
    count<<<1, 1>>>(total_);
    MUST(cudaDeviceSynchronize());
    // Node 0 is the hub of a fan.
    for (int i = 1; i < size; ++i) ends_.push_back({shape == kChain ? i - 1 : 0, i});
    for (auto& [from, to] : ends_) {
      if (shape == kFanIn) std::swap(from, to);
    }
  }

  void run() {
    const double before = peakMebibytes();
    edit();
    capture();
    allocate();
    report("memory, MiB", peakMebibytes() - before);
  }

 private:
  static double peakMebibytes() {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024.0;
  }

  void report(const char* name, double value) const {
    Figure figure{{}, value};
    std::snprintf(figure.name, sizeof figure.name, "%s", name);
    if (write(file_, &figure, sizeof figure) < 0) std::exit(1);
  }

  /// In milliseconds of the CPU, which other processes disturb less than the clock's.
  template <class Work>
  void time(const char* name, Work work) {
    const std::clock_t start = std::clock();
    work();
    report(name, (std::clock() - start) * 1e3 / CLOCKS_PER_SEC);
  }

  template <class Work>
  void timeEach(const char* name, Work work) {
    time(name, [&] { std::for_each(nodes_.begin(), nodes_.end(), work); });
  }

  void launch(const char* name, cudaGraphExec_t exec, cudaStream_t stream) {
    int total = 0;
    MUST(cudaMemset(total_, 0, sizeof total));
    time(name, [&] {
      MUST(cudaGraphLaunch(exec, stream));
      MUST(cudaMemcpy(&total, total_, sizeof total, cudaMemcpyDefault));
    });
    MUST(total == size_ ? cudaSuccess : cudaErrorUnknown);
  }

  void edit() {
    void* arguments[] = {&total_};
    const cudaKernelNodeParams kernel{reinterpret_cast<void*>(count), 1, 1, 0, arguments};
    cudaGraph_t graph, clone;
    cudaGraphExec_t exec;
    MUST(cudaGraphCreate(&graph, 0));
    const auto eachEdge = [&](auto call) {
      for (const auto [from, to] : ends_) MUST(call(graph, &nodes_[from], &nodes_[to], nullptr, 1));
    };
    timeEach("add nodes",
             [&](Node& node) { MUST(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel)); });
    time("add edges", [&] { eachEdge(cudaGraphAddDependencies); });
    time("remove edges", [&] { eachEdge(cudaGraphRemoveDependencies); });
    eachEdge(cudaGraphAddDependencies);
    timeEach("count nodes and edges", [&](Node node) {
      size_t number;
      MUST(cudaGraphGetNodes(graph, nullptr, &number));
      MUST(cudaGraphNodeGetDependencies(node, nullptr, nullptr, &number));
    });
    time("clone", [&] { MUST(cudaGraphClone(&clone, graph)); });
    timeEach("find in clone",
             [&](Node node) { MUST(cudaGraphNodeFindInClone(&node, node, clone)); });
    time("instantiate", [&] { MUST(cudaGraphInstantiate(&exec, graph)); });
    launch("launch", exec, nullptr);
    launch("launch with priority", exec, urgent_);
    timeEach("set parameters",
             [&](Node node) { MUST(cudaGraphExecKernelNodeSetParams(exec, node, &kernel)); });
    time("update", [&] {
      cudaGraphExecUpdateResultInfo result;
      MUST(cudaGraphExecUpdate(exec, clone, &result));
    });
    nest(graph, kernel);
    time("destroy", [&] {
      MUST(cudaGraphExecDestroy(exec));
      MUST(cudaGraphDestroy(clone));
    });
    std::reverse(nodes_.begin(), nodes_.end());
    timeEach("destroy nodes", [&](Node node) { MUST(cudaGraphDestroyNode(node)); });
  }

  void nest(cudaGraph_t graph, const cudaKernelNodeParams& kernel) {
    cudaGraph_t outer, inner;
    cudaGraphExec_t exec;
    Node child;
    MUST(cudaGraphCreate(&outer, 0));
    MUST(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, graph));
    MUST(cudaGraphChildGraphNodeGetGraph(child, &inner));
    MUST(cudaGraphInstantiate(&exec, outer));
    timeEach("set nested parameters", [&](Node node) {
      MUST(cudaGraphNodeFindInClone(&node, node, inner));
      MUST(cudaGraphExecKernelNodeSetParams(exec, node, &kernel));
    });
    MUST(cudaGraphExecDestroy(exec));
    MUST(cudaGraphDestroy(outer));
  }

  /// A fan has a stream for each node.
  void capture() {
    std::vector<cudaStream_t> streams(shape_ == kChain ? 0 : size_ - 1);
    for (cudaStream_t& stream : streams) MUST(cudaStreamCreate(&stream));
    cudaEvent_t fork, join;
    MUST(cudaEventCreate(&fork));
    MUST(cudaEventCreate(&join));
    cudaGraph_t graph;
    time("capture", [&] {
      MUST(cudaStreamBeginCapture(urgent_, cudaStreamCaptureModeGlobal));
      for (int i = shape_ == kChain ? size_ : shape_ == kFanOut; i > 0; --i)
        count<<<1, 1, 0, urgent_>>>(total_);
      MUST(cudaEventRecord(fork, urgent_));
      for (const cudaStream_t stream : streams) {
        cudaStreamCaptureStatus capturing;
        MUST(cudaStreamWaitEvent(stream, fork));
        MUST(cudaStreamIsCapturing(stream, &capturing));
        count<<<1, 1, 0, stream>>>(total_);
        MUST(cudaEventRecord(join, stream));
        MUST(cudaStreamWaitEvent(urgent_, join));
      }
      if (shape_ == kFanIn) count<<<1, 1, 0, urgent_>>>(total_);
      MUST(cudaStreamEndCapture(urgent_, &graph));
    });
    MUST(cudaGraphDestroy(graph));
  }

  void allocate() {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    time("allocation nodes", [&] {
      MUST(cudaStreamBeginCapture(urgent_, cudaStreamCaptureModeGlobal));
      for (int i = 0; i < size_ / 2; ++i) {
        void* memory;
        MUST(cudaMallocAsync(&memory, 256 << i % 8, urgent_));
        MUST(cudaFreeAsync(memory, urgent_));
      }
      MUST(cudaStreamEndCapture(urgent_, &graph));
      MUST(cudaGraphInstantiate(&exec, graph));
      MUST(cudaGraphLaunch(exec, urgent_));
      MUST(cudaDeviceSynchronize());
    });
  }

  const Shape shape_;
  const int size_, file_;
  std::vector<Node> nodes_;
  std::vector<std::pair<int, int>> ends_;
  int* total_ = nullptr;
  cudaStream_t urgent_ = nullptr;
};

/// The least of three trials, each in a process of its own.
std::vector<Figure> measure(Shape shape, int size) {
  std::vector<Figure> least;
  for (int round = 0; round < 3; ++round) {
    int ends[2], status = 1;
    std::fflush(stdout);
    if (pipe(ends) != 0) std::exit(1);
    if (fork() == 0) {
      Trial(shape, size, ends[1]).run();
      std::exit(0);
    }
    close(ends[1]);
    Figure figure;
    for (size_t i = 0; read(ends[0], &figure, sizeof figure) == sizeof figure; ++i) {
      if (round == 0) least.push_back(figure);
      least[i].value = std::min(least[i].value, figure.value);
    }
    close(ends[0]);
    if (wait(&status) < 0 || status != 0) std::exit(1);
  }
  return least;
}

}  // namespace

int main(int argc, char** argv) {
  const int size = std::max(argc > 1 ? std::atoi(argv[1]) : 10000, 2);
  for (const Shape shape : {kChain, kFanOut, kFanIn}) {
    const std::vector<Figure> small = measure(shape, size), large = measure(shape, 10 * size);
    std::printf("%-24s %9d %9d  ratio\n", kShapeNames[shape], size, 10 * size);
    for (size_t i = 0; i < small.size(); ++i) {
      std::printf("  %-22s %9.1f %9.1f %6.1f\n", small[i].name, small[i].value, large[i].value,
                  large[i].value / small[i].value);
    }
  }
}
