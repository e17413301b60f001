// Kernels whose results depend on the schedule, kernels that wait, and kernels that never end.
// The argument names a case. No case looks at an error, unless it says so.
#include <cuda.h>
#include <cuda_runtime.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define EACH_THREAD (blockIdx.x * blockDim.x + threadIdx.x)

volatile int* words;  // Zeroed, and mapped into the host.

// ---- Faults that the usual order hides ----

__global__ void lacksBarrier(volatile int* out) {
  __shared__ int value;
  if (threadIdx.x == 0) value = 0;
  __syncthreads();
  if (threadIdx.x == 0) value = 1;
  if (threadIdx.x == 32) *out = *(volatile int*)&value;
}
__global__ void lacksAtomic(volatile int* out) {
  if (threadIdx.x % 32 == 0) *out += 1;
}
__global__ void lastWins(volatile int* out, int first) { *out = first + blockIdx.x; }
__global__ void hashOrder(int* out) {
  const long long start = clock64();
  while (clock64() - start < threadIdx.x * 50) continue;
  atomicAdd(out, atomicAdd(out + 1, 1) * EACH_THREAD);
}

// ---- Correct waits ----

__device__ __noinline__ unsigned delay(unsigned state, int rounds) {
#pragma unroll 1
  for (int i = 0; i < rounds; ++i) state = state * 1664525 + 1013904223;
  return state;
}

// The last block releases the others.
__global__ void waitInLoop(volatile int* flag, int rounds) {
  unsigned state = threadIdx.x;
  if (blockIdx.x == gridDim.x - 1) *flag = 1;
  while (*flag == 0) state = delay(state, rounds);
  flag[1] = state | 1;
}
__global__ void waitAtBarrier(volatile int* flag, int releaser, int rounds) {
  __shared__ int seen;
  unsigned state = threadIdx.x;
  if (blockIdx.x == releaser) *flag = 1;
  for (bool done = false; !done;) {
    if (threadIdx.x == 0) seen = *flag;
    __syncthreads();
    done = seen != 0;
    state = delay(state, rounds);
    __syncthreads();
  }
  flag[1] = state | 1;
}
// Lanes take turns, and each backs off for a time of its own.
__global__ void takeTurns(volatile int* turn, int rounds) {
  unsigned state = 0;
  while (*turn != threadIdx.x) state = delay(state, rounds + threadIdx.x);
  __syncwarp(__activemask());
  turn[1] = state | 1;
  *turn = threadIdx.x + 1;
}
__global__ void lookBack(volatile int* sums) {
  while (blockIdx.x != 0 && sums[blockIdx.x - 1] == 0) continue;
  sums[blockIdx.x] = blockIdx.x != 0 ? sums[blockIdx.x - 1] + 1 : 1;
}
__global__ void answerHost(volatile int* box) {
  for (int round = 1; round <= 3; ++round) {
    box[0] = round;
    while (box[1] != round) continue;
  }
}

// ---- Runaways ----

__global__ void tight(volatile int* out, unsigned step) {
  unsigned value = 1;
  while (value != 0) out[1] = value = value * step + 2;  // at: tight
  *out = 1;
}
__global__ void spin(volatile int* flag) {
  while (threadIdx.x < 16 && *flag == 0) continue;  // at: spin
  __syncthreads();                                  // at: afterSpin
  flag[1] = 1;
}
__device__ __noinline__ int tree(int depth) {
  return depth == 0 ? 1 : tree(depth - 1) ^ (tree(depth - 1) * depth) ^ clock();
}
__global__ void recurse(volatile int* out, int depth) { *out = tree(depth); }
__global__ void nothing(volatile int* out) { *out = 0; }  // at: nothing
__global__ void again() { again<<<1, 1, 0, cudaStreamTailLaunch>>>(); }
__global__ void parent(volatile int* out) { tight<<<1, 32>>>(out, 1); }

cudaStream_t newStream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

void loopForEver(bool withKernel) {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  loop.conditional = {0, cudaGraphCondTypeWhile, 1};
  cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
  cudaGraphNode_t node;
#if CUDART_VERSION >= 13000
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop);
#else
  cudaGraphAddNode(&node, graph, nullptr, 0, &loop);
#endif
  void* arguments[] = {&words};
  const cudaKernelNodeParams kernel{(void*)nothing, 1, 1, 0, arguments};
  if (withKernel) cudaGraphAddKernelNode(&node, loop.conditional.phGraph_out[0], 0, 0, &kernel);
  cudaGraphExec_t exec;
  cudaGraphInstantiate(&exec, graph);
  cudaGraphLaunch(exec, 0);
}

