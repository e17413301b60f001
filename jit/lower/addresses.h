// Checks an access's addresses, and turns them into the host's.
#pragma once

#include "jit/lower/calls.h"
#include "jit/lower/speculated_address.h"

namespace margay::jit {

/// Emits checks that send anything but a valid access, by each of the group's members, down the
/// call's slow path. Returns the places of its lowest offset. At least four bytes can be read at
/// each place, whatever the size.
Places placeAccess(Lowering& lowering, const AccessGroup& group, HandlerCall& call);
/// The same for a speculated address, but what fails goes to `miss`.
Places placeSpeculated(Lowering& lowering, const AccessGroup& group, HandlerCall& call,
                       const SpeculatedAddress& address, Label miss);

}  // namespace margay::jit
