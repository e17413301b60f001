// Device memory that one process lends to others.
#pragma once

#include "runtime/ipc/shared_file.h"
#include "runtime/memory/memory.h"

namespace margay::runtime {

class Device;
class MemoryPool;
class System;

/// Names the whole allocation that holds an address, which is a pool's if `kind` says so. The first
/// export from a region waits for all work, since its pages move. Throws Error.
IpcHandle exportMemory(Device& current, DevicePtr address, IpcHandle::Kind kind);

/// A new descriptor, which the caller owns, and from which another process makes a pool that can
/// import this one's allocations. Both throw Error.
int exportPool(MemoryPool& pool);
std::shared_ptr<MemoryPool> importPool(System& system, int file);

}  // namespace margay::runtime
