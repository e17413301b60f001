// Links the files that its arguments name, and prints what their kernel computes.
#include "tests/support/cuda/driver_calls.h"

static CUjitInputType typeOf(const char* path) {
  const char* extension = std::strrchr(path, '.') + 1;
  switch (*extension) {
    case 'a': return CU_JIT_INPUT_LIBRARY;
    case 'c': return CU_JIT_INPUT_CUBIN;
    case 'f': return CU_JIT_INPUT_FATBINARY;
    case 'o': return CU_JIT_INPUT_OBJECT;
    default: return CU_JIT_INPUT_PTX;
  }
}

int main(int count, char** paths) {
  start();
  CUlinkState link;
  void* image = nullptr;
  MUST(cuLinkCreate(0, nullptr, nullptr, &link));
  for (int i = 1; i < count; ++i)
    MUST(cuLinkAddFile(link, typeOf(paths[i]), paths[i], 0, nullptr, nullptr));
  MUST(cuLinkComplete(link, &image, nullptr));
  if (image == nullptr) return 0;
  const CUfunction run = load("run", image);
  MUST(cuLinkDestroy(link));
  const CUdeviceptr out = zeroed(4);
  MUST(launchAdd(run, out, 1, 5));
  printWords("linked", out, 1);
}
