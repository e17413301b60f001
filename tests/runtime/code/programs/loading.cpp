// Loads each file that it is given in each way that the driver API has, and runs its kernel
// `which`. Prints the number that the kernel stores, or else the first call that fails.
#include <fstream>
#include <iterator>
#include <string>

#include "tests/support/cuda/driver_calls.h"

#define TRY(function, ...)                            \
  if (const CUresult failure = function(__VA_ARGS__)) \
  return std::string(#function " ") + nameOf(failure)

static std::string launch(CUfunction which) {
  static CUdeviceptr out = zeroed(4);
  void* arguments[] = {&out};
  unsigned value = 0;
  TRY(cuLaunchKernel, which, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  TRY(cuMemcpyDtoH, &value, out, sizeof value);
  return std::to_string(value);
}

static std::string asModule(const void* image) {
  CUmodule module;
  CUfunction function;
  TRY(cuModuleLoadData, &module, image);
  TRY(cuModuleGetFunction, &function, module, "which");
  return launch(function);
}

static std::string asLibrary(const void* image) {
  CUlibrary library;
  CUkernel kernel;
  CUfunction function;
  TRY(cuLibraryLoadData, &library, image, nullptr, nullptr, 0, nullptr, nullptr, 0);
  TRY(cuLibraryGetKernel, &kernel, library, "which");
  TRY(cuKernelGetFunction, &function, kernel);
  return launch(function);
}

static std::string linked(const std::string& name, std::string image) {
  const std::string suffix = name.substr(name.rfind('.'));
  const CUjitInputType kind = suffix == ".ptx"     ? CU_JIT_INPUT_PTX
                              : suffix == ".cubin" ? CU_JIT_INPUT_CUBIN
                                                   : CU_JIT_INPUT_FATBINARY;
  CUlinkState state;
  void* result;
  TRY(cuLinkCreate, 0, nullptr, nullptr, &state);
  TRY(cuLinkAddData, state, kind, image.data(), image.size() + (kind == CU_JIT_INPUT_PTX),
      name.c_str(), 0, nullptr, nullptr);
  TRY(cuLinkComplete, state, &result, nullptr);
  return asModule(result);
}

int main(int count, char** paths) {
  start();
  CUmoduleLoadingMode mode;
  MUST(cuModuleGetLoadingMode(&mode));
  std::printf("loading is %s\n", mode == CU_MODULE_EAGER_LOADING ? "eager" : "lazy");
  for (int i = 1; i < count; ++i) {
    std::ifstream file(paths[i], std::ios::binary);
    const std::string image{std::istreambuf_iterator<char>(file), {}};
    const std::string name = std::strrchr(paths[i], '/') + 1;
    std::printf("%s as a module: %s\n", name.c_str(), asModule(image.data()).c_str());
    std::printf("%s as a library: %s\n", name.c_str(), asLibrary(image.data()).c_str());
    std::printf("%s linked: %s\n", name.c_str(), linked(name, image).c_str());
  }
}
