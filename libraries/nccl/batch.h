// Puts operations on their streams.
#pragma once

#include <vector>

#include "libraries/nccl/operation.h"

namespace margay::libraries::nccl {

struct Request {
  const char* call;
  int device;
  Stream stream;
  Operation operation;  ///< It has no tag yet.
};

/// Launches the operations of one group. Those that share a communicator or a stream run at once,
/// after the earlier work of all their streams. Throws Error.
void launchTogether(std::vector<Request> requests);

}  // namespace margay::libraries::nccl
