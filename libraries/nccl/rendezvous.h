// The mailbox behind a unique id, which gathers the addresses of all ranks and tells them to each.
#pragma once

#include "libraries/nccl/message.h"

namespace margay::libraries::nccl {

/// The payload of a Join. The answer is Members, with no address if the ranks do not fit together.
struct Joining {
  Address address;
  s64 size;
};

/// It serves one communicator. Throws Breakdown.
Address openRendezvous();

}  // namespace margay::libraries::nccl
