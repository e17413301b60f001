// How a debugger, a profiler or a checker attaches to a program's kernels.
#pragma once

#include "runtime/code/binary.h"
#include "runtime/grid/grid.h"

namespace margay::runtime {

/// Names a shared library, which exports `extern "C" Tool* margay_make_tool()`.
inline constexpr const char* kToolVariable = "MARGAY_TOOL";

class MemoryWatcher;

struct LoadedKernel {
  const DeviceKernel& kernel;
  const Binary& binary;
  const Module& module;
  const Placement& placement;
  LoweredKernel marked;  ///< The kernel once more, with ir::Marking.
};

/// Any thread may call it. It lasts as long as the process.
class Tool {
 public:
  /// A kernel has been lowered, for its first launch. An unloaded one may have had its address.
  virtual void kernelLoaded(LoadedKernel loaded) = 0;
  /// A grid is about to start. The tool may give it an observer, other code and another
  /// environment, and lower its occupancy. The result is dropped when the grid has ended.
  virtual std::shared_ptr<void> gridStarts(const Device& device, GridPlan& plan) = 0;
  /// All work has ended, and the program's own destructors have run.
  virtual void programEnds() {}

  // These are asked once, before the first allocation.
  virtual MemoryWatcher* memoryWatcher() { return nullptr; }
  virtual TrailMaker trailMaker() { return nullptr; }

 protected:
  ~Tool() = default;
};

/// Null if the variable is not set. Throws Status::InitializationError if it names no tool.
Tool* attachedTool();

/// Tells the attached tool, if there is one, of a kernel. Throws CodeError.
void announceKernel(const DeviceKernel& kernel, const Binary& binary, const Module& module,
                    const Placement& placement);

}  // namespace margay::runtime
