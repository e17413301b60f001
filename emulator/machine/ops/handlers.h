// What each op does to a whole warp. The interpreter runs these, and the JIT calls them for
// whatever it does not emit.
#pragma once

#include "emulator/machine/warp_op.h"

namespace margay::machine {

/// The two forms that an op's function may have.
using Run = void(const WarpOp& op);
using Choose = Handler(const ir::Inst& inst);

// At a collective, the active lanes include every live member.
#define MARGAY_OP(name, kind, traits, types, results, sources, how, function) how function;
#include "emulator/ir/ops.inc"

void quadPairProduct(const WarpOp& op);
Handler nibbleProductHandler(bool sparse);
/// What mmaHandler falls back on, which takes any values and any lanes.
Handler generalMmaHandler(const ir::Mods& mods);

}  // namespace margay::machine
