// The `.nv.info` sections of a cubin, which hold its functions' attributes.
#pragma once

#include "emulator/binary/code_target.h"
#include "emulator/binary/cubin.h"

namespace margay::cubin {

/// The code that a section belongs to. Throws CodeError if it names none.
Text& ownerOf(Cubin& cubin, const elf::Section& section);

/// Whether the symbol is all that is left of a function that ptxas meant to copy into a kernel's
/// section, and then found no use for. It has the kernel's own address.
bool isDiscardedCopy(const elf::Symbol& symbol);

/// Completes the functions and texts that `cubin` has. Throws CodeError.
void readInfo(Cubin& cubin);

/// A cubin does not tell a family's target from a portable one, and the same devices run both.
CodeTarget targetOf(const Cubin& cubin);

}  // namespace margay::cubin
