// Lets an archive hold the structures of the IR that have bases.
#pragma once

#include "emulator/ir/kernel.h"
#include "emulator/storage/archive.h"

namespace margay::storage {

template <Archive A>
void serialize(A& archive, ir::Program& p) {
  serializeParts(archive, p, static_cast<ir::Body&>(p), p.name, p.origins, p.functions, p.files,
                 p.sharedBytes, p.localBytes, p.usesStack, p.reconvergesImplicitly,
                 p.asksForReservedShared, p.usesTmem, p.tmemPairBarrier, p.isListing);
}

template <Archive A>
void serialize(A& archive, ir::Kernel& kernel) {
  bool findWhole = false;  // In place of the function, which its PackedKernel sets.
  serializeParts(archive, kernel, static_cast<ir::Program&>(kernel), kernel.loops, kernel.loopOf,
                 findWhole);
}

}  // namespace margay::storage
