// Kernels, functions and modules: which handle is good where and for how long, whose attributes
// win, and the compiler's options.
#include <string>

#include "tests/support/cuda/driver_calls.h"

__device__ int variable = 5;
extern "C" __global__ void own() { ++variable; }
extern "C" __global__ void neighbour() {}

constexpr auto kShared = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
constexpr auto kThreads = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
constexpr auto kCarveout = CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
const char* const kEmpty =
    PTX_HEADER ".visible .entry k() { ret; }\n.visible .entry bounded() .maxntid 128 { ret; }\n";

/// An attribute, or the negated error.
int ofFunction(CUfunction function, CUfunction_attribute which = kShared) {
  int value;
  const CUresult result = cuFuncGetAttribute(&value, which, function);
  return result == CUDA_SUCCESS ? value : -result;
}

int ofKernel(CUkernel kernel, CUfunction_attribute which = kShared) {
  int value;
  const CUresult result = cuKernelGetAttribute(&value, which, kernel, 0);
  return result == CUDA_SUCCESS ? value : -result;
}

int isLoaded(CUfunction function) {
  CUfunctionLoadingState state;
  const CUresult result = cuFuncIsLoaded(&state, function);
  return result == CUDA_SUCCESS ? int(state) : -result;
}

template <class Handle>
CUresult launch(Handle handle, unsigned threads = 1, unsigned shared = 0) {
  return cuLaunchKernel(CUfunction(handle), 1, 1, 1, threads, 1, 1, shared, 0, nullptr, nullptr);
}

CUkernel loadKernel(CUlibrary& library) {
  CUkernel kernel;
  MUST(cuLibraryLoadData(&library, kEmpty, nullptr, nullptr, 0, nullptr, nullptr, 0));
  MUST(cuLibraryGetKernel(&kernel, library, "k"));
  return kernel;
}

CUfunction functionOf(CUkernel kernel) {
  CUfunction function = nullptr;
  MUST(cuKernelGetFunction(&function, kernel));
  return function;
}

void attributes() {
  CUlibrary library;
  const CUkernel kernel = loadKernel(library);
  const CUfunction function = functionOf(kernel);
  VALUE(function == CUfunction(kernel));
  VALUE(function == functionOf(kernel));
  MUST(cuKernelSetAttribute(kShared, 60000, kernel, 0));
  VALUE(ofFunction(function));
  MUST(cuFuncSetAttribute(function, kShared, 100000));
  VALUE(ofKernel(kernel));
  MUST(cuKernelSetAttribute(kShared, 70000, kernel, 0));
  MUST(cuKernelSetAttribute(kCarveout, 50, kernel, 0));
  VALUE(ofKernel(kernel));
  VALUE(ofFunction(function));
  VALUE(ofFunction(function, kCarveout));
  SHOW(launch(function, 1, 100000));
  SHOW(launch(kernel, 1, 100000));
  SHOW(cuKernelSetAttribute(kShared, 1 << 20, kernel, 0));

  CUcontext second;
  MUST(cuCtxCreate(&second, nullptr, 0, 0));
  const CUfunction other = functionOf(kernel);
  VALUE(other == function);
  VALUE(ofFunction(other));
  VALUE(ofFunction(function));
  SHOW(launch(kernel, 1, 70000));
  SHOW(launch(kernel, 1, 70001));
  SHOW(launch(function));
  MUST(cuCtxSynchronize());
  MUST(cuCtxDestroy(second));
  MUST(cuLibraryUnload(library));
}

void kinds() {
  CUlibrary library;
  const CUkernel kernel = loadKernel(library);
  const CUfunction function = functionOf(kernel);
  CUmodule module, owner;
  const char* name;
  size_t offset;
  int blocks;
  VALUE(ofFunction(CUfunction(kernel)));
  SHOW(cuFuncSetAttribute(CUfunction(kernel), kShared, 1000));
  SHOW(cuFuncSetCacheConfig(CUfunction(kernel), CU_FUNC_CACHE_PREFER_L1));
  SHOW(cuFuncGetName(&name, CUfunction(kernel)));
  SHOW(cuFuncGetParamInfo(CUfunction(kernel), 0, &offset, nullptr));
  SHOW(cuFuncGetModule(&owner, CUfunction(kernel)));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, CUfunction(kernel), 32, 0));
  SHOW(cuOccupancyMaxPotentialBlockSize(&blocks, &blocks, CUfunction(kernel), nullptr, 0, 0));
  MUST(cuLibraryGetModule(&module, library));
  MUST(cuFuncGetModule(&owner, function));
  VALUE(owner == module);
  VALUE(module == CUmodule(library));
  cudaFuncAttributes all;
  VALUE(cudaFuncGetAttributes(&all, static_cast<const void*>(kernel)));
  VALUE(cudaFuncSetAttribute(static_cast<const void*>(kernel),
                             cudaFuncAttributeMaxDynamicSharedMemorySize, 50000));
  VALUE(ofKernel(kernel));
  VALUE(ofFunction(function));
}

