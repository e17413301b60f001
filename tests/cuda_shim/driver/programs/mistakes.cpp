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
  SHOW(cuModuleLoad(&module, "/"));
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

/// What a context has goes with it.
static void functionOfADestroyedContext() {
  const CUcontext context = newContext();
  const CUfunction add = load("add");
  MUST(cuCtxDestroy(context));
  SHOW(launchAdd(add, zeroed(4), 1, 1));
  SHOW(cuCtxSynchronize());
}

int main() {
  start();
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
