// The JIT's machine code as text.
#pragma once

#include <string>

#include "jit/compiler.h"

namespace margay::tools::dump {

/// The hot code, and then the slow paths and routines that follow it. Throws Failure if Zydis is
/// not installed.
std::string disassemble(const jit::Report& report);

}  // namespace margay::tools::dump
