// Small jobs for the workers: a function to call soon, and a condition to wait for.
#pragma once

#include "runtime/stream/timeline.h"
#include "runtime/stream/workers.h"

namespace margay::runtime {

/// Runs an action on a worker, so that a chain of them takes no stack.
void runOnWorker(Workers& workers, Action action, Completion completion);

/// An action that ends once `ready` returns true or `cancelled` is set. It holds no worker.
Action pollAction(Workers& workers, const std::atomic<bool>& cancelled,
                  std::function<bool()> ready);

}  // namespace margay::runtime
