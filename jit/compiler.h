// The engine that compiles a kernel to AVX2 code.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "emulator/ir/kernel.h"
#include "emulator/machine/engine.h"

namespace margay::jit {

/// Whether this CPU can run generated code.
bool available();

struct Report {
  std::vector<std::string> slowOps;  ///< Ops with no emitter, which call their shared semantics.
  std::span<const u8> code;
  std::span<const u8> hotCode;       ///< The part that runs while every check passes.
  std::vector<size_t> pauseNumbers;  ///< The offsets of the words in `code` that are data.
  u32 gathers = 0;                   ///< Loads made a lane at a time, outside cold code.
  u32 innerLoopSpills = 0;  ///< Vector registers stored to the frame inside innermost loops.
};

struct Compiled {
  std::unique_ptr<machine::Executable> executable;
  Report report;
};

enum class Stage : u8 { Ssa, LowLevel };

/// For tests and tools.
struct Inspection {
  bool verifies = false;  ///< Each pass's result. A fault in one throws std::logic_error.
  std::function<void(Stage, const std::string& text)> show;
};

/// The kernel must outlive the result, which serves only launches with blocks of this size.
/// Unless `clustered`, it also needs their clusters to be single blocks.
Compiled compile(const ir::Kernel& kernel, Dim3 block, bool clustered = false,
                 const Inspection& inspection = {});

}  // namespace margay::jit