void registered() {
  CUfunction function, found;
  CUkernel kernel;
  CUmodule module;
  CUlibrary library;
  CUdeviceptr address;
  void* expected;
  MUST(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(own)));
  MUST(cudaGetKernel(&kernel, own));
  VALUE(function == functionOf(kernel));
  MUST(cuFuncGetModule(&module, function));
  MUST(cuModuleGetFunction(&found, module, "own"));
  VALUE(found == function);
  MUST(cuModuleGetFunction(&found, module, "neighbour"));
  SHOW(launch(found));
  MUST(cudaGetSymbolAddress(&expected, variable));
  SHOW(cuModuleGetGlobal(&address, nullptr, module, "variable"));
  VALUE(address == CUdeviceptr(expected));
  SHOW(cuModuleUnload(module));
  SHOW(cuKernelGetLibrary(&library, kernel));
  CUkernel named;
  SHOW(cuLibraryGetKernel(&named, library, "own"));
  VALUE(named == kernel);
  MUST(cudaFuncSetAttribute(own, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000));
  VALUE(ofKernel(kernel));
  VALUE(ofFunction(function));
  MUST(cuKernelSetAttribute(kShared, 60000, kernel, 0));
  VALUE(ofFunction(function));
}

void loading() {
  CUmodule module;
  CUfunction functions[2];
  MUST(cuModuleLoadData(&module, kEmpty));
  MUST(cuModuleEnumerateFunctions(functions, 2, module));
  VALUE(isLoaded(functions[0]) + isLoaded(functions[1]));
  MUST(cuFuncLoad(functions[0]));
  VALUE(isLoaded(functions[0]));
  VALUE(isLoaded(load("k", kEmpty)));
}

void withOptions(const char* kernel, std::initializer_list<std::pair<CUjit_option, long>> list) {
  CUjit_option options[4];
  void* values[4];
  unsigned count = 0;
  std::printf("%s with", kernel);
  for (const auto& [option, value] : list) {
    std::printf(" %d=%ld", option, value);
    options[count] = option;
    values[count++] = reinterpret_cast<void*>(value);
  }
  CUmodule module;
  CUlibrary library;
  CUlinkState link;
  CUfunction function;
  CUkernel handle;
  void* image;
  CUresult result = cuModuleLoadDataEx(&module, kEmpty, count, options, values);
  if (!result) result = cuModuleGetFunction(&function, module, kernel);
  std::printf(": module %d", result ? -result : ofFunction(function, kThreads));
  result = cuLibraryLoadData(&library, kEmpty, options, values, count, nullptr, nullptr, 0);
  if (!result) result = cuLibraryGetKernel(&handle, library, kernel);
  std::printf(", library %d", result ? -result : ofKernel(handle, kThreads));
  for (const bool perInput : {false, true}) {
    result = cuLinkCreate(perInput ? 0 : count, options, values, &link);
    if (!result) {
      result = cuLinkAddData(link, CU_JIT_INPUT_PTX, const_cast<char*>(kEmpty),
                             std::strlen(kEmpty) + 1, "k", perInput ? count : 0, options, values);
    }
    if (!result) result = cuLinkComplete(link, &image, nullptr);
    if (!result) result = cuModuleLoadData(&module, image);
    if (!result) result = cuModuleGetFunction(&function, module, kernel);
    std::printf(", %s %d", perInput ? "input" : "link",
                result ? -result : ofFunction(function, kThreads));
  }
  std::printf("\n");
}

