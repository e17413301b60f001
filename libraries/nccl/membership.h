// How the ranks of a new communicator find each other. These block until all have come, or the new
// endpoint is closed, and throw Breakdown.
#pragma once

#include "libraries/nccl/endpoint.h"

namespace margay::libraries::nccl {

/// An ncclUniqueId: the mailbox at which ranks meet.
struct UniqueId {
  static constexpr u64 kMagic = 0x01'79'61'67'72'61'4d;  ///< "Margay", and the protocol's version.

  u64 magic = kMagic;
  Address rendezvous;
  std::array<u64, 4> unused{};
};
static_assert(sizeof(UniqueId) == 128);

void join(Endpoint& endpoint, const UniqueId& id, int rank, int size);

/// Every rank of `parent` takes part, with the same tag. One that is to be in no part passes null.
void split(Endpoint& parent, const Tag& tag, Endpoint* part, int color, int key);

/// Only the ranks that stay take part.
void shrink(Endpoint& parent, Endpoint& part, std::span<const int> staying);

}  // namespace margay::libraries::nccl
