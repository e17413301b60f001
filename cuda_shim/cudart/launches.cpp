// Kernel launches, in each of the ways that nvcc and programs spell them.
#include "cuda_shim/cudart/api.h"

namespace margay::shim::cudart {
namespace {

/// A launch's arguments may themselves launch kernels, this deep.
constexpr size_t kMaxNestedLaunches = 64;

struct PendingConfigurations {
  std::array<LaunchConfig, kMaxNestedLaunches> stack{};
  size_t depth = 0;
};
constinit thread_local PendingConfigurations pending;

Status fail(Status status) {
  return guard<Api>([&] { throw runtime::Error(status); });
}

}  // namespace

// These two come with every <<<>>>, and only copy words, so they are guarded only when they fail.
u32 pushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, StreamHandle stream) noexcept {
  if (pending.depth == kMaxNestedLaunches) return static_cast<u32>(fail(Status::MemoryAllocation));
  pending.stack[pending.depth++] = {grid, block, shared, stream};
  return 0;
}

Status popCallConfiguration(Dim3* grid, Dim3* block, size_t* shared,
                            StreamHandle* stream) noexcept {
  if (pending.depth == 0) return fail(Status::MissingConfiguration);
  if (grid == nullptr || block == nullptr || shared == nullptr || stream == nullptr)
    return fail(Status::InvalidValue);
  const LaunchConfig& config = pending.stack[--pending.depth];
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared = config.dynamicSmemBytes;
  *stream = config.stream;
  return Status::Success;
}

void launchIn(Abi abi, Device& device, const LaunchConfig& config, const void* kernel,
              void** arguments) {
  try {
    launch(device, config, kernel, arguments, nullptr);
  } catch (const runtime::Error& error) {
    // CUDA 13 reports a bad shape with the driver's code.
    require(abi == Abi::Cuda12 || error.status() != Status::InvalidConfiguration);
    throw;
  }
}

}  // namespace margay::shim::cudart
