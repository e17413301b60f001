// What the kernels of all devices share in order to be lowered and compiled.
#pragma once

#include "runtime/config/options.h"
#include "runtime/host/background_thread.h"
#include "runtime/kernel/statistics.h"

namespace margay::runtime {

struct Toolchain {
  explicit Toolchain(const Options& given) : options(given), statistics(given.stats) {}

  const Options options;
  Statistics statistics;
  BackgroundThread background;  ///< Last, since its jobs use the rest.
};

}  // namespace margay::runtime
