// A process's life with the device: libraries, per-thread streams, a reset, a fork, and an exit
// while a kernel still runs.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

__managed__ int total = 5;

__global__ void add(int amount) { atomicAdd(&total, amount); }
__global__ void forever(volatile int* never) {
  while (*never == 0) __nanosleep(1000);
}

static const char kPtx[] = R"(.version 8.0
.target sm_75
.address_size 64
.global .u32 answer = 41;
.entry bump() { red.global.add.u32 [answer], 1; }
)";

static void show(const char* what, cudaError_t status) {
  std::printf("%s: %s\n", what, cudaGetErrorName(status));
}

static void useLibrary() {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  void* address;
  int answer = 0;
  cudaLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0);
  show("missing kernel", cudaLibraryGetKernel(&kernel, library, "other"));
  cudaLibraryGetKernel(&kernel, library, "bump");
  cudaLaunchKernel(kernel, 1, 1, nullptr);
  cudaLibraryGetGlobal(&address, nullptr, library, "answer");
  cudaMemcpy(&answer, address, sizeof answer, cudaMemcpyDefault);
  std::printf("answer: %d\n", answer);
  cudaLibraryUnload(library);
  show("unloaded kernel", cudaLaunchKernel(kernel, 1, 1, nullptr));
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  useLibrary();

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  total = 100;
  cudaDeviceReset();
  show("stream from before the reset", cudaStreamQuery(stream));

  int* never;
  cudaMallocAsync(&never, sizeof *never, nullptr);
  cudaMemset(never, 0, sizeof *never);
  forever<<<2, 1>>>(never);
  std::thread([] {
    add<<<2, 3>>>(1);
    cudaStreamSynchronize(nullptr);
  }).join();
  std::printf("total: %d\n", total);

  if (fork() == 0) {
    show("in a child", cudaDeviceSynchronize());
    return 0;
  }
  int status = -1;
  wait(&status);
  std::printf("child's status: %d\n", status);
}
