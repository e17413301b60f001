// Allocating and freeing as programs do it: in order with their work, from any of the allocators.
#pragma once

#include "runtime/device/device.h"
#include "runtime/device/pool.h"

namespace margay::runtime {

// All throw Error. When memory runs out, the pools give back what they do not use.

DevicePtr allocate(Device& device, const Memory::Request& request);
/// In a capture, the memory is a graph's and not the pool's.
DevicePtr allocateAsync(const DeviceStream& stream, MemoryPool& pool, u64 size);

/// Frees or unregisters an allocation. As on a GPU, it waits for all work first.
void release(Device& current, const Allocation& allocation);
void releaseAsync(const DeviceStream& stream, const Allocation& allocation);

/// Runs the part of a call that frees `address`, and tells the plugin if that refuses it.
template <class Free>
void watchedFree(Device& device, DevicePtr address, Free free) {
  try {
    free();
  } catch (const Error& error) {
    Plugin* plugin = device.plugin();
    if (plugin != nullptr && error.status() == Status::InvalidValue)
      plugin->refused(Misuse::Free, address, 0);
    throw;
  }
}

}  // namespace margay::runtime
