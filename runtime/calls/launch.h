// Checks a kernel launch and queues it.
#pragma once

#include "runtime/config/specification.h"
#include "runtime/kernel/kernel.h"
#include "runtime/stream/streams.h"

namespace margay::runtime {

class Deadline;
struct Conditions;
struct GridPlan;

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

  /// Throws Error: Status::InvalidConfiguration for a grid or block that no kernel could have.
  void check(const Specification& device);
  /// The same, but that a block may need more registers than there are, as in a graph's node.
  void checkRequest(const Specification& device);
};

/// The parameter bank, from a pointer to each parameter's value or from bytes already laid out.
std::vector<std::byte> packParameters(const DeviceKernel& kernel, const void* const* arguments);
std::vector<std::byte> packParameters(const DeviceKernel& kernel,
                                      std::span<const std::byte> packed);

/// Throws Error.
GridPlan planGrid(Device& device, KernelWork work, int priority);
/// The starter that runs checked work once, with the grids that it launches. A kernel in a graph is
/// given that graph's conditions. Throws Error.
Starter kernelStarter(Device& device, KernelWork work, int priority,
                      std::shared_ptr<Conditions> conditions = nullptr);

/// Both check the work, and then queue or capture it.
void launch(Device& device, const Stream& stream, KernelWork work);
void launch(Device& device, const Stream& stream, std::shared_ptr<DeviceKernel> kernel,
            const LaunchConfig& config, const void* const* arguments);

}  // namespace margay::runtime
