// The debugger's part in the program.
#pragma once

#include "runtime/plugin/plugin.h"

namespace margay::tools::debug {

/// Connects to the prompt whose folder this is. Throws std::system_error.
runtime::Plugin* makeAgent(const std::string& folder);

}  // namespace margay::tools::debug
