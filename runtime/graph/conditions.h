// The values on which a graph's conditional nodes branch.
#pragma once

#include <atomic>
#include <map>

#include "runtime/base/handles.h"

namespace margay::runtime {

/// A value that kernels set and a conditional node reads.
struct Condition {
  u32 initial = 0;
  bool resets = false;  ///< At every launch.
  bool used = false;
};

/// The values of an executable graph's conditions.
struct Conditions {
  struct Value {
    Condition condition;
    std::atomic<u32> value;
  };
  std::map<Handle, Value> values;
};

}  // namespace margay::runtime
