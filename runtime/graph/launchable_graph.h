// An executable graph as its context and running kernels see it.
#pragma once

#include <memory>

#include "runtime/stream/timeline.h"

namespace margay::runtime {

class Deadline;
class Device;

/// Graphs launch kernels, and kernels launch graphs. GraphExec is the one class behind this.
class LaunchableGraph {
 public:
  virtual ~LaunchableGraph() = default;

  virtual Device& device() const = 0;
  /// The starter of a launch by a kernel. Throws Error.
  virtual Starter launchFromDevice(std::shared_ptr<Deadline> deadline) = 0;
};

}  // namespace margay::runtime
