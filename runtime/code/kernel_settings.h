// What a program can change about a kernel.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "emulator/base/scalars.h"
#include "runtime/host/spin_lock.h"

namespace margay::runtime {

/// The next launch, as the calls from before CUDA 4 build it up.
struct StagedLaunch {
  Dim3 block;
  u32 sharedBytes = 0;
  size_t parameterBytes = 0;
  std::vector<std::byte> parameters;
};

/// Each is empty until it is set.
struct KernelSettings {
  std::optional<u32> maxDynamicSharedBytes;
  std::optional<int> sharedCarveout;
  std::array<std::optional<u32>, 3> requiredCluster;
  std::optional<bool> largeClustersAllowed;
  std::optional<int> clusterPolicy;
  std::shared_ptr<const StagedLaunch> staged;

  /// Takes from `base` what is not set here.
  void inherit(const KernelSettings& base) {
    const auto fill = [](auto& own, const auto& inherited) {
      if (!own) own = inherited;
    };
    fill(maxDynamicSharedBytes, base.maxDynamicSharedBytes);
    fill(sharedCarveout, base.sharedCarveout);
    for (size_t axis = 0; axis < requiredCluster.size(); ++axis)
      fill(requiredCluster[axis], base.requiredCluster[axis]);
    fill(largeClustersAllowed, base.largeClustersAllowed);
    fill(clusterPolicy, base.clusterPolicy);
  }
};

/// Any thread may call any member.
class SharedSettings {
 public:
  KernelSettings get() const {
    const std::lock_guard lock(mutex_);
    return settings_;
  }
  template <class Change>
  void change(Change change) {
    const std::lock_guard lock(mutex_);
    change(settings_);
  }

 private:
  mutable SpinLock mutex_;
  KernelSettings settings_;
};

}  // namespace margay::runtime
