// The JIT's intermediate forms as text. docs/internals/jit.md explains how to read them.
#pragma once

#include <string>

#include "jit/analysis/shapes.h"
#include "jit/x86/lir.h"

namespace margay::jit {

/// Each value is followed by its shape.
std::string print(const Graph& graph, const Shapes& shapes);
std::string print(const x86::Function& function, const NativeCode& native);

}  // namespace margay::jit