void answerKernel(bool asking) {
  answerHost<<<1, 1>>>(words);
  for (int round = 1; round <= 3; ++round) {
    while (words[0] != round) asking ? cudaStreamQuery(0) : 0;
    words[1] = round;
  }
}

void waitEveryWay() {
  int slot = 0;
  for (const int rounds : {0, 100, 100000}) {
    waitInLoop<<<3, 32>>>(words + (slot += 2), rounds);
    waitAtBarrier<<<3, 64>>>(words + (slot += 2), 2, rounds);
    waitAtBarrier<<<1, 64, 0, newStream()>>>(words + (slot += 2), -1, rounds);
    lastWins<<<1, 1, 0, newStream()>>>(words + slot, 1);
    takeTurns<<<1, 4>>>(words + (slot += 2), rounds);
  }
  lookBack<<<600, 1>>>(words + 100);
  cudaDeviceSynchronize();
  for (int each = 2; each <= slot; each += 2) words[0] += words[each] != 0 && words[each + 1] != 0;
  words[0] += words[699];
}

void waitForValue() {
  void* wait = nullptr;
  cudaGetDriverEntryPointByVersion("cuStreamWaitValue32", &wait, 12000, cudaEnableDefault);
  reinterpret_cast<decltype(&cuStreamWaitValue32)>(wait)(nullptr, CUdeviceptr(words), 1, 0);
}

void hang() {
  tight<<<1, 1>>>(words, 1);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

void CUDART_CB fromHost(void*) { words[0] = words[0] * 10 + 3; }

const struct {
  const char* name;
  void (*run)();
} kCases[] = {
    {"barrier", [] { lacksBarrier<<<1, 64>>>(words); }},
    {"warps", [] { lacksAtomic<<<1, 256>>>(words); }},
    {"blocks", [] { lacksAtomic<<<8, 1>>>(words); }},
    {"order", [] { lastWins<<<8, 1>>>(words, 0); }},
    {"streams",
     [] {
       for (int number = 0; number < 4; ++number) lastWins<<<1, 1, 0, newStream()>>>(words, number);
     }},
    {"everything",
     [] {
       for (int number = 0; number < 3; ++number) {
         const cudaStream_t stream = newStream();
         hashOrder<<<5, 96, 0, stream>>>((int*)words);
         cudaLaunchHostFunc(stream, fromHost, nullptr);
         hashOrder<<<2, 64, 0, stream>>>((int*)words);
         cudaStreamQuery(stream);
       }
     }},
    {"waits", waitEveryWay},
    {"watching", [] { answerKernel(false); }},
    {"asking", [] { answerKernel(true); }},
    {"tight", [] { tight<<<20, 256>>>(words, 1); }},
    {"spin", [] { spin<<<2, 64>>>(words); }},
    {"spinAtBarrier", [] { waitAtBarrier<<<2, 64>>>(words, -1, 0); }},
    {"spinWithLoop", [] { waitAtBarrier<<<1, 32>>>(words, -1, 100000); }},
    {"recursion", [] { recurse<<<1, 1>>>(words, 50); }},
    {"grid", [] { nothing<<<dim3(1 << 30, 1 << 15), 1>>>(words); }},
    {"child", [] { parent<<<1, 1>>>(words); }},
    {"tail", [] { again<<<1, 1>>>(); }},
    {"graph", [] { loopForEver(true); }},
    {"emptyGraph", [] { loopForEver(false); }},
    {"value", waitForValue},
    {"return", hang},
    {"_exit", [] { hang(), fflush(stdout), _exit(0); }},
    {"reset", [] { hang(), cudaDeviceReset(), printf("%d\n", cudaFree(0)), exit(77); }},
    {"stuck",
     [] {
       for (tight<<<1, 1>>>(words, 1); words[0] == 0;) usleep(1000);
     }},
};

int main(int, char** argv) {
  cudaHostAlloc((void**)&words, 4096, cudaHostAllocMapped);
  memset((void*)words, 0, 4096);
  cudaDeviceSetLimit(cudaLimitStackSize, 16384);
  for (const auto& each : kCases) {
    if (strcmp(each.name, argv[1]) != 0) continue;
    each.run();
    cudaDeviceSynchronize();
    printf("%d\n", words[0]);
    return 0;
  }
  return 2;
}
