// Limits, the device's heap and printf, registered memory, textures that are not there, and what a
// fault leaves behind.
#include <sys/mman.h>
#include <unistd.h>

#include <cassert>

#include "tests/support/cuda/lines_of.h"
#include "tests/support/cuda/sweep.h"

__global__ void nothing() {}
__global__ void poke(volatile char* byte) { *byte = 7; }
__global__ void trap() { __trap(); }
__global__ void mayAssert(int fails) { assert(!fails); }
__global__ void mayFree(void* block) { free(block); }

__global__ void mayAllocate(void** block, size_t bytes) {
  if (bytes != 0) *block = malloc(bytes);
}

__global__ void printLines(int count) {
  for (int i = 0; i < count; ++i) printf("line %d\n", i);
}

__global__ void fetchTexel(cudaTextureObject_t texture, int* texel) {
  *texel = tex1Dfetch<int>(texture, 1);
}

__global__ void filterTexel(cudaTextureObject_t texture, float4* texel) {
  *texel = tex2D<float4>(texture, 1.5F, 1.5F);
}

__global__ void writeAndRead(cudaSurfaceObject_t surface, int* texel) {
  surf2Dwrite(5, surface, 4, 1);
  *texel = surf2Dread<int>(surface, 4, 1);
}

namespace {

void limits() {
  for (int number = cudaLimitPrintfFifoSize; number <= 10; ++number) {
    const auto limit = static_cast<cudaLimit>(number);
    const auto show = [&] {
      size_t value = 0;
      const int code = codeOf(cudaDeviceGetLimit(&value, limit));
      std::printf(code == 0 ? "%zu" : "[%zu]", code == 0 ? value : code);
    };
    Row row("limit %d", number);
    show();
    for (const size_t value : {0, 33, 129, 524289, 4194305, 40000000}) {
      if (limit == cudaLimitDevRuntimePendingLaunchCount && value > 129) continue;
      row.gap();
      if (row.add(cudaDeviceSetLimit(limit, value))) show();
    }
  }
}

void limitsAfterKernels() {
  const auto show = [](const char* after) {
    Row row("printf, heap and launches after %s", after);
    row.add(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 << 20));
    row.add(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    row.add(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
    MUST(cudaDeviceReset());
  };
  cudaFuncAttributes attributes;
  MUST(cudaFuncGetAttributes(&attributes, printLines));
  MUST(cudaFuncGetAttributes(&attributes, mayAllocate));
  nothing<<<1, 1>>>();
  show("loading");
  printLines<<<1, 1>>>(0);
  show("printf");
  mayAssert<<<1, 1>>>(0);
  show("assert");
  mayAllocate<<<1, 1>>>(nullptr, 0);
  show("malloc");
  mayFree<<<1, 1>>>(nullptr);
  show("free");
}

void heap() {
  void** result = zeros<void*>();
  mayAllocate<<<1, 1>>>(result, 64);
  char* block = static_cast<char*>(fetch(result));
  CODE(cudaMemset(block, 0, 64));
  CODE(cudaMemset2DAsync(block, 16, 0, 8, 2));
  for (char* memory : Buffers()) {
    Row row("copies");
    row.add(cudaMemcpy(block, memory, 8, cudaMemcpyDefault));
    row.add(cudaMemcpyAsync(memory, block, 8, cudaMemcpyDeviceToHost));
    row.add(cudaMemcpy2D(memory, 16, block, 16, 8, 2, cudaMemcpyDefault));
    row.add(cuMemcpy(addressOf(memory), addressOf(block), 8));
  }
  cudaPointerAttributes attributes;
  CODE(cudaPointerGetAttributes(&attributes, block));
  VALUE(attributes.type);
  CODE(cuMemGetAddressRange(nullptr, nullptr, addressOf(block)));
  CODE(cudaFree(block));
  for (const size_t kibibytes : {8192, 7680, 7168}) {
    mayAllocate<<<1, 1>>>(result, kibibytes << 10);
    std::printf("a block of %zu KiB: %d\n", kibibytes, fetch(result) != nullptr);
  }
}

char* pages(int protection) {
  return static_cast<char*>(mmap(nullptr, 1 << 16, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void registeringProtectedPages() {
  char* device = zeros<char>(64);
  for (const int protection : {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE}) {
    for (const unsigned flags : {0, 1, 2, 4, 8}) {
      char* host = pages(protection);
      Row row("protection %d, flags %u", protection, flags);
      if (!row.add(cudaHostRegister(host, 1 << 16, flags))) continue;
      row.add(cudaMemcpy(device, host, 8, cudaMemcpyDefault));
      row.add(cudaMemcpy(host, device, 8, cudaMemcpyDefault));
      row.add(cudaMemset(host, 0, 8));
      unsigned given = 0;
      row.add(cudaHostGetFlags(&given, host));
      std::printf(" %u", given);
    }
  }
  char* host = pages(PROT_READ | PROT_WRITE);
  mprotect(host + 8192, 4096, PROT_READ);
  CODE(cudaHostRegister(host, 1 << 16, 0));
  munmap(host + 4096, 4096);
  CODE(cudaHostRegister(host, 8192, 0));
  CODE(cudaHostRegister(host + 8192, 8192, cudaHostRegisterReadOnly));
  poke<<<1, 1>>>(host + 12288);
  CODE(cudaDeviceSynchronize());
}

void registeringPartsOfPages() {
  char *host = pages(PROT_READ | PROT_WRITE), *device = zeros<char>(8192);
  CODE(cudaHostRegister(host + 100, 100, 0));
  for (const int offset : {99, 100, 199, 200}) {
    Row row("at %d", offset);
    void* pointer;
    row.add(cudaHostGetDevicePointer(&pointer, host + offset, 0));
    row.add(cudaMemcpy(device, host + offset, 2, cudaMemcpyDefault));
    row.add(cudaMemset(host + offset, 0, 1));
  }
  CODE(cudaHostRegister(host + 50, 100, 0));
  CODE(cudaHostRegister(host + 4000, 1000, 0));
  CODE(cudaHostRegister(host + 500, 10, cudaHostRegisterReadOnly));
  CODE(cudaHostUnregister(host));
  CODE(cudaHostUnregister(host + 100));
  for (const int offset : {0, 150, 8191, 8192}) {
    poke<<<1, 1>>>(host + offset);
    CODE(cudaDeviceSynchronize());
    VALUE(host[offset]);
  }
}

void fullPrintfBuffer() {
  MUST(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 512 << 10));
  const auto print = [](int blocks, int threads, int count) {
    return linesOf([&] {
      printLines<<<blocks, threads>>>(count);
      MUST(cudaDeviceSynchronize());
    });
  };
  VALUE(print(16, 128, 1));
  VALUE(print(100, 128, 1) < 12800);
  VALUE(print(1, 1, 2000));
}

void printfWithoutWaiting() {
  printLines<<<1, 1>>>(1);
  usleep(1'000'000);
  std::puts("the end");
}

/// Which calls write what a kernel that has ended printed. A GPU's driver also does so every 0.1 s,
/// so a call writes it only if it does so each time.
void callsThatWritePrintf() {
  const Buffers buffers;
  const cudaStream_t stream = newStream(cudaStreamNonBlocking), other = newStream();
  const cudaEvent_t event = newEvent();
  volatile int* const done = reinterpret_cast<int*>(buffers.pinned);
  const char* const code = ".version 7.8\n.target sm_75\n.address_size 64\n.entry e() { ret; }";
  CUmodule modules[3];
  nothing<<<1, 1>>>();
  const auto writes = [&](auto call) {
    int always = 1;
    for (int round = 0; round < 3; ++round) {
      *done = 0;
      always &= linesOf([&] {
        printLines<<<1, 1, 0, stream>>>(1);
        cudaEventRecord(event, stream);
        cuStreamWriteValue32(stream, addressOf(buffers.pinned), 1, 0);
        while (*done == 0) usleep(100);
        call(round);
      });
      linesOf(cudaDeviceSynchronize);
    }
    return always;
  };
#define WRITES(...) std::printf("%d %s\n", writes([&](int round) { __VA_ARGS__; }), #__VA_ARGS__)
  WRITES(nothing<<<1, 1, 0, stream>>>());
  WRITES(cudaStreamQuery(stream));
  WRITES(cudaEventQuery(event));
  WRITES(cudaEventSynchronize(event));
  WRITES(cudaStreamSynchronize(other));
  WRITES(cudaMemcpy(buffers.device, buffers.device + 8, 8, cudaMemcpyDefault));
  WRITES(cudaMemset(buffers.device, 0, 8));
  WRITES(cudaMemcpyAsync(buffers.pageable, buffers.device, 8, cudaMemcpyDefault, other));
  WRITES(cudaFree(nullptr));
  WRITES(cuModuleLoadData(&modules[round], code));
  WRITES(cuModuleUnload(modules[round]));
}

void missingTextures() {
  int *texel = zeros(), *memory = zeros(64);
  float4* colour = zeros<float4>();
  MUST(cudaMemset(memory, 1, 256));
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {memory, cudaCreateChannelDesc<int>(), 256};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  MUST(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  const auto read = [&](cudaTextureObject_t handle) {
    MUST(cudaMemset(texel, 9, 4));
    fetchTexel<<<1, 1>>>(handle, texel);
    return fetch(texel);
  };
  VALUE(read(0));
  VALUE(read(77));
  filterTexel<<<1, 1>>>(0, colour);
  VALUE(fetch(colour).w);
  writeAndRead<<<1, 1>>>(0, texel);
  VALUE(fetch(texel));
  MUST(cudaFree(memory));
  VALUE(read(texture));
  MUST(cudaDestroyTextureObject(texture));
  VALUE(read(texture));
  fetchTexel<<<1, 1>>>(0x12345678, texel);
  CODE(cudaDeviceSynchronize());
}

void faultInAnotherContext() {
  const CUcontext primary = currentContext();
  CUcontext bystander, culprit;
  CUdeviceptr memory;
  CODE(cuCtxCreate(&bystander, nullptr, 0, 0));
  CODE(cuCtxCreate(&culprit, nullptr, 0, 0));
  trap<<<1, 1>>>();
  CODE(cuCtxSynchronize());
  CODE(cuCtxSetCurrent(bystander));
  CODE(cuMemAlloc(&memory, 64));
  CODE(cuCtxDestroy(culprit));
  CODE(cuCtxDestroy(bystander));
  CODE(cuCtxCreate(&culprit, nullptr, 0, 0));
  CODE(cuCtxSetCurrent(primary));
  CODE(cudaDeviceSynchronize());
}

void resetAfterFault() {
  poke<<<1, 1>>>(nullptr);
  CODE(cudaDeviceSynchronize());
  CODE(cudaSetDevice(0));
  CODE(cudaDeviceReset());
  void* memory;
  cudaDeviceProp properties;
  CUcontext context;
  CODE(cudaMalloc(&memory, 8));
  CODE(cudaSetDevice(0));
  CODE(cudaGetDeviceProperties(&properties, 0));
  CODE(cudaDeviceReset());
  CODE(cuDevicePrimaryCtxRetain(&context, 0));
}

void valuesInMemory() {
  for (char* memory : Buffers()) {
    Row row("write, wait, flush");
    row.add(cuStreamWriteValue32(nullptr, addressOf(memory), 1, 0));
    row.add(cuStreamWaitValue32(nullptr, addressOf(memory), 1, 0));
    row.add(cuStreamWaitValue32(nullptr, addressOf(memory), 1, CU_STREAM_WAIT_VALUE_FLUSH));
  }
  CUstreamBatchMemOpParams flush{CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES};
  CODE(cuStreamBatchMemOp(nullptr, 1, &flush, 0));
  CODE(cudaDeviceSynchronize());
}

void batchesOfAdvice() {
  const Buffers buffers;
  const cudaStream_t stream = newStream();
  for (char* memory : buffers) {
    Row row("prefetch, discard, both");
    for (const int mistake : {0, 1, 2, 3, 4, 5}) {
      void* pointer = memory;
      size_t size = mistake == 1 ? 0 : 4096, first = mistake == 2;
      cudaMemLocation place{cudaMemLocationTypeDevice, mistake == 3 ? 9 : 0};
      const cudaStream_t in = mistake == 4 ? nullptr : stream;
      const int flags = mistake == 5;
      row.add(cudaMemPrefetchBatchAsync(&pointer, &size, 1, &place, &first, 1, flags, in));
      row.add(cudaMemDiscardBatchAsync(&pointer, &size, 1, flags, in));
      row.add(
          cudaMemDiscardAndPrefetchBatchAsync(&pointer, &size, 1, &place, &first, 1, flags, in));
      row.gap();
    }
  }
  int last = 9;
  CODE(cudaDeviceSynchronize());
  CODE(cudaMemRangeGetAttribute(&last, 4, cudaMemRangeAttributeLastPrefetchLocation,
                                buffers.managed, 4096));
  VALUE(last);
}

}  // namespace

int main(int, char** arguments) {
  return runSection(
      arguments,
      {SECTION(limits), SECTION(limitsAfterKernels), SECTION(heap),
       SECTION(registeringProtectedPages), SECTION(registeringPartsOfPages),
       SECTION(fullPrintfBuffer), SECTION(printfWithoutWaiting), SECTION(callsThatWritePrintf),
       SECTION(missingTextures), SECTION(faultInAnotherContext), SECTION(resetAfterFault),
       SECTION(valuesInMemory), SECTION(batchesOfAdvice)});
}
