// What a process keeps for the kernels that it has run. The argument names a case, which prints the
// sum that its kernels made, and how many MiB and mappings the process gained.
#include <sched.h>

#include <fstream>
#include <iostream>
#include <string>

#include "tests/support/cuda/driver_calls.h"

namespace {

struct Footprint {
  Footprint() {
    long size = 0;
    std::ifstream("/proc/self/statm") >> size >> mebibytes;
    mebibytes /= 256;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line); ++mappings) {
      if (line.find(" rwx") != std::string::npos) std::cout << "writable code: " << line << '\n';
    }
  }

  long mebibytes = 0, mappings = 0;
};

/// Each thread adds its kernel's number to the sum, after `body` has carried that from %v to %v.
CUmodule load(int first, int count, const std::string& body) {
  std::string text = PTX_HEADER;
  for (int number = first; number < first + count; ++number) {
    text += ".visible .entry k" + std::to_string(number) +
            "(.param .u64 sum) { .reg .u32 %v, %i, %x<2000>; .reg .u64 %p; .reg .pred %more;"
            "mov.u32 %v, " +
            std::to_string(number) + ";" + body +
            "ld.param.u64 %p, [sum]; red.global.add.u32 [%p], %v; ret; }\n";
  }
  CUmodule module = nullptr;
  MUST(cuModuleLoadData(&module, text.c_str()));
  return module;
}

void launch(CUmodule module, int number, unsigned threads, CUdeviceptr sum) {
  CUfunction kernel = nullptr;
  void* arguments[] = {&sum};
  MUST(cuModuleGetFunction(&kernel, module, ("k" + std::to_string(number)).c_str()));
  MUST(cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr));
  MUST(cuCtxSynchronize());
}

/// Stores to every page of an array.
std::string through(const std::string& space, int bytes, int step) {
  const std::string size = std::to_string(bytes);
  return "." + space + " .align 4 .b8 array[" + size +
         "]; mov.u32 %i, 0; AGAIN:" + "mov.u32 %x0, array; add.u32 %x0, %x0, %i; st." + space +
         ".u32 [%x0], %v;" + "add.u32 %i, %i, " + std::to_string(step) +
         "; setp.lt.u32 %more, %i, " + size + "; @%more bra AGAIN; ld." + space +
         ".u32 %v, [array];";
}

/// Keeps many registers across a barrier.
std::string throughRegisters(int count) {
  std::string before = "mov.u32 %i, %tid.x;", after = "bar.sync 0;";
  for (int index = 1; index <= count; ++index) {
    const std::string reg = "%x" + std::to_string(index);
    before += "mul.hi.u32 " + reg + ", %i, " + std::to_string(index) + ";";
    after += "xor.b32 %v, %v, " + reg + ";";
  }
  return before + after;
}

}  // namespace

int main(int, char** arguments) {
  // How much is kept for later launches depends on the number of CPUs.
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);

  CUcontext context = nullptr;
  CUdeviceptr sum = 0;
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  MUST(cuMemAlloc(&sum, 4));
  launch(load(0, 1, ""), 0, 1, sum);
  MUST(cuMemsetD32(sum, 0, 1));

  const Footprint before;
  const std::string name = arguments[1];
  const int count = std::stoi(arguments[2]), threads = std::stoi(arguments[3]);
  const std::string body = name == "local"       ? through("local", 32 << 10, 32)
                           : name == "shared"    ? through("shared", 48 << 10, 4096)
                           : name == "registers" ? throughRegisters(400)
                                                 : "";
  const CUmodule all = name == "reload" ? nullptr : load(0, count, body);
  for (int number = 0; number < count; ++number) {
    const CUmodule module = all != nullptr ? all : load(number, 1, body);
    launch(module, number, threads, sum);
    if (all == nullptr) MUST(cuModuleUnload(module));
  }
  // The first has long since lost what it kept.
  if (all != nullptr) launch(all, 1, threads, sum);

  unsigned total = 0;
  MUST(cuMemcpyDtoH(&total, sum, sizeof total));
  const Footprint after;
  std::cout << total << ' ' << after.mebibytes - before.mebibytes << ' '
            << after.mappings - before.mappings << '\n';
}
