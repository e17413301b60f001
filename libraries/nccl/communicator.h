// What an ncclComm_t stands for.
#pragma once

#include <future>
#include <map>

#include "libraries/common/objects.h"
#include "libraries/nccl/endpoint.h"
#include "libraries/nccl/reduction.h"

namespace margay::libraries::nccl {

struct Communicator final : Object {
  struct ScaledSum {
    Type type;
    Reduction reduction;
  };

  Communicator(int device, bool blocking) : device(device), blocking(blocking) {}
  ~Communicator() override { endpoint->close(); }

  /// Waits until its ranks have met. Throws Error if they could not.
  Endpoint& connected() const {
    const Result result = setup.valid() ? setup.get() : Result::Success;
    require(result == Result::Success, result);
    return *endpoint;
  }

  const int device;
  const bool blocking;
  const std::shared_ptr<Endpoint> endpoint = Endpoint::open();
  std::shared_future<Result> setup, latestSplit;
  std::map<int, ScaledSum> scaledSums;  ///< By their ncclRedOp_t.
};

}  // namespace margay::libraries::nccl
