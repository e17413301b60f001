// What each op does to a whole warp. The interpreter runs these, and the JIT calls them for
// whatever it does not emit.
#pragma once

#include "emulator/machine/warp_op.h"

namespace margay::machine {

// These choose a handler that is specialised for the instruction.
Handler pureHandler(const ir::Inst& inst);
Handler loadHandler(const ir::Inst& inst);
Handler storeHandler(const ir::Inst& inst);
Handler atomicHandler(const ir::Inst& inst);
Handler copyHandler(const ir::Inst& inst);
Handler mmaHandler(const ir::Inst& inst);
/// For a texture's sample, gather or fetch, and a surface's load or store.
Handler textureUnitHandler(const ir::Inst& inst);

void doNothing(const WarpOp& op);
void fence(const WarpOp& op);
void mbarrier(const WarpOp& op);
Handler specialHandler();
void readClock(const WarpOp& op);
void readActiveMask(const WarpOp& op);
void readLane(const WarpOp& op);
void callService(const WarpOp& op);
void trap(const WarpOp& op);

void queryTexture(const WarpOp& op);
void querySurface(const WarpOp& op);
void reduceSurface(const WarpOp& op);

// Collectives. The active lanes include every live member.
void shuffle(const WarpOp& op);
Handler ballotHandler();
Handler matchHandler(const ir::Inst& inst);
Handler reduxHandler(const ir::Inst& inst);
void quadPairProduct(const WarpOp& op);
/// What mmaHandler falls back on, which takes any values and any lanes.
Handler generalMmaHandler(const ir::Mods& mods);
void loadMatrix(const WarpOp& op);
void storeMatrix(const WarpOp& op);

}  // namespace margay::machine
