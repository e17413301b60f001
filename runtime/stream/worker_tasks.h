// Small tasks for the workers: a function to call soon, a condition to wait for, and a loop to
// share.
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

/// Has `addTask` called `count` times. Waking a worker takes a system call, so the caller wakes
/// only a few, and those wake the rest. Under a seed, every call is made at once.
void fanOut(Workers& workers, u64 count, int priority, const std::function<void()>& addTask);

/// Calls `piece` for each index below `count`, here and on other workers as they fall free, and
/// returns when all have ended. The caller is a task, and `piece` must not throw.
void shareWithWorkers(Workers& workers, u64 count, const std::function<void(u64)>& piece);

}  // namespace margay::runtime
