// Part of a launch, run on the interpreter under the prompt's control.
#pragma once

#include "tools/debug/agent/commands/prompt_link.h"
#include "tools/debug/agent/replay/replay.h"

namespace margay::tools::debug {

/// Why a launch is interpreted from some cluster on.
enum class Reason : u8 {
  Breakpoint,
  Fault,  ///< Compiled code met one there.
  Hang,   ///< It was interrupted while that cluster ran, and is to stop a little way in.
};

/// Returns the first cluster that it has left to run. Throws Fault.
u64 runSession(PromptLink& link, Replay& replay, Reason reason);

}  // namespace margay::tools::debug
