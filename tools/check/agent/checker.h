// The checker's part in the program.
#pragma once

#include "runtime/plugin/plugin.h"

namespace margay::tools::check {

/// It leaves its findings in the folder. Throws if the command's variables are missing.
runtime::Tool* makeChecker(const std::string& folder);

}  // namespace margay::tools::check
