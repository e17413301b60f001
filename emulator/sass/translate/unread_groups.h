// Removes the ops that follow groups of lanes wherever no vote, shuffle or the like can tell.
#pragma once

#include "emulator/ir/function.h"

namespace margay::sass {

/// `masks` has Groups::masks for each function, or nothing if it has no code. This comes before
/// linking, since lanes in two copies of a function must run the same collective ops.
void dropUnreadGroups(std::span<ir::Function> functions,
                      std::span<const std::vector<ir::RegId>> masks);

}  // namespace margay::sass
