// Mistakes that may crash a GPU's driver. Here each returns an error, and the program goes on.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>

#include "tests/support/cuda/driver_calls.h"

static const char* const kSpin = PTX_HEADER ".entry spin() { AGAIN: bra AGAIN; }";

static void staleHandles() {
  CUmodule module;
  CUfunction function;
  CUstream stream;
  CUevent event;
  CUlinkState link;
  MUST(cuModuleLoadData(&module, kModule));
  MUST(cuModuleGetFunction(&function, module, "count"));
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuEventCreate(&event, 0));
  MUST(cuLinkCreate(0, nullptr, nullptr, &link));
  SHOW(cuModuleUnload(CUmodule(stream)));
  SHOW(cuCtxSetCurrent(CUcontext(module)));
  SHOW(cuStreamSynchronize(CUstream(&module)));
  SHOW(cuMemRelease(CUmemGenericAllocationHandle(event)));
  MUST(cuModuleUnload(module));
  MUST(cuStreamDestroy(stream));
  MUST(cuEventDestroy(event));
  MUST(cuLinkDestroy(link));
  SHOW(cuModuleUnload(module));
  SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  SHOW(cuStreamDestroy(stream));
  SHOW(cuEventRecord(event, nullptr));
  SHOW(cuLinkComplete(link, nullptr, nullptr));
}

static void badArguments() {
  const CUdeviceptr words = zeroed(64);
  CUdeviceptr pointer;
  CUmodule module;
  CUmemGenericAllocationHandle handle;
  size_t pitch;
  SHOW(cuMemsetD32(words, 1, (size_t{1} << 62) + 1));
  SHOW(cuMemsetD2D8(words, ~size_t{0}, 1, 1, 3));
  SHOW(cuMemAllocPitch(&pointer, &pitch, size_t{1} << 40, size_t{1} << 40, 4));
  SHOW(cuMemUnmap(words, ~size_t{0} << 21));
  SHOW(cuMemcpy3D(nullptr));
  SHOW(cuCtxGetCurrent(nullptr));
  SHOW(cuModuleLoad(&module, nullptr));
  SHOW(cuModuleLoad(&module, "/"));
  SHOW(cuModuleLoadDataEx(&module, kModule, 1, nullptr, nullptr));
  SHOW(cuLaunchKernelEx(nullptr, load("count"), nullptr, nullptr));
  void* const file = reinterpret_cast<void*>(long{open("/dev/zero", O_RDWR)});
  SHOW(cuMemImportFromShareableHandle(&handle, file, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));

  char log[9] = "12345678";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(4)};
  CUlinkState link;
  MUST(cuLinkCreate(2, options, values, &link));
  std::string archive = "!<arch>\n" + std::string(48, ' ') + "99999     `\n";
  SHOW(cuLinkAddData(link, CU_JIT_INPUT_LIBRARY, archive.data(), archive.size(), "a", 0, 0, 0));
  std::printf("%s|%s\n", log, log + 4);
  printWords("untouched", words, 2);
}

static CUcontext newContext() {
  CUcontext context;
#if CUDA_VERSION >= 13000
  MUST(cuCtxCreate(&context, nullptr, 0, 0));
#else
  MUST(cuCtxCreate(&context, 0, 0));
#endif
  return context;
}

/// What a context has goes with it.
static void functionOfADestroyedContext() {
  const CUcontext context = newContext();
  const CUfunction add = load("add");
  MUST(cuCtxDestroy(context));
  SHOW(launchAdd(add, zeroed(4), 1, 1));
  SHOW(cuCtxSynchronize());
}

/// A fault does not.
static void faultInAContext(CUcontext primary) {
  const CUcontext context = newContext();
  CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READ};
  const size_t page = 2 << 20;
  CUdeviceptr base;
  CUmemGenericAllocationHandle handle;
  MUST(cuMemAddressReserve(&base, 2 * page, 0, 0, 0));
  MUST(cuMemCreate(&handle, page, &properties, 0));
  MUST(cuMemMap(base, page, 0, handle, 0));
  MUST(cuMemSetAccess(base, page, &access, 1));
  SHOW(cuMemcpyDtoH(&properties, base + page - 4, 8));
  const CUfunction add = load("add");
  MUST(launchAdd(add, base, 1, 1));
  SHOW(cuCtxSynchronize());
  SHOW(cuMemAlloc(&base, 4));
  MUST(cuCtxPushCurrent(context));
  MUST(cuCtxDestroy(context));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxDestroy(context));
  MUST(cuCtxSetCurrent(primary));
  SHOW(cuCtxSynchronize());
}

int main(int argc, char**) {
  const CUcontext primary = start();
  if (argc > 1) return faultInAContext(primary), 0;
  staleHandles();
  badArguments();
  functionOfADestroyedContext();
  MUST(cuLaunchKernel(load("spin", kSpin), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  if (fork() == 0) {
    SHOW(cuInit(0));
    SHOW(cuCtxSynchronize());
    return 0;
  }
  int status = -1;
  wait(&status);
  VALUE(status);
}
