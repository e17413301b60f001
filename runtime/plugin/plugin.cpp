#include "runtime/plugin/plugin.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>

#include "emulator/ir/marks.h"
#include "emulator/ir/passes/preemption.h"
#include "runtime/memory/watcher.h"

namespace margay::runtime {
namespace {

Tool* loadTool() {
  const char* path = secure_getenv(kToolVariable);
  if (path == nullptr || *path == '\0') return nullptr;
  void* library = dlopen(path, RTLD_NOW | RTLD_NODELETE);
  void* make = library != nullptr ? dlsym(library, "margay_make_tool") : nullptr;
  try {
    if (make == nullptr) throw std::runtime_error(dlerror());
    Tool* tool = reinterpret_cast<Tool* (*)()>(make)();
    memoryWatcher = tool->memoryWatcher();
    makeTrail = tool->trailMaker();
    return tool;
  } catch (const std::exception& error) {
    report(fmt::format("{}: {}", kToolVariable, error.what()));
    throw Error(Status::InitializationError);
  }
}

}  // namespace

Tool* attachedTool() {
  static Tool* const tool = loadTool();
  return tool;
}

void announceKernel(const DeviceKernel& kernel, const Binary& binary, const Module& module,
                    const Placement& placement) {
  Tool* tool = attachedTool();
  if (tool == nullptr) return;
  const ir::Marking marking;
  LoweredKernel marked = module.lower(kernel.name(), placement);
  if (kernel.preemptible()) ir::addPreemptionPoints(marked.program);
  tool->kernelLoaded({kernel, binary, module, placement, std::move(marked)});
}

}  // namespace margay::runtime
