// The address, size and ordering of a memory access.
#pragma once

#include "emulator/recipes/transfers.h"
#include "emulator/sass/lower/context.h"

namespace margay::sass {

using Address = ir::recipes::MemoryOperand;

/// Reads the next operand as an address in `space`. A global or generic one has 64 bits if the
/// instruction has .E, which is left for the caller to take.
Address nextAddress(Context& context, ir::Space space);

/// The same for the shared memory of any block of the cluster.
Address nextClusterAddress(Context& context);

/// Such an address in the machine's form, given its value in a register.
Address clusterAddress(const Expr& base, s64 offset = 0);

/// `count` elements of `type`. What is wider than a register is counted in words.
struct DataSize {
  Type type = Type::U32;
  u32 count = 1;

  u32 bytes() const { return bitsOf(type) / 8 * count; }
};

DataSize takeDataSize(Context& context);

/// Takes the order and the scope, and the hints to the caches.
ir::Ordering takeOrdering(Context& context);
std::optional<ir::Scope> takeScope(Context& context);

}  // namespace margay::sass
