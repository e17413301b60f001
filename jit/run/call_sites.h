// Carries operands between generated code and the handlers that it calls.
#pragma once

#include "jit/run/native_code.h"

namespace margay::jit {

/// Writes out the operands that the code left in short form.
void expandOperands(const Geometry& geometry, const CallSite& site, std::byte* rows);

/// Gives each row's first lane the results of the row's first active lane.
void flattenResults(const Geometry& geometry, const machine::WarpOp& op);

/// Points a cache at the memory around an address.
void renewCache(const CacheSpec& spec, const ir::Mods& mods, const machine::Block& block,
                const ExecutionContext& context, u64 address, AccessCache& cache);

/// Sets a cache for a new launch. Those of shared and local memory then never need renewing.
void resetCache(const CacheSpec& spec, const machine::Block& block, AccessCache& cache);

}  // namespace margay::jit
