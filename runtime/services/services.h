// The device as running kernels see it: global memory, textures, printf, malloc, free and assert.
#pragma once

#include "runtime/services/heap.h"
#include "runtime/services/printf_buffer.h"
#include "runtime/textures/textures.h"

namespace margay::runtime {

/// Any thread may call any member.
class Services final : public machine::Environment {
 public:
  Services(Memory& memory, bool timedOutput)
      : memory_(memory), heap_(memory), textures_(memory), output_(timedOutput) {}

  std::optional<machine::Region> findRegion(DevicePtr address) override {
    return memory_.findRegion(address);
  }
  u64 call(ir::Service service, std::span<const u64> arguments, machine::Caller& caller) override;
  std::shared_ptr<const texture::Object> findTexture(u64 handle) override {
    return textures_.find(handle);
  }

  Textures& textures() { return textures_; }
  Heap& heap() { return heap_; }
  PrintfBuffer& output() { return output_; }

 private:
  u64 print(machine::Caller& caller, std::span<const u64> arguments);

  Memory& memory_;
  Heap heap_;
  Textures textures_;
  PrintfBuffer output_;
};

}  // namespace margay::runtime
