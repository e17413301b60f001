// Kernel launches.
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/driver/contexts.h"
#include "emulator/ptx/parse/limits.h"

namespace margay::shim::driver {
namespace {

shim::LaunchConfig widen(const LaunchConfig& config) {
  return {config.grid,    config.block, config.sharedMemBytes,
          config.hStream, config.attrs, config.numAttrs};
}

/// Changes what the calls from before CUDA 4 keep with a function for its next launch.
template <class Change>
void stage(Device& device, const void* function, Change change) {
  kernelOf(device, function)->changeSettings([&](runtime::KernelSettings& settings) {
    auto staged = settings.staged ? *settings.staged : runtime::StagedLaunch{};
    change(staged);
    settings.staged = std::make_shared<const runtime::StagedLaunch>(std::move(staged));
  });
}

}  // namespace

void launchKernelEx(const LaunchConfig* config, const void* function, void** pointers,
                    void** extra) {
  const StreamHandle stream = deref(config).hStream;
  Device& device = stream <= StreamHandle::PerThread ? contextOf(Handle::Null) : contextOf(stream);
  const Device* owner = ownerOfFunction(function);
  require(owner == nullptr || owner == &device, Status::InvalidResourceHandle);
  launch(usable(device), widen(*config), function, pointers, extra);
}

void launchKernelExPerThread(const LaunchConfig* config, const void* function, void** pointers,
                             void** extra) {
  LaunchConfig adjusted = deref(config);
  adjusted.hStream = perThread(adjusted.hStream);
  launchKernelEx(&adjusted, function, pointers, extra);
}

void launchKernel(const void* function, u32 gridX, u32 gridY, u32 gridZ, u32 blockX, u32 blockY,
                  u32 blockZ, u32 shared, StreamHandle stream, void** pointers, void** extra) {
  const LaunchConfig config{{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared, stream};
  launchKernelEx(&config, function, pointers, extra);
}

void launchCooperativeKernel(const void* function, u32 gridX, u32 gridY, u32 gridZ, u32 blockX,
                             u32 blockY, u32 blockZ, u32 shared, StreamHandle stream,
                             void** pointers) {
  const LaunchConfig config{
      {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared, stream, &kCooperative, 1};
  launchKernelEx(&config, function, pointers, nullptr);
}

void occupancyMaxActiveClusters(int* clusters, const void* function, const LaunchConfig* config) {
  const shim::LaunchConfig wide = widen(deref(config));
  shim::occupancyMaxActiveClusters(Api::context(), clusters, function, &wide);
}

void occupancyMaxPotentialClusterSize(int* size, const void* function, const LaunchConfig* config) {
  const shim::LaunchConfig wide = widen(deref(config));
  shim::occupancyMaxPotentialClusterSize(Api::context(), size, function, &wide);
}

void funcSetBlockShape(Device& device, const void* function, u32 x, u32 y, u32 z) {
  stage(device, function, [&](runtime::StagedLaunch& staged) { staged.block = {x, y, z}; });
}

void funcSetSharedSize(Device& device, const void* function, u32 bytes) {
  stage(device, function, [&](runtime::StagedLaunch& staged) { staged.sharedBytes = bytes; });
}

void paramSetSize(Device& device, const void* function, u32 bytes) {
  stage(device, function, [&](runtime::StagedLaunch& staged) {
    require(bytes <= ptx::kMaxKernelParameterBytes);
    staged.parameterBytes = bytes;
  });
}

void paramSetBytes(Device& device, const void* function, u32 offset, const void* bytes, u32 size) {
  stage(device, function, [&](runtime::StagedLaunch& staged) {
    const size_t end = size_t{offset} + size;
    require(bytes != nullptr && end <= ptx::kMaxKernelParameterBytes);
    staged.parameters.resize(std::max(staged.parameters.size(), end));
    std::copy_n(static_cast<const std::byte*>(bytes), size, staged.parameters.begin() + offset);
  });
}

void launchStaged(Device& device, const void* function) { launchGrid(device, function, 1, 1); }

void launchGrid(Device& device, const void* function, u32 width, u32 height) {
  launchGridAsync(device, function, width, height, StreamHandle::Default);
}

void launchGridAsync(Device& device, const void* function, u32 width, u32 height,
                     StreamHandle stream) {
  runtime::StagedLaunch staged = deref(kernelOf(device, function)->settings().staged.get());
  staged.parameters.resize(staged.parameterBytes);
  std::array<void*, 5> extra{
      pointerTo(static_cast<u64>(ExtraKey::Buffer)), staged.parameters.data(),
      pointerTo(static_cast<u64>(ExtraKey::BufferSize)), &staged.parameterBytes};
  const LaunchConfig config{{width, height, 1}, staged.block, staged.sharedBytes, stream};
  launchKernelEx(&config, function, nullptr, extra.data());
}

}  // namespace margay::shim::driver
