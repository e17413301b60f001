// Joins a kernel and the functions that it calls into one program with no Call and no Return.
//
// Calls are inlined. A function that is recursive, or that would take the program over its budget,
// exists once instead: a call passes it a number for the site, and it returns by dispatching on
// that.
#pragma once

#include <functional>

#include "emulator/ir/function.h"

namespace margay::ir {

struct LinkOptions {
  u32 reservedLocalBytes = 0;  ///< Local memory from address 0 that is no function's frame.
  u64 sizeBudget = 200'000;    ///< In instructions and blocks; inlining stays within it.
  /// The stack that a GPU takes for one call of a function, where that is known. For the kernel,
  /// all that it takes apart from recursion and `alloca`.
  std::function<std::optional<u32>(std::string_view function)> gpuFrameBytes;
};

/// Function 0 is the kernel, which nothing calls. Sets all of the program but `files` and
/// `sharedBytes`. Throws CodeError if the frames take more than kMaxLocalBytes.
Program link(std::vector<Function> functions, const LinkOptions& options = {});

}  // namespace margay::ir
