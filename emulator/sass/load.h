// The entry to the front end for machine code.
#pragma once

#include <memory>

#include "emulator/module.h"

namespace margay::sass {

/// Indexes a cubin. `name` is for messages. Throws CodeError.
std::unique_ptr<Module> load(std::string cubin, std::string name);

}  // namespace margay::sass
