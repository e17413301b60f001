// Runs a library's job that waits for other devices or processes.
#pragma once

#include <memory>
#include <span>

#include "libraries/interface/host.h"
#include "runtime/stream/streams.h"

namespace margay::shim {

/// Queues or captures the job as work of all the streams. It never waits, even where launches
/// block, since the caller may have yet to launch what the job waits for. Throws Error.
void launchWaitingJob(const char* name, std::span<const runtime::DeviceStream> streams,
                      std::shared_ptr<const libraries::WaitingJob> job);

}  // namespace margay::shim