void options() {
  withOptions("k", {{CU_JIT_MAX_THREADS_PER_BLOCK, 64}});
  withOptions("bounded", {{CU_JIT_MAX_THREADS_PER_BLOCK, 64}});
  withOptions("bounded",
              {{CU_JIT_MAX_THREADS_PER_BLOCK, 64}, {CU_JIT_OVERRIDE_DIRECTIVE_VALUES, 1}});
  withOptions("k", {{CU_JIT_MAX_THREADS_PER_BLOCK, 0}});
  withOptions("k", {{CU_JIT_MAX_THREADS_PER_BLOCK, 2000}});
  withOptions("k", {{CU_JIT_THREADS_PER_BLOCK, 64}});
  withOptions("k", {{CU_JIT_THREADS_PER_BLOCK, 64}, {CU_JIT_TARGET, 90}});
  withOptions("k", {{CU_JIT_MAX_REGISTERS, 32}});
  withOptions("k", {{CU_JIT_OPTIMIZATION_LEVEL, 5}});
  withOptions("k", {{CU_JIT_CACHE_MODE, 3}});
  withOptions("k", {{CU_JIT_FALLBACK_STRATEGY, 1}});
  for (const long target : {80, 90, 0x10000 + 90, 91, 120})
    withOptions("k", {{CU_JIT_TARGET, target}});
}

void linking() {
  char errors[4096] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {errors, reinterpret_cast<void*>(sizeof errors)};
  CUlinkState link;
  MUST(cuLinkCreate(2, options, values, &link));
  const auto add = [&](std::string text) {
    return cuLinkAddData(link, CU_JIT_INPUT_PTX, text.data(), text.size() + 1, "input", 0, 0, 0);
  };
  SHOW(add(PTX_HEADER ".entry a() { mov.u32 %first, 1; }"));
  SHOW(add(PTX_HEADER ".entry b() { mov.u32 %second, 1; }"));
  SHOW(add(kEmpty));
  VALUE(std::strstr(errors, "%first") != nullptr);
  VALUE(std::strstr(errors, "%second") != nullptr);
  VALUE(reinterpret_cast<long>(values[1]) - static_cast<long>(std::strlen(errors)));
  void* image = errors;
  SHOW(cuLinkComplete(link, &image, nullptr));
  MUST(cuLinkDestroy(link));

  MUST(cuLinkCreate(0, nullptr, nullptr, &link));
  MUST(add(kEmpty));
  MUST(cuLinkComplete(link, &image, nullptr));
  VALUE(std::memcmp(image, "\177ELF", 4) == 0);
}

void reset() {
  CUlibrary library;
  CUmodule module;
  CUfunction registered;
  CUcontext before, after;
  unsigned long long first, second;
  const CUkernel kernel = loadKernel(library);
  const CUfunction function = functionOf(kernel);
  MUST(cuLibraryGetModule(&module, library));
  MUST(cudaGetFuncBySymbol(&registered, reinterpret_cast<void*>(own)));
  MUST(cuKernelSetAttribute(kShared, 60000, kernel, 0));
  MUST(cuFuncSetAttribute(function, kCarveout, 50));
  MUST(cudaFuncSetAttribute(neighbour, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000));
  MUST(cuCtxGetCurrent(&before));
  MUST(cuCtxGetId(nullptr, &first));
  MUST(cudaDeviceReset());
  MUST(cudaFree(nullptr));
  MUST(cuCtxGetCurrent(&after));
  MUST(cuCtxGetId(nullptr, &second));
  VALUE(before == after);
  VALUE(first == second);
  VALUE(ofKernel(kernel));
  VALUE(ofFunction(functionOf(kernel)));
  VALUE(ofFunction(functionOf(kernel), kCarveout));
  SHOW(launch(kernel));
  cudaFuncAttributes all;
  MUST(cudaFuncGetAttributes(&all, neighbour));
  VALUE(all.maxDynamicSharedSizeBytes);
  SHOW(launch(function));
  SHOW(launch(registered));
}

int main(int count, char** words) {
  start();
  MUST(cudaFree(nullptr));
  const std::pair<std::string, void (*)()> parts[] = {{"attributes", attributes},
                                                      {"kinds", kinds},
                                                      {"registered", registered},
                                                      {"loading", loading},
                                                      {"options", options},
                                                      {"linking", linking},
                                                      {"reset", reset}};
  for (const auto& [name, part] : parts) {
    if (count == 1 || name == words[1]) part();
  }
}
