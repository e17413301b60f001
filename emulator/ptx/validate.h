// Finds the mistakes for which a GPU's driver refuses a whole module.
#pragma once

#include "emulator/ptx/parse/index.h"

namespace margay::ptx {

/// Reads each function once, and throws the first mistake. Valid PTX that Margay does not support
/// is no mistake: it fails only the kernels that use it.
void validate(const ModuleIndex& module, bool awaitsLinking);

}  // namespace margay::ptx
