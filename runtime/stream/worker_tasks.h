// Small tasks for the workers: a function to call soon, and a condition to wait for.
#pragma once

#include "runtime/stream/timeline.h"
#include "runtime/stream/workers.h"

namespace margay::runtime {

/// Goes on with the caller's work after some other: `starter` then gets its Completion. That is on
/// a worker, so that a chain of them takes no stack.
void continueAfter(Workers& workers, const Timeline& timeline, std::span<const WorkRef> earlier,
                   Starter starter, Completion completion);

/// Starts work that ends once `ready` returns true or `cancelled` is set. It holds no worker.
Starter pollStarter(Workers& workers, const std::atomic<bool>& cancelled,
                    std::function<bool()> ready);

}  // namespace margay::runtime
