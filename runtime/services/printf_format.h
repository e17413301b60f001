// Formats a device printf. Everything it reads comes from the kernel, and is not trusted.
#pragma once

#include <string>

#include "emulator/machine/launch.h"
#include "emulator/recipes/narrow_addresses.h"

namespace margay::runtime {

/// CUDA's limit. Later conversions are printed as they are written.
inline constexpr u32 kMaxPrintfArguments = 32;
/// Widths and precisions are cut to this.
inline constexpr int kMaxPrintfWidth = 1 << 16;
/// Strings are cut to this.
inline constexpr size_t kMaxDeviceStringBytes = size_t{1} << 20;

struct Formatted {
  std::string text;
  u32 argumentCount = 0;
  u64 argumentBytes = 0;  ///< With the text of those that are strings.
};

/// `arguments` points to the values, each aligned to its size. A bad address throws Fault.
/// With `narrow`, pointers, `long` and `size_t` have 32 bits.
Formatted formatPrintf(machine::Caller& caller, DevicePtr format, DevicePtr arguments,
                       const std::optional<ir::recipes::NarrowAddresses>& narrow = {});

/// Reads up to a NUL, or `limit` bytes. A null pointer reads as "(null)".
std::string readString(machine::Caller& caller, DevicePtr address,
                       size_t limit = kMaxDeviceStringBytes);

}  // namespace margay::runtime
