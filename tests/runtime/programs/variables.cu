// What CUDA's environment variables change.
//
// An H100 (driver 580.178.04, CUDA 13.0) gave the answers for one device and for blocking launches.
// It waited for a fill of 2 GiB, though an H200 did not for this small one. The answers for several
// devices follow from the programming guide.
#include <cuda.h>
#include <unistd.h>

#include "tests/support/cuda/show.h"

/// Prints each device's bus, or else what calls answer.
static void devices() {
  int count = -1, counted = -1;
  const cudaError_t first = cudaGetLastError();
  if (const cudaError_t status = cudaGetDeviceCount(&count)) {
    const int again = cudaGetLastError(), started = cuInit(0);
    std::printf("%d %d %d %d %d %d %d\n", first, status, count, again, cudaFree(nullptr), started,
                cuDeviceGetCount(&count));
    return;
  }
  cuDeviceGetCount(&counted);
  for (int ordinal = 0; ordinal < counted; ++ordinal) {
    cudaDeviceProp properties{};
    char id[32] = {};
    int found = -1;
    MUST(cudaGetDeviceProperties(&properties, ordinal));
    MUST(cudaDeviceGetPCIBusId(id, sizeof id, ordinal));
    MUST(cudaDeviceGetByPCIBusId(&found, id));
    MUST(cudaSetDevice(ordinal));
    std::printf("%d", found == ordinal && fetch(zeros()) == 0 ? properties.pciBusID : -1);
  }
  std::puts(counted == count && cudaSetDevice(count) == cudaErrorInvalidDevice ? "" : " and more");
}

__global__ void put(int* where) { *where = 1; }

/// Prints, for each kind of work, whether the call waited for the stream.
static void blocking() {
  const cudaStream_t stream = newStream(cudaStreamNonBlocking);
  int *device = zeros(2), *pinned = nullptr;
  MUST(cudaMallocHost(&pinned, sizeof *pinned));
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  put<<<1, 1, 0, stream>>>(device);
  MUST(cudaStreamEndCapture(stream, &graph));
  MUST(cudaGraphInstantiateWithFlags(&exec, graph, 0));
  const auto show = [&](auto call) {
    static volatile bool returned, waited;
    returned = false;
    const auto hold = [](void*) {
      for (int naps = 0; naps < 200 && !returned; ++naps) usleep(1000);
      waited = !returned;
    };
    MUST(cudaLaunchHostFunc(stream, hold, nullptr));
    call();
    returned = true;
    MUST(cudaStreamSynchronize(stream));
    std::printf("%d", waited);
  };
  show([&] { put<<<1, 1, 0, stream>>>(device); });
  show([&] { MUST(cudaGraphLaunch(exec, stream)); });
  show([&] { MUST(cudaMemsetAsync(device, 0, 4, stream)); });
  show([&] { MUST(cudaMemcpyAsync(device, device + 1, 4, cudaMemcpyDefault, stream)); });
  show([&] { MUST(cudaMemcpyAsync(device, pinned, 4, cudaMemcpyDefault, stream)); });
  show([&] { MUST(cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDefault, stream)); });
  show([] {});
  std::puts("");
}

static void fault() {
  put<<<1, 1>>>(nullptr);
  const int launched = cudaGetLastError();
  std::printf("%d %d\n", launched, cudaDeviceSynchronize());
}

static void persisting() {
  size_t bytes = 0;
  MUST(cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize));
  std::printf("%zu\n", bytes);
}

int main(int, char** arguments) {
  return runSection(arguments,
                    {SECTION(devices), SECTION(blocking), SECTION(fault), SECTION(persisting)});
}
