// Dense matrix products of a whole warp in vector code, with the bits that mma.cpp gives.
#pragma once

#include "emulator/machine/warp_op.h"
#include "emulator/machine/x86/vector_width.h"

namespace margay::machine::dense {

// Each is null if the instruction has no such form.
Handler floatProduct(Avx2, const ir::Mods& mods);
Handler floatProduct(Avx512, const ir::Mods& mods);
Handler byteProduct(Avx2, const ir::Mods& mods);
Handler byteProduct(Avx512, const ir::Mods& mods);
Handler doubleProduct(const ir::Mods& mods);

/// Those handlers leave to this, in mma.cpp, a warp that is not whole and values that are not of
/// ordinary size.
void multiplyAnything(const WarpOp& op);

}  // namespace margay::machine::dense
