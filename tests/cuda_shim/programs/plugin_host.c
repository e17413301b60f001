// Takes its arguments in turn: it runs a kernel for "kernel", and loads any other as a plugin.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const char kPtx[] =
    ".version 8.0\n.target sm_75\n.address_size 64\n"
    ".entry count(.param .u64 total) { .reg .b64 %total; ld.param.u64 %total, [total];"
    "red.global.add.u32 [%total], 1; }";

#define CALL(name, ...) ((int (*)())dlsym(RTLD_DEFAULT, #name))(__VA_ARGS__)

static int count(void) {
  void *context, *module, *kernel;
  int* total;
  void* arguments[] = {&total};
  if (CALL(cuInit, 0) || CALL(cuCtxCreate_v2, &context, 0, 0) ||
      CALL(cuModuleLoadData, &module, kPtx) ||
      CALL(cuModuleGetFunction, &kernel, module, "count") ||
      CALL(cuMemAllocHost_v2, &total, sizeof *total)) {
    return -1;
  }
  *total = 0;
  CALL(cuLaunchKernel, kernel, 100, 1, 1, 100, 1, 1, 0, NULL, arguments, NULL);
  CALL(cuCtxSynchronize);
  return *total;
}

int main(int argumentCount, char** arguments) {
  for (int index = 1; index < argumentCount; ++index) {
    if (strcmp(arguments[index], "kernel") == 0) {
      printf("%d\n", count());
    } else {
      puts(dlopen(arguments[index], RTLD_NOW | RTLD_GLOBAL) ? "loaded" : dlerror());
    }
  }
}
