// The device as running kernels see it: global memory, textures, printf, malloc, free and assert.
#pragma once

#include <string>

#include "runtime/images/images.h"
#include "runtime/services/heap.h"

namespace margay::runtime {

/// Any thread may call any member.
class Services final : public machine::Environment {
 public:
  explicit Services(Memory& memory) : memory_(memory), heap_(memory), images_(memory) {}

  std::optional<machine::Region> findRegion(DevicePtr address) override {
    return memory_.findRegion(address);
  }
  u64 call(ir::Service service, std::span<const u64> arguments, machine::Caller& caller) override;
  std::shared_ptr<const texture::Object> findImage(u64 handle) override {
    return images_.find(handle);
  }

  Images& images() { return images_; }
  Heap& heap() { return heap_; }
  /// Writes what kernels have printed to the program's stdout.
  void flushOutput();

 private:
  u64 print(machine::Caller& caller, std::span<const u64> arguments);
  void flushLocked();

  Memory& memory_;
  Heap heap_;
  Images images_;
  std::mutex outputMutex_;
  std::atomic<bool> printed_ = false;  ///< Ever.
  std::string output_;
};

}  // namespace margay::runtime
