// The device runtime's cudaCG* functions, through which Numba and old CUDA C++ use a cooperative
// launch's grid. A thread may wait in them, so they are spelt in ops and are not services.
#pragma once

#include <span>
#include <string_view>

#include "emulator/ir/builder.h"

namespace margay::ir::recipes {

/// Its words are lettered as in ir/device_calls.h.
struct GridCall {
  std::string_view name;
  std::string_view arguments;
  std::string_view result;
  /// Returns the result, and may leave the builder in a new block.
  Operand (*emit)(Builder& builder, std::span<const Operand> arguments);
};

/// Null if the symbol is none of them.
const GridCall* findGridCall(std::string_view symbol);

}  // namespace margay::ir::recipes
