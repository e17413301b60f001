// Null pointers where a call needs a structure, a result or a name.
#include "tests/support/cuda/driver_calls.h"

int main() {
  start();
  CUmodule module;
  SHOW(cuMemcpy3D(nullptr));
  SHOW(cuCtxGetCurrent(nullptr));
  SHOW(cuModuleLoad(&module, nullptr));
  SHOW(cuModuleLoadDataEx(&module, kModule, 1, nullptr, nullptr));
  SHOW(cuLaunchKernelEx(nullptr, load("count"), nullptr, nullptr));
}
