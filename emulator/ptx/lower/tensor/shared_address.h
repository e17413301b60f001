// Address operands that have to be in shared memory.
#pragma once

#include "emulator/ptx/lower/address.h"

namespace margay::ptx {

/// `.shared` in any spelling, or nothing for a generic address.
inline SpaceQualifier takeShared(Context& context) {
  const SpaceQualifier qualifier = takeSpace(context);
  if (qualifier.space != Space::Generic && qualifier.space != Space::Shared)
    context.fail("the state space must be .shared");
  return qualifier;
}

/// The same, without `.shared::cluster`.
inline SpaceQualifier takeOwnShared(Context& context) {
  const SpaceQualifier qualifier = takeShared(context);
  if (qualifier.cluster) context.fail("the state space cannot be .shared::cluster");
  return qualifier;
}

inline Address readSharedAddress(Context& context, size_t index, SpaceQualifier qualifier) {
  const Address address = readAddress(context, context.operand(index), qualifier);
  if (address.memory.space != ir::Space::Generic && address.memory.space != ir::Space::Shared)
    context.fail(context.operand(index), "expected an address in shared memory");
  return address;
}

}  // namespace margay::ptx
