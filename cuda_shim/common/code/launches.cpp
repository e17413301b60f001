// Kernel launches, in each of the ways that nvcc and programs spell them.
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/code/launch_attributes.h"
#include "runtime/kernel/occupancy.h"

namespace margay::cudart {
namespace {

/// A launch's arguments may themselves launch kernels, this deep.
constexpr size_t kMaxNestedLaunches = 64;

struct PendingConfigurations {
  std::array<LaunchConfig, kMaxNestedLaunches> stack{};
  size_t depth = 0;
};
constinit thread_local PendingConfigurations pending;

Status fail(Status status) {
  return guarded([&] { throw runtime::Error(status); });
}

/// A launch's shape and attributes.
struct Request {
  runtime::LaunchConfig config;
  /// Each may fire as late as the kernel's end, and does.
  std::vector<std::shared_ptr<runtime::Event>> events;
};

Request translate(Device& device, const LaunchConfig& config) {
  Request request{{config.gridDim, config.blockDim, config.dynamicSmemBytes}};
  for (const LaunchAttribute& attribute : arrayOf(config.attrs, config.numAttrs)) {
    if (attribute.id == LaunchAttributeId::ProgrammaticEvent ||
        attribute.id == LaunchAttributeId::LaunchCompletionEvent) {
      request.events.push_back(device.system().events().at(Handle{attribute.val.event}));
    } else {
      setAttribute(request.config, attribute);
    }
  }
  return request;
}

}  // namespace

Status launch(Abi abi, const LaunchConfig* config, const void* kernel, void** arguments,
              void** extra) {
  return api([&](Device& device) {
    const Request request = translate(device, deref(config));
    const DeviceStream stream = streamOf(device, config->stream);
    require(stream.device.ordinal() == device.ordinal(), Status::InvalidResourceHandle);
    std::shared_ptr<runtime::DeviceKernel> found = kernelOf(stream.device, kernel);
    std::vector<std::byte> bank = packArguments(*found, arguments, extra);
    try {
      runtime::launch(stream.device, stream.stream,
                      {std::move(found), request.config, std::move(bank), kernel});
    } catch (const runtime::Error& error) {
      // CUDA 13 reports a bad shape with the driver's code.
      require(abi == Abi::Cuda12 || error.status() != Status::InvalidConfiguration);
      throw;
    }
    for (const auto& event : request.events) event->record(stream);
  });
}

// These two come with every <<<>>>, and only copy words, so they are guarded only when they fail.
u32 pushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, StreamHandle stream) {
  if (pending.depth == kMaxNestedLaunches) return static_cast<u32>(fail(Status::MemoryAllocation));
  pending.stack[pending.depth++] = {grid, block, shared, stream};
  return 0;
}

Status popCallConfiguration(Dim3* grid, Dim3* block, size_t* shared, StreamHandle* stream) {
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

template <Abi abi>
Status launchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t shared,
                    StreamHandle stream) {
  const LaunchConfig config{grid, block, shared, stream};
  return launch(abi, &config, kernel, arguments);
}

template <Abi abi>
Status launchCooperativeKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments,
                               size_t shared, StreamHandle stream) {
  const LaunchAttribute cooperative{LaunchAttributeId::Cooperative, {.cooperative = 1}};
  const LaunchConfig config{grid, block, shared, stream, &cooperative, 1};
  return launch(abi, &config, kernel, arguments);
}

template <Abi abi>
Status launchKernelEx(const LaunchConfig* config, const void* kernel, void** arguments) {
  return launch(abi, config, kernel, arguments);
}

template <Abi abi>
Status launchKernelExPerThread(const LaunchConfig* config, const void* kernel, void** arguments) {
  if (config == nullptr) return launch(abi, config, kernel, arguments);
  LaunchConfig adjusted = *config;
  adjusted.stream = perThread(adjusted.stream);
  return launch(abi, &adjusted, kernel, arguments);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MARGAY_INSTANTIATE(function)                              \
  template decltype(function<Abi::Cuda12>) function<Abi::Cuda12>; \
  template decltype(function<Abi::Cuda13>) function<Abi::Cuda13>
MARGAY_INSTANTIATE(launchKernel);
MARGAY_INSTANTIATE(launchCooperativeKernel);
MARGAY_INSTANTIATE(launchKernelEx);
MARGAY_INSTANTIATE(launchKernelExPerThread);
// NOLINTEND(bugprone-macro-parentheses)
#undef MARGAY_INSTANTIATE

Status occupancyMaxActiveClusters(int* clusters, const void* kernel, const LaunchConfig* config) {
  return api([&](Device& device) {
    const runtime::LaunchConfig shape = translate(device, deref(config)).config;
    const auto found = kernelOf(device, kernel);
    const runtime::Occupancy occupancy(device.specification(), *found);
    const u64 size = (shape.cluster ? shape.cluster : occupancy.requiredCluster())
                         .value_or(Dim3{0, 0, 0})
                         .volume();
    require(size != 0 && size <= occupancy.maxClusterBlocks(), Status::InvalidClusterSize);
    deref(clusters) = static_cast<int>(
        occupancy.residentBlocks(shape.block.volume(), shape.dynamicSharedBytes) / size);
  });
}

Status occupancyMaxPotentialClusterSize(int* size, const void* kernel, const LaunchConfig* config) {
  return api([&](Device& device) {
    const auto found = kernelOf(device, kernel);
    const runtime::Occupancy occupancy(device.specification(), *found);
    const u32 resident =
        occupancy.residentBlocks(deref(config).blockDim.volume(), config->dynamicSmemBytes);
    const std::optional<Dim3> required = occupancy.requiredCluster();
    deref(size) = static_cast<int>(required ? required->volume()
                                            : std::min(occupancy.maxClusterBlocks(), resident));
  });
}

}  // namespace margay::cudart
