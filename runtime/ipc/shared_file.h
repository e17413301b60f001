// How one process names its memory files to another, in the 64 bytes of an IPC handle.
#pragma once

#include "emulator/base/scalars.h"
#include "runtime/host/descriptor.h"

namespace margay::runtime {

/// Part of a memory file that its exporter holds open.
struct IpcHandle {
  enum class Kind : u32 { Memory = 0x4d67'4d31, PoolMemory = 0x4d67'5031, Event = 0x4d67'4531 };

  Kind kind{};
  int process = 0;
  u64 descriptor = 0;
  u64 inode = 0;  ///< Tells the file from a later one with the same descriptor.
  u64 fileBytes = 0;
  u64 offset = 0;
  u64 size = 0;
  u64 pool = 0;  ///< For PoolMemory, as in MemoryPool::Properties::source.
  u64 reserved = 0;

  /// Names the whole of one of this process's files.
  static IpcHandle of(Kind kind, int file);

  bool isOwn() const;
  /// Opens nothing but the memory file that was named. Throws Status::InvalidValue if the handle is
  /// not of the expected kind, and Status::InvalidResourceHandle if its file is gone.
  Descriptor open(Kind expected) const;
};
static_assert(sizeof(IpcHandle) == 64);

/// Whether a descriptor is that of a memory file that Margay made.
bool isMemoryFile(int file);

}  // namespace margay::runtime
