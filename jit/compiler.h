// The engine that compiles a kernel to AVX2 or AVX-512 code.
#pragma once

#include <functional>
#include <string>

#include "emulator/ir/kernel.h"
#include "emulator/machine/engine.h"
#include "jit/run/report.h"
#include "jit/ssa/geometry.h"

namespace margay::jit {

class SlowPathCounts;

/// Whether this CPU can run generated code.
bool available();

struct Compiled {
  std::unique_ptr<machine::Executable> executable;
  Report report;
};

enum class Stage : u8 { Ssa, LowLevel };

/// For tests and tools.
struct Inspection {
  bool verifies = false;  ///< Each pass's result. A fault in one throws std::logic_error.
  std::function<void(Stage, const std::string& text)> show;
  SlowPathCounts* slowPaths = nullptr;  ///< Counts the result's calls of handlers, and outlives it.
};

/// The kernel must outlive the result, which serves only launches with blocks of this size.
/// Unless `clustered`, it also needs their clusters to be single blocks.
Compiled compile(const ir::Kernel& kernel, Dim3 block, bool clustered = false,
                 const Inspection& inspection = {}, Target target = hostTarget());

}  // namespace margay::jit
