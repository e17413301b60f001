// Small tasks for the workers: a function to call soon, and a condition to wait for.
#pragma once

#include "runtime/stream/timeline.h"
#include "runtime/stream/workers.h"

namespace margay::runtime {

/// Runs a starter on a worker, so that a chain of them takes no stack.
void runOnWorker(Workers& workers, Starter starter, Completion completion);

/// Starts work that ends once `ready` returns true or `cancelled` is set. It holds no worker.
Starter pollStarter(Workers& workers, const std::atomic<bool>& cancelled,
                    std::function<bool()> ready);

}  // namespace margay::runtime
