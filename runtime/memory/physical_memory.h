// Memory that has no address of its own, and can be mapped at several or sent to another process.
#pragma once

#include "runtime/host/descriptor.h"
#include "runtime/memory/memory.h"

namespace margay::runtime {

/// It counts against its home's capacity for as long as it exists. Failures throw Error.
class PhysicalMemory {
 public:
  struct Properties {
    bool onHost = false;
    bool exportable = false;
    bool compressible = false;  ///< Only reported, since compression changes no byte that is read.
  };

  /// `size` is a multiple of kHugePageBytes.
  PhysicalMemory(Memory& home, u64 size, Properties properties);
  /// Takes in what another's `exportDescriptor` gave. The descriptor stays the caller's.
  PhysicalMemory(Memory& home, int descriptor);
  ~PhysicalMemory();
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;

  Memory& home() const { return home_; }
  u64 size() const { return size_; }
  Properties properties() const { return properties_; }

  /// A new descriptor, which the caller closes.
  int exportDescriptor() const;
  /// Puts its first `bytes` bytes in place of the host's pages at `address`.
  void aliasAt(void* address, u64 bytes) const;

 private:
  void mapFile();

  Memory& home_;
  const Properties properties_;
  Descriptor file_;
  const u64 size_;
  void* pages_ = nullptr;
};

}  // namespace margay::runtime
