// The things that `margay doctor` looks at.
#pragma once

#include <string_view>

#include "runtime/config/options.h"
#include "tools/doctor/findings.h"
#include "tools/doctor/kernel_support.h"

namespace margay::tools::doctor {

class MappedElf;

/// The installation, the CPU and the toolkits. It runs a kernel on each engine.
void examineMachine(const runtime::Options& options, Findings& findings);

/// A program and the libraries that it needs, or any file with device code. If none of those uses
/// CUDA and the command has arguments, it is run, to see what it loads. Throws Failure if the
/// program cannot be read.
void examineProgram(std::span<const std::string> command, const runtime::Options& options,
                    Findings& findings);

/// How one object's CUDA calls will get to Margay, and which of them it does not implement.
void examineCalls(const MappedElf& elf, Findings& findings);
/// The same for cuBLAS and the other libraries.
void examineLibraryCalls(const MappedElf& elf, Findings& findings);

/// A file's images, and those of their kernels that cannot run.
void examineDeviceCode(std::string_view file, const runtime::Options& options, Depth depth,
                       Findings& findings);

}  // namespace margay::tools::doctor
