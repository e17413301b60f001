// Modules, libraries, linking, kernels' attributes, launches, and looking up entry points.
// nvcc: -ldl
#include <dlfcn.h>

#include <string>

#include "tests/support/cuda/driver_calls.h"

static const char* const kCaller = PTX_HEADER R"(
.extern .func (.param .u32 result) scale(.param .u32 x);
.extern .global .u32 bias;
.global .u32 own = 0x100;
.weak .global .u32 common = 0x1000;
.visible .entry run(.param .u64 out, .param .u32 x) {
  .reg .u32 %a, %b;
  .reg .u64 %p;
  .param .u32 argument;
  .param .u32 result;
  ld.param.u32 %a, [x];
  st.param.u32 [argument], %a;
  call (result), scale, (argument);
  ld.param.u32 %a, [result];
  ld.global.u32 %b, [bias];
  add.u32 %a, %a, %b;
  ld.global.u32 %b, [own];
  add.u32 %a, %a, %b;
  ld.global.u32 %b, [common];
  add.u32 %a, %a, %b;
  ld.param.u64 %p, [out];
  st.u32 [%p], %a;
})";

static const char* const kCallee = PTX_HEADER R"(
.visible .global .u32 bias = 0x20;
.global .u32 own = 3;
.weak .global .u32 common = 0x1000;
.visible .func (.param .u32 result) scale(.param .u32 x) {
  .reg .u32 %a, %b;
  ld.param.u32 %a, [x];
  ld.global.u32 %b, [own];
  mul.lo.u32 %a, %a, %b;
  st.param.u32 [result], %a;
  ret;
})";

static int attribute(CUfunction function, CUfunction_attribute which) {
  int value = -99;
  MUST(cuFuncGetAttribute(&value, which, function));
  return value;
}

static void modules() {
  CUmodule module, owner;
  CUfunction function;
  CUdeviceptr pointer;
  size_t size, offset;
  SHOW(cuModuleLoadData(&module, nullptr));
  SHOW(cuModuleLoadData(&module, ""));
  SHOW(cuModuleLoadData(&module, "no code at all"));
  SHOW(cuModuleLoadData(&module, PTX_HEADER ".entry broken( {"));
  SHOW(cuModuleLoad(&module, "/nowhere/module.ptx"));
  SHOW(cuModuleUnload(nullptr));
  char log[500] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  const char* const wrong = PTX_HEADER ".entry k() { add.u32 %undeclared, 1, 2; }";
  SHOW(cuModuleLoadDataEx(&module, wrong, 2, options, values));
  VALUE(std::strstr(log, "%undeclared") != nullptr);
  VALUE(reinterpret_cast<long>(values[1]) - static_cast<long>(std::strlen(log)));

  MUST(cuModuleLoadData(&module, kModule));
  SHOW(cuModuleGetFunction(&function, nullptr, "add"));
  SHOW(cuModuleGetFunction(&function, module, nullptr));
  SHOW(cuModuleGetFunction(&function, module, "counter"));
  SHOW(cuModuleGetGlobal(&pointer, &size, module, "add"));
  MUST(cuModuleGetGlobal(&pointer, &size, module, "table"));
  printWords("table", pointer, size / 4);
  unsigned count;
  MUST(cuModuleGetFunctionCount(&count, module));
  VALUE(count);
  MUST(cuModuleGetFunction(&function, module, "count"));
  MUST(cuFuncGetModule(&owner, function));
  VALUE(owner == module);
  VALUE(attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  VALUE(attribute(function, CU_FUNC_ATTRIBUTE_PTX_VERSION));
  VALUE(attribute(function, CU_FUNC_ATTRIBUTE_BINARY_VERSION));
  MUST(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
  VALUE(attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
  SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
  int grid, block;
  MUST(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, nullptr, 0, 0));
  VALUE(block);
  SHOW(cuLaunchKernel(function, 1, 1, 1, 129, 1, 1, 0, nullptr, nullptr, nullptr));
  MUST(cuLaunchKernel(function, 2, 1, 1, 4, 1, 1, 0, nullptr, nullptr, nullptr));
  MUST(cuModuleGetGlobal(&pointer, nullptr, module, "counter"));
  printWords("counter", pointer, 1);

  MUST(cuModuleGetFunction(&function, module, "add"));
  MUST(cuFuncGetParamInfo(function, 1, &offset, &size));
  VALUE(offset * 100 + size);
  for (const int limit : {0, 100, 700}) {
    MUST(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, nullptr, 0, limit));
    VALUE(block);
  }
  const auto sharedBytes = [](int threads) { return size_t(threads) * 100; };
  MUST(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, sharedBytes, 0, 0));
  VALUE(block);
  MUST(cuModuleUnload(module));
}

