// What the kernels of all devices share in order to be lowered and compiled.
#pragma once

#include "runtime/cache/disk_cache.h"
#include "runtime/host/background_thread.h"
#include "runtime/kernel/statistics.h"

namespace margay::runtime {

struct Toolchain {
  Toolchain(const Options& given, CacheSettings settings)
      : options(given), cache(std::move(settings)), statistics(given.stats) {}

  const Options options;
  const DiskCache cache;
  Statistics statistics;
  BackgroundThread background;  ///< Last, since its jobs use the rest.
};

}  // namespace margay::runtime
