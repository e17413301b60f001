// The environment variables of NVIDIA's driver that say which devices there are and how work runs.
#pragma once

#include <optional>
#include <vector>

#include "runtime/config/options.h"

namespace margay::runtime {

/// Each is read as an H100's driver reads it. The defaults stand for none being set.
struct CudaVariables {
  /// For each ordinal, the device's index in NVML. Empty for all devices, in that order.
  std::vector<u32> visibleDevices;
  bool launchBlocking = false;
  bool waitsOnException = false;
  std::optional<bool> graphsUseNodePriority;
  std::optional<u32> persistingL2Percentage;

  /// Throws Status::NoDevice or Status::InvalidDevice, with which cuInit then fails.
  static CudaVariables fromEnvironment(const Options& options);
};

}  // namespace margay::runtime
