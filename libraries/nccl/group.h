// A thread's calls between ncclGroupStart and ncclGroupEnd. A call outside them is a group of one.
#pragma once

#include <future>

#include "libraries/nccl/batch.h"

namespace margay::libraries::nccl {

/// The making of a communicator, on a thread of its own. Its result says how that went.
struct Setup {
  std::shared_future<Result> result;
  bool blocking = true;
};

struct Group {
  std::vector<Request> requests;
  std::vector<Setup> setups;
};

/// Has `add` put a call in the thread's group. If it throws, the group's operations are dropped,
/// and its end fails too.
void inGroup(FunctionRef<void(Group&)> add);

// These are whole calls.
void groupStart();
void groupEnd();
void groupSimulateEnd();

}  // namespace margay::libraries::nccl
