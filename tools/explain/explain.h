// Says in plain words what an instruction does.
#pragma once

#include "emulator/module.h"

namespace margay::tools::explain {

/// What is known of the code around an instruction.
struct Setting {
  std::optional<u32> architecture;  ///< Without it, a slot is named for each family.
  std::vector<Parameter> parameters;
  std::optional<u32> parameterBase;  ///< Where they begin in bank 0, if not at the usual place.
};

/// The text is PTX or SASS, as a listing has it. Throws CodeError.
std::string explainInstruction(std::string_view text, const Setting& setting);

}  // namespace margay::tools::explain
