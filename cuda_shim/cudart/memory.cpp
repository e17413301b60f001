// Allocation in three dimensions, and what the runtime API says of a pointer.
#include <cstdint>

#include "cuda_shim/cudart/api.h"

namespace margay::shim::cudart {
namespace {

using runtime::MemoryKind;

MemoryType typeOf(MemoryKind kind) {
  if (kind == MemoryKind::Device) return MemoryType::Device;
  return kind == MemoryKind::Managed ? MemoryType::Managed : MemoryType::Host;
}

}  // namespace

void malloc3D(Device& device, PitchedPtr* pointer, Extent extent) {
  size_t rows = 0;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) rows = SIZE_MAX;
  deref(pointer) = {nullptr, 0, extent.width, extent.height};
  mallocPitch(device, &pointer->ptr, &pointer->pitch, extent.width, rows);
}

void pointerGetAttributes(PointerAttributes* attributes, const void* pointer) {
  Device& device = runtime::currentDevice();
  deref(attributes) = {MemoryType::Unregistered, kInvalidDeviceId, nullptr, pointer};
  if (device.services().heap().contains(addressOf(pointer))) return;
  if (const auto found = device.memory().findAllocation(addressOf(pointer))) {
    const bool reachable = device.memory().findRegion(addressOf(pointer)).has_value();
    *attributes = {typeOf(found->kind), static_cast<int>(found->home->ordinal()),
                   reachable ? pointer : nullptr,
                   found->kind == MemoryKind::Device ? nullptr : pointer};
  }
}

}  // namespace margay::shim::cudart
