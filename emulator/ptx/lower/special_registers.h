// PTX's special registers, derived from the few that the IR has.
#pragma once

#include "emulator/ptx/lower/context.h"

namespace margay::ptx {

struct SpecialValue {
  ir::Operand value;
  Type type;
};

bool isSpecialRegister(std::string_view name);
/// Nothing if the operand names no special register.
std::optional<SpecialValue> readSpecialRegister(Context& context, const Operand& operand);

}  // namespace margay::ptx
