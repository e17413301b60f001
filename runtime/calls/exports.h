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

/// The memory that a context has opened. Any thread may call any member.
class Imports {
 public:
  explicit Imports(Memory& memory) : memory_(memory) {}

  /// Opening a handle again gives the same address, which must then be closed once more.
  DevicePtr open(const IpcHandle& handle, IpcHandle::Kind kind,
                 std::shared_ptr<const Permissions> access);
  /// Returns what ends the mapping when it is destroyed: work in flight should hold it. Throws
  /// Status::InvalidValue unless `open` returned that address.
  std::shared_ptr<const void> close(DevicePtr address);
  void clear();

 private:
  struct Import {
    IpcHandle handle;
    std::shared_ptr<const machine::Region> region;
    u64 opens = 1;
  };

  Memory& memory_;
  std::mutex mutex_;
  std::map<DevicePtr, Import> imports_;
};

}  // namespace margay::runtime
