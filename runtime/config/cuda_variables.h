// The environment variables of NVIDIA's driver that say which devices there are and how work runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/config/options.h"

namespace margay::runtime {

/// Where kernels are kept between processes.
struct CacheSettings {
  std::string folder;  ///< Empty if they are not kept.
  u64 capacity = u64{1} << 30;
};

/// Each is read as an H100's driver reads it. The defaults stand for none being set, but
/// that there is no cache.
struct CudaVariables {
  /// For each ordinal, the device's index in NVML. Empty for all devices, in that order.
  std::vector<u32> visibleDevices;
  bool launchBlocking = false;
  bool waitsOnException = false;
  std::optional<bool> graphsUseNodePriority;
  std::optional<u32> persistingL2Percentage;
  CacheSettings cache;

  /// Throws Status::NoDevice or Status::InvalidDevice, with which cuInit then fails.
  static CudaVariables fromEnvironment(const Options& options);
};

}  // namespace margay::runtime
