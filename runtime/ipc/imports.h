// Device memory that other processes have lent to this one.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/ipc/shared_file.h"
#include "runtime/memory/memory.h"

namespace margay::runtime {

/// The memory that a context has opened. Any thread may call any member.
class Imports {
 public:
  explicit Imports(Memory& memory) : memory_(memory) {}

  /// Opening a handle again gives the same address, which must then be closed once more.
  DevicePtr open(const IpcHandle& handle, IpcHandle::Kind kind,
                 std::shared_ptr<const Permissions> permissions);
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
