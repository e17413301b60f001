// Runs a whole kernel for one lane after another, in scalar code.
#pragma once

#include <optional>

#include "emulator/ir/builder.h"
#include "jit/analysis/shapes.h"

namespace margay::jit {

/// A kernel in which each thread walks a list of its own, such as a row of a sparse matrix, gains
/// nothing from vectors and loses the order of its reads. Returns it as a loop over the lanes in
/// which every value is uniform, or nothing if it is of another kind.
std::optional<ir::Kernel> serialiseLanes(const Graph& graph, const Shapes& shapes);

/// Takes the lowest lane out of the mask in `left`, and sends that lane alone to `chosen` and the
/// others to `others`. Returns its number.
ir::Operand pickLane(ir::Builder& builder, const ir::Operand& left, BlockId chosen, BlockId others);

}  // namespace margay::jit
