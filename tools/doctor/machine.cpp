#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "finders/toolkits.h"
#include "jit/compiler.h"
#include "runtime/calls/launch.h"
#include "runtime/device/system.h"
#include "runtime/host/resources.h"
#include "tools/doctor/examinations.h"
#include "tools/process/failure.h"
#include "tools/process/launcher.h"

namespace margay::tools::doctor {
namespace {

constexpr const char* kTestKernel = R"(.version 7.0
.target sm_70
.address_size 64
.entry sum(.param .u64 total) {
  .reg .b64 %total;
  .reg .b32 %thread;
  ld.param.u64 %total, [total];
  mov.u32 %thread, %tid.x;
  red.global.add.u32 [%total], %thread;
})";

/// Throws what goes wrong.
void runTestKernel(runtime::Engine engine) {
  constexpr u32 kBlocks = 3, kThreads = 64;
  runtime::System system({.engine = engine});
  runtime::Device& device = system.device(0);
  const auto binary = runtime::Binary::owning(kTestKernel, "the test kernel");
  const runtime::InternalMemory total(device.memory(), sizeof(u32));
  const DevicePtr address = total.address();
  const void* argument = &address;
  runtime::launch({device, {}}, device.load(binary)->kernel("sum"), {{kBlocks}, {kThreads}},
                  &argument);
  device.synchronize();
  u32 sum = 0;
  std::memcpy(&sum, total.bytes().data(), sizeof sum);
  if (sum != kBlocks * kThreads * (kThreads - 1) / 2)
    throw std::runtime_error("its result is wrong");
}

void examineEngine(runtime::Engine engine, const char* name, Findings& findings) {
  try {
    runTestKernel(engine);
    findings.fact("engine:", fmt::format("the {} ran a test kernel", name));
  } catch (const std::exception& error) {
    findings.problem(
        fmt::format("the {} cannot run a test kernel: {}", name, error.what()),
        "Margay needs unlimited address space (ulimit -v), and the JIT executable pages.");
  }
}

void examineLibrary(Findings& findings) {
  try {
    const std::string library = findLibrary();
    if (dlopen(library.c_str(), RTLD_NOW) == nullptr) return findings.problem(dlerror());
    findings.fact("library:", library);
  } catch (const Failure& failure) {
    findings.problem(failure.problem(), failure.advice());
  } catch (const std::filesystem::filesystem_error& error) {
    findings.problem(error.what());
  }
}

void listToolkits(Findings& findings) {
  const finders::RuntimeArchives archives;
  std::set<std::string> paths;
  std::error_code ignored;
  for (const char* path : archives.paths()) paths.insert(std::filesystem::canonical(path, ignored));
  for (const std::string& path : paths) findings.fact("toolkit:", path);
  if (paths.empty())
    findings.fact("toolkit:", "none; only a stripped program with a static runtime needs one");
}

}  // namespace

void examineMachine(const runtime::Options& options, Findings& findings) {
  findings.subject("This machine");
  examineLibrary(findings);
  const u32 workers = options.seed           ? 1
                      : options.threads != 0 ? options.threads
                                             : runtime::availableCpus();
  findings.fact("device:", fmt::format("{} of sm_{}, on {} worker(s)", options.devices,
                                       options.architecture, workers));
  for (const runtime::Setting& setting : runtime::settings()) {
    if (const char* value = std::getenv(setting.variable); value != nullptr && *value != '\0')
      findings.fact("option:", fmt::format("{}={}", setting.variable, value));
  }
  examineEngine(runtime::Engine::Interp, "interpreter", findings);
  if (jit::available()) {
    examineEngine(runtime::Engine::Jit, "JIT", findings);
  } else {
    findings.fact("engine:", "no JIT, since this CPU lacks AVX2; kernels are interpreted");
  }
  listToolkits(findings);
}

}  // namespace margay::tools::doctor
