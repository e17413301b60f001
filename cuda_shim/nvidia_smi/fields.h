// The properties of a device that --query-gpu can ask for.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/config/specification.h"

namespace margay::shim::smi {

struct Gpu {
  Gpu(const runtime::Options& options, u32 index);

  runtime::Specification device;
  u32 index, count;
  u64 totalMib, freeMib;
};

struct Field {
  std::string_view name;
  std::string_view alias;
  std::string_view unit;
  /// Null for what only hardware has, such as a sensor.
  std::string (*value)(const Gpu&) = nullptr;
};

std::span<const Field> gpuFields();
/// Those of --query-compute-apps. No other process uses this one's devices, so none has a value.
std::span<const Field> processFields();

/// As in "13.0".
std::string cudaVersion();

}  // namespace margay::shim::smi
