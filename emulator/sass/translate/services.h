// The functions that the driver supplies to machine code, such as vprintf and malloc.
#pragma once

#include "emulator/sass/translate/code.h"

namespace margay::sass {

/// A program may define a `malloc` of its own, but the device runtime's code is never run.
bool isService(const Callee& function);

/// Emits a call to one, with the arguments and the result in the registers of the ABI.
void callService(KernelState& kernel, std::string_view name, u32 pointerBytes);

}  // namespace margay::sass
