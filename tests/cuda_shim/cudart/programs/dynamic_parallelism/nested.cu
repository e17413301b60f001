// Kernels that launch kernels and call the device runtime.
// nvcc: -rdc=true
#include "tests/support/cuda/show.h"

#define REPORT(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

__global__ void appendTwice(int* number, int digit) {
  append<<<1, 1>>>(number, digit);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, digit + 1);
}

__global__ void ordered(int* number) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 6);
  appendTwice<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 7);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 9);
  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  appendTwice<<<1, 1>>>(number, 1);
  append<<<1, 1>>>(number, 3);
  cudaEventRecord(event);
  cudaStreamWaitEvent(stream, event, 0);
  appendTwice<<<1, 1, 0, stream>>>(number, 4);
  cudaEventDestroy(event);
  cudaStreamDestroy(stream);
}

__global__ void tree(int* count, int depth) {
  atomicAdd(count, 1);
  if (depth != 0) tree<<<1, 2, 0, cudaStreamFireAndForget>>>(count, depth - 1);
}

__global__ void chain(int* count, int left, bool tail) {
  ++*count;
  if (left != 0) chain<<<1, 1, 0, tail ? cudaStreamTailLaunch : nullptr>>>(count, left - 1, tail);
}

__global__ void calls(int* words) {
  int value = 0;
  cudaStream_t stream;
  cudaEvent_t event;
  REPORT(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
  printf("warp: %d\n", value);
  REPORT(cudaStreamCreateWithFlags(&stream, 0));
  REPORT(cudaEventCreateWithFlags(&event, 0));
  REPORT(cudaGetLastError());
  REPORT(cudaGetLastError());
  append<<<1, 2000>>>(words, 1);
  REPORT(cudaPeekAtLastError());
  printf("%s\n", cudaGetErrorString(cudaErrorInvalidValue));
  int* block;
  REPORT(cudaMalloc(&block, 64));
  REPORT(cudaFree(block));
  REPORT(cudaMalloc(&block, 1ULL << 40));
  cudaFuncAttributes attributes;
  REPORT(cudaFuncGetAttributes(&attributes, append));
  printf("threads: %d\n", attributes.maxThreadsPerBlock);
  // In machine code, the flags go between earlier arguments.
  REPORT(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&value, append, 512, 0, 1));
  printf("blocks: %d\n", value);
}

__global__ void transfers(int* words) {
  REPORT(cudaMemsetAsync(words, 1, 1, nullptr));
  REPORT(cudaMemset2DAsync(words + 1, 8, 2, 1, 2, nullptr));
  REPORT(cudaMemset3DAsync({words + 4, 2, 1, 1}, 3, {1, 1, 2}, nullptr));
  REPORT(cudaMemcpyAsync(words + 2, words, 2, cudaMemcpyDeviceToDevice, nullptr));
  REPORT(cudaMemcpy2DAsync(words + 5, 2, words, 4, 1, 2, cudaMemcpyDeviceToDevice, nullptr));
  REPORT(cudaMemcpyAsync(words + 2, words, 2, cudaMemcpyHostToDevice, nullptr));
}

/// In machine code, cudaLaunchDevice has its last argument, the stream, on the stack.
__global__ void launchFromBuffers(int* numbers) {
  struct Arguments {
    int* number;
    int digit;
  };
  const auto buffer = [&](int index, int digit) {
    void* memory = cudaGetParameterBuffer(alignof(Arguments), sizeof(Arguments));
    *static_cast<Arguments*>(memory) = {numbers + index, digit};
    return memory;
  };
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  REPORT(cudaLaunchDevice((void*)append, buffer(0, 1), 1, 1, 0, nullptr));
  REPORT(cudaLaunchDevice((void*)append, buffer(0, 2), 1, 1, 0, nullptr));
  REPORT(cudaLaunchDevice((void*)append, buffer(0, 3), 1, 2000, 0, nullptr));
  REPORT(cudaLaunchDevice((void*)append, buffer(1, 4), 1, 1, 0, stream));
  REPORT(cudaLaunchDevice((void*)append, buffer(2, 5), 1, 1, 0, cudaStreamTailLaunch));
  REPORT(cudaLaunchDevice((void*)append, buffer(3, 6), 1, 1, 0, cudaStreamFireAndForget));
  REPORT(cudaLaunchDevice((void*)append, buffer(3, 7), 1, 2000, 0, cudaStreamTailLaunch));
  REPORT(cudaGetLastError());
  cudaStreamDestroy(stream);
}

