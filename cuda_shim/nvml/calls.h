// What NVML's calls have in common: their results, their handles and their checks.
#pragma once

#include <initializer_list>

#include "cuda_shim/common/export.h"
#include "cuda_shim/nvml/inventory.h"
#include "runtime/host/isolation.h"

namespace margay::shim::nvml {

using runtime::Attribute;
using runtime::Specification;

enum class Result : int {
  Success = 0,
  Uninitialized = 1,
  InvalidArgument = 2,
  NotSupported = 3,
  NotFound = 6,
  InsufficientSize = 7,
  DriverNotLoaded = 9,
  VersionMismatch = 25,
};

/// One more than the index, so that none is null.
enum class DeviceHandle : u64 {};

/// 0 unless NVML has been started.
u32 deviceCount();
Specification specificationOf(u32 index);

/// Runs the body if NVML has been started and no argument is null.
template <class Body>
Result answer(std::initializer_list<const void*> pointers, Body body) {
  const runtime::Isolation isolation;
  if (deviceCount() == 0) return Result::Uninitialized;
  for (const void* pointer : pointers) {
    if (pointer == nullptr) return Result::InvalidArgument;
  }
  return body();
}

/// The body gets the device's index.
template <class Body>
Result describe(DeviceHandle handle, std::initializer_list<const void*> pointers, Body body) {
  return answer(pointers, [&] {
    const u64 index = static_cast<u64>(handle) - 1;
    return index < deviceCount() ? body(static_cast<u32>(index)) : Result::InvalidArgument;
  });
}

template <class T>
Result give(T* into, T value) {
  *into = value;
  return Result::Success;
}

}  // namespace margay::shim::nvml
