// The engine that compiles a kernel to AVX2 or AVX-512 code.
#pragma once

#include <functional>
#include <string>

#include "emulator/ir/kernel.h"
#include "emulator/machine/engine.h"
#include "jit/run/report.h"
#include "jit/ssa/assumptions.h"

namespace margay::jit {

struct NativeCode;

/// Whether this CPU can run generated code.
bool available();

struct Compiled {
  std::unique_ptr<machine::Executable> executable;
  Report report;
  // The executable owns or borrows these.
  const ir::Kernel* kernel = nullptr;  ///< As the passes left it.
  const NativeCode* native = nullptr;
};

enum class Stage : u8 { Ssa, LowLevel };

/// For tests and tools.
struct Inspection {
  bool verifies = false;  ///< Each pass's result. A fault in one throws std::logic_error.
  std::function<void(Stage, const std::string& text)> show;
};

/// The kernel must outlive the result, which serves only launches for which the assumptions hold.
Compiled compile(const ir::Kernel& kernel, const Assumptions& assumptions,
                 const Inspection& inspection = {});

u32 valueOf(LaunchWord word, const machine::Launch& launch);

}  // namespace margay::jit