__global__ void launchGraph(cudaGraphExec_t exec, int* number) {
  cudaGraphLaunch(exec, cudaStreamGraphTailLaunch);
  *number = 1;
}

/// In each round a thread takes the word of one in another block, which it must have waited for.
__global__ void rotateWords(unsigned* words, int rounds) {
  const unsigned long long grid = cudaCGGetIntrinsicHandle(cudaCGScopeGrid);
  unsigned size = 0, grids = 0, rank = 0, gridRank = 9;
  cudaCGGetSize(&size, &grids, grid);
  cudaCGGetRank(&rank, &gridRank, grid);
  unsigned word = rank;
  for (int round = 0; round < rounds; ++round) {
    words[rank] = word + 1000;
    cudaCGSynchronize(grid, 0);
    word = words[(rank + 77) % size];
    cudaCGSynchronizeGrid(grid, 0);
  }
  if (blockIdx.x == 2 && blockIdx.y == 1 && threadIdx.x == 3 && threadIdx.y == 1 &&
      threadIdx.z == 1)
    printf("thread %u of %u in grid %u of %u has %u\n", rank, size, gridRank, grids, word);
}

__global__ void gridHandles() {
  const unsigned long long grid = cudaCGGetIntrinsicHandle(cudaCGScopeGrid);
  unsigned threads = 7, grids = 7;
  printf("handles: %d %d\n", grid != 0, cudaCGGetIntrinsicHandle(cudaCGScopeInvalid) != 0);
  REPORT(cudaCGSynchronize(grid, 0));
  REPORT(cudaCGSynchronizeGrid(grid, 0));
  REPORT(cudaCGGetSize(&threads, &grids, grid));
  printf("%u %u\n", threads, grids);
  REPORT(cudaCGGetRank(&threads, &grids, grid));
  printf("%u %u\n", threads, grids);
}

namespace {

void gridGroups() {
  unsigned* words = zeros<unsigned>(240);
  int rounds = 5;
  void* arguments[] = {&words, &rounds};
  MUST(cudaLaunchCooperativeKernel(rotateWords, {3, 2}, {10, 2, 2}, arguments));
  MUST(cudaDeviceSynchronize());
  MUST(cudaLaunchCooperativeKernel(gridHandles, 1, 1, nullptr));
  MUST(cudaDeviceSynchronize());
  gridHandles<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
}

void order() {
  int* number = zeros();
  ordered<<<1, 1>>>(number);
  VALUE(fetch(number));
}

void depth() {
  int* count = zeros(3);
  tree<<<1, 2>>>(count, 8);
  chain<<<1, 1>>>(count + 1, 20, false);
  chain<<<1, 1>>>(count + 2, 1000, true);
  for (int i = 0; i < 3; ++i) VALUE(fetch(count + i));
}

void runtime() {
  calls<<<1, 1>>>(zeros());
  MUST(cudaDeviceSynchronize());
}

void parameterBuffers() {
  int* numbers = zeros(4);
  launchFromBuffers<<<1, 1>>>(numbers);
  for (int i = 0; i < 4; ++i) VALUE(fetch(numbers + i));
}

void memory() {
  int* words = zeros(6);
  const int before[] = {0x11121314, 0x21222324, 0x31323334, 0x41424344, 0x51525354, 0x61626364};
  MUST(cudaMemcpy(words, before, sizeof before, cudaMemcpyDefault));
  transfers<<<1, 1>>>(words);
  for (int i = 0; i < 6; ++i) std::printf("%08x\n", fetch(words + i));
}

void graphs() {
  int* number = zeros();
  const cudaStream_t stream = newStream();
  cudaGraph_t graph;
  cudaGraphExec_t inner, outer;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, stream>>>(number, 2);
  MUST(cudaStreamEndCapture(stream, &graph));
  MUST(cudaGraphInstantiate(&inner, graph, cudaGraphInstantiateFlagDeviceLaunch));
  MUST(cudaGraphUpload(inner, stream));
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launchGraph<<<1, 1, 0, stream>>>(inner, number);
  MUST(cudaStreamEndCapture(stream, &graph));
  MUST(cudaGraphInstantiate(&outer, graph));
  MUST(cudaGraphLaunch(outer, stream));
  append<<<1, 1, 0, stream>>>(number, 3);
  VALUE(fetch(number));
}

}  // namespace

int main(int, char** arguments) {
  return runSection(arguments, {SECTION(order), SECTION(depth), SECTION(runtime), SECTION(memory),
                                SECTION(graphs), SECTION(gridGroups), SECTION(parameterBuffers)});
}
