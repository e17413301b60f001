// A kernel launch as a program asks for it, and its checks.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/config/specification.h"
#include "runtime/kernel/kernel.h"
#include "runtime/stream/streams.h"

namespace margay::runtime {

class Deadline;

struct LaunchConfig {
  Dim3 grid, block;
  u64 dynamicSharedBytes = 0;
  std::optional<Dim3> cluster;
  bool cooperative = false;
  std::optional<int> priority;  ///< By default, the stream's.
  bool mayOverlap = false;      ///< With the kernel before it. It never does.
  Hints hints;

  /// Takes all but the shape of the launch.
  void copyAttributes(LaunchConfig from) {
    from.grid = grid;
    from.block = block;
    from.dynamicSharedBytes = dynamicSharedBytes;
    *this = std::move(from);
  }
};

/// A kernel with its arguments.
struct KernelWork {
  std::shared_ptr<DeviceKernel> kernel;
  LaunchConfig config;
  std::vector<std::byte> parameters;
  const void* function = nullptr;      ///< The program's name for the kernel.
  std::shared_ptr<Deadline> deadline;  ///< That of the grid or the loop that launches it, if any.

  // `check` sets these.
  std::optional<Dim3> cluster;
  u64 residentClusters = 0;

  /// The launch as it runs, which differs from `config` for a kernel whose blocks are clusters.
  LaunchConfig effectiveConfig() const;

  /// Throws Error: Status::InvalidConfiguration for a grid or block that no kernel could have.
  void check(const Specification& device);
  /// The same, but that a block may need more registers than there are, as in a graph's node.
  void checkRequest(const Specification& device);
};

/// The parameter bank, from a pointer to each parameter's value or from bytes already laid out.
std::vector<std::byte> packParameters(const DeviceKernel& kernel, const void* const* arguments);
std::vector<std::byte> packParameters(const DeviceKernel& kernel,
                                      std::span<const std::byte> packed);

}  // namespace margay::runtime