static void libraries() {
  CUlibrary library, owner;
  CUkernel kernel;
  CUfunction function, inModule;
  CUmodule module;
  CUdeviceptr pointer;
  MUST(cuLibraryLoadData(&library, kModule, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cuLibraryGetKernel(&kernel, library, "absent"));
  MUST(cuLibraryGetKernel(&kernel, library, "add"));
  MUST(cuKernelGetLibrary(&owner, kernel));
  VALUE(owner == library);
  MUST(cuKernelGetFunction(&function, kernel));
  MUST(cuLibraryGetModule(&module, library));
  MUST(cuModuleGetFunction(&inModule, module, "add"));
  VALUE(inModule == function);
  SHOW(cuModuleUnload(module));
  SHOW(cuLibraryGetManaged(&pointer, nullptr, library, "counter"));
  MUST(cuLibraryGetManaged(&pointer, nullptr, library, "shared_counter"));
  MUST(launchAdd(CUfunction(kernel), pointer, 1, 10));
  MUST(launchAdd(function, pointer, 1, 100));
  MUST(cuCtxSynchronize());
  VALUE(*reinterpret_cast<unsigned*>(pointer));
  MUST(cuLibraryUnload(library));
}

static void launches() {
  const CUfunction add = load("add");
  struct {
    CUdeviceptr words;
    unsigned amount;
  } packed = {zeroed(16), 1};
  void* arguments[] = {&packed.words, &packed.amount};
  size_t size = 12;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  SHOW(cuLaunchKernel(add, 0, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 2000, 1, 1, 0, nullptr, arguments, nullptr));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 1 << 20, nullptr, arguments, nullptr));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, extra));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  size = 16;
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  size = 8;
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  MUST(cuMemsetD32(packed.words, 0, 4));
  size = 12;
  MUST(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  packed.amount = 0x10;
  MUST(cuLaunchCooperativeKernel(add, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments));
  packed.amount = 0x100;
  const CUlaunchConfig config = {2, 1, 1, 3, 1, 1};
  MUST(cuLaunchKernelEx(&config, add, arguments, nullptr));
  MUST(cuFuncSetBlockShape(add, 4, 1, 1));
  MUST(cuParamSetv(add, 0, &packed.words, 8));
  MUST(cuParamSeti(add, 8, 0x1000));
  MUST(cuParamSetSize(add, 12));
  MUST(cuLaunchGrid(add, 2, 2));
  printWords("launched", packed.words, 4);
}

static CUresult link(std::initializer_list<const char*> inputs, std::string& image) {
  CUlinkState state;
  MUST(cuLinkCreate(0, nullptr, nullptr, &state));
  CUresult result = CUDA_SUCCESS;
  for (const char* input : inputs) {
    if (result != CUDA_SUCCESS) break;
    result = cuLinkAddData(state, CU_JIT_INPUT_PTX, const_cast<char*>(input),
                           std::strlen(input) + 1, "input", 0, nullptr, nullptr);
  }
  void* bytes;
  size_t size;
  if (result == CUDA_SUCCESS) result = cuLinkComplete(state, &bytes, &size);
  if (result == CUDA_SUCCESS) image.assign(static_cast<char*>(bytes), size);
  MUST(cuLinkDestroy(state));
  return result;
}

static void linking() {
  std::string image;
  SHOW(link({"no code at all"}, image));
  SHOW(link({kCaller}, image));
  SHOW(link({kCaller, kCallee, kCallee}, image));
  SHOW(link({kCaller, kCallee}, image));
  const CUdeviceptr out = zeroed(4);
  MUST(launchAdd(load("run", image.data()), out, 1, 5));
  printWords("linked", out, 1);
  CUlinkState state;
  MUST(cuLinkCreate(0, nullptr, nullptr, &state));
  SHOW(cuLinkAddFile(state, CU_JIT_INPUT_PTX, "/nowhere/module.ptx", 0, nullptr, nullptr));
  MUST(cuLinkDestroy(state));
}

static void lookUp(const char* symbol, int version, int flags, const char* exported) {
  void* function = &version;
  CUdriverProcAddressQueryResult why = CUdriverProcAddressQueryResult(9);
  const CUresult result = cuGetProcAddress(symbol, &function, version, flags, &why);
  const char* found = function == nullptr                         ? "null"
                      : function == &version                      ? "untouched"
                      : function == dlsym(RTLD_DEFAULT, exported) ? exported
                                                                  : "another";
  std::printf("%s %d %d: %s %d %s\n", symbol, version, flags, nameOf(result), why, found);
}

static void entryPoints() {
  lookUp("cuMemAlloc", 12000, 0, "cuMemAlloc_v2");
  lookUp("cuMemAlloc", 3000, 0, "cuMemAlloc");
  lookUp("cuMemAlloc", 12000, 2, "cuMemAlloc_v2");
  lookUp("cuMemAlloc", 12000, 7, "cuMemAlloc_v2");
  lookUp("cuMemAlloc", 99000, 0, "cuMemAlloc_v2");
  lookUp("cuMemAlloc_v2", 12000, 0, "cuMemAlloc_v2");
  lookUp("cuCtxCreate", 11030, 0, "cuCtxCreate_v2");
  lookUp("cuCtxCreate", 11080, 0, "cuCtxCreate_v3");
  lookUp("cuCtxCreate", 13000, 0, "cuCtxCreate_v4");
  lookUp("cuMemcpyHtoD", 12000, 1, "cuMemcpyHtoD_v2");
  lookUp("cuMemcpyHtoD", 12000, 2, "cuMemcpyHtoD_v2_ptds");
  lookUp("cuLaunchKernel", 12000, 2, "cuLaunchKernel_ptsz");
  lookUp("cuLaunchKernel", 4000, 2, "cuLaunchKernel");
  lookUp("cuGetProcAddress", 11080, 0, "cuGetProcAddress");
  lookUp("cuLibraryLoadData", 11080, 0, "cuLibraryLoadData");
  lookUp("cuNothing", 12000, 0, "cuInit");
}

int main() {
  start();
  entryPoints();
  modules();
  libraries();
  launches();
  linking();
}
