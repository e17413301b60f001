// Finds and loads the module that has TBB in it.
#pragma once

#include <memory>

#include "emulator/base/scalars.h"
#include "thread_pool/thread_pool.h"

namespace margay::runtime {

/// Takes the loader's lock, which a thread may hold while a library's constructor makes a CUDA
/// call. So call this before taking a lock of Margay's.
void loadThreadPools();

/// Reports why, and throws Status::InitializationError, if the module cannot be loaded.
std::unique_ptr<ThreadPool> makeThreadPool(u32 threads);

}  // namespace margay::runtime
