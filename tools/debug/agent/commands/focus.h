// Reads the arguments of the `cuda` command.
#pragma once

#include "emulator/machine/launch.h"
#include "tools/debug/breakpoints.h"

namespace margay::tools::debug {

/// The thread that `block (1,2) thread 3` or `warp 1 lane 2` names. What is left out stays as in
/// `focus`. Throws CommandError.
Thread parseFocus(std::string_view text, const machine::Launch& launch, Thread focus);

}  // namespace margay::tools::debug
