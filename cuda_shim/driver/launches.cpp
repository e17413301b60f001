// Kernel launches.
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/driver/contexts.h"
#include "emulator/ptx/parse/limits.h"

namespace margay::driver {
namespace {

cudart::LaunchConfig toRuntime(const LaunchConfig& config) {
  return {config.grid,    config.block, config.sharedMemBytes,
          config.hStream, config.attrs, config.numAttrs};
}

/// Changes what the calls from before CUDA 4 keep with a function for its next launch.
template <class Change>
Status stage(const void* function, Change change) {
  return api([&](Device& device) {
    cudart::kernelOf(device, function)->changeSettings([&](runtime::KernelSettings& settings) {
      auto staged = settings.staged ? *settings.staged : runtime::StagedLaunch{};
      change(staged);
      settings.staged = std::make_shared<const runtime::StagedLaunch>(std::move(staged));
    });
  });
}

}  // namespace

Status launchKernelEx(const LaunchConfig* config, const void* function, void** pointers,
                      void** extra) {
  return guarded([&] {
    const cudart::LaunchConfig translated = toRuntime(deref(config));
    if (config->hStream <= StreamHandle::PerThread) check(checkCurrentContext());
    Device& device = contextOf(config->hStream);
    const Device* owner = cudart::ownerOfFunction(function);
    require(owner == nullptr || owner == &device, Status::InvalidResourceHandle);
    const ContextScope scope(device);
    check(cudart::launch(cudart::Abi::Cuda13, &translated, function, pointers, extra));
  });
}

Status launchKernelExPerThread(const LaunchConfig* config, const void* function, void** pointers,
                               void** extra) {
  if (config == nullptr) return Status::InvalidValue;
  LaunchConfig adjusted = *config;
  adjusted.hStream = cudart::perThread(adjusted.hStream);
  return launchKernelEx(&adjusted, function, pointers, extra);
}

Status launchKernel(const void* function, u32 gridX, u32 gridY, u32 gridZ, u32 blockX, u32 blockY,
                    u32 blockZ, u32 shared, StreamHandle stream, void** pointers, void** extra) {
  const LaunchConfig config{{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared, stream};
  return launchKernelEx(&config, function, pointers, extra);
}

Status launchCooperativeKernel(const void* function, u32 gridX, u32 gridY, u32 gridZ, u32 blockX,
                               u32 blockY, u32 blockZ, u32 shared, StreamHandle stream,
                               void** pointers) {
  const cudart::LaunchAttribute cooperative{cudart::LaunchAttributeId::Cooperative,
                                            {.cooperative = 1}};
  const LaunchConfig config{
      {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, shared, stream, &cooperative, 1};
  return launchKernelEx(&config, function, pointers, nullptr);
}

Status occupancyMaxActiveClusters(int* clusters, const void* function, const LaunchConfig* config) {
  if (config == nullptr) return Status::InvalidValue;
  const cudart::LaunchConfig translated = toRuntime(*config);
  return cudart::occupancyMaxActiveClusters(clusters, function, &translated);
}

Status occupancyMaxPotentialClusterSize(int* size, const void* function,
                                        const LaunchConfig* config) {
  if (config == nullptr) return Status::InvalidValue;
  const cudart::LaunchConfig translated = toRuntime(*config);
  return cudart::occupancyMaxPotentialClusterSize(size, function, &translated);
}

Status funcSetBlockShape(const void* function, u32 x, u32 y, u32 z) {
  return stage(function, [&](runtime::StagedLaunch& staged) { staged.block = {x, y, z}; });
}

Status funcSetSharedSize(const void* function, u32 bytes) {
  return stage(function, [&](runtime::StagedLaunch& staged) { staged.sharedBytes = bytes; });
}

Status paramSetSize(const void* function, u32 bytes) {
  return stage(function, [&](runtime::StagedLaunch& staged) {
    require(bytes <= ptx::kMaxKernelParameterBytes);
    staged.parameterBytes = bytes;
  });
}

Status paramSetBytes(const void* function, u32 offset, const void* bytes, u32 size) {
  return stage(function, [&](runtime::StagedLaunch& staged) {
    const size_t end = size_t{offset} + size;
    require(bytes != nullptr && end <= ptx::kMaxKernelParameterBytes);
    staged.parameters.resize(std::max(staged.parameters.size(), end));
    std::copy_n(static_cast<const std::byte*>(bytes), size, staged.parameters.begin() + offset);
  });
}

Status launchStaged(const void* function) { return launchGrid(function, 1, 1); }

Status launchGrid(const void* function, u32 width, u32 height) {
  return launchGridAsync(function, width, height, StreamHandle::Default);
}

Status launchGridAsync(const void* function, u32 width, u32 height, StreamHandle stream) {
  return api([&](Device& device) {
    runtime::StagedLaunch staged =
        deref(cudart::kernelOf(device, function)->settings().staged.get());
    staged.parameters.resize(staged.parameterBytes);
    std::array<void*, 5> extra{
        pointerTo(static_cast<u64>(ExtraKey::Buffer)), staged.parameters.data(),
        pointerTo(static_cast<u64>(ExtraKey::BufferSize)), &staged.parameterBytes};
    const LaunchConfig config{{width, height, 1}, staged.block, staged.sharedBytes, stream};
    check(launchKernelEx(&config, function, nullptr, extra.data()));
  });
}

}  // namespace margay::driver
