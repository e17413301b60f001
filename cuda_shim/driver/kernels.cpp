// Questions about kernels and functions.
#include "cuda_shim/common/code/kernels.h"
#include "cuda_shim/driver/contexts.h"
#include "runtime/kernel/occupancy.h"

namespace margay::driver {
namespace {

/// Makes a call in the current context if that is on the device, and otherwise in its primary one.
template <class Call>
Status onDevice(int ordinal, Call call) {
  return guarded([&] {
    Device& primary = deviceAt(ordinal);
    Device& current = runtime::currentDevice();
    const ContextScope scope(current.ordinal() == primary.ordinal() ? current : primary);
    check(call());
  });
}

int attributeNumbered(u32 attribute, const cudart::FuncAttributes& a) {
  const auto asInt = [](auto... values) { return std::array{static_cast<int>(values)...}; };
  const auto byNumber =
      asInt(a.maxThreadsPerBlock, a.sharedSizeBytes, a.constSizeBytes, a.localSizeBytes, a.numRegs,
            a.ptxVersion, a.binaryVersion, a.cacheModeCA, a.maxDynamicSharedSizeBytes,
            a.preferredShmemCarveout, a.clusterDimMustBeSet, a.requiredClusterWidth,
            a.requiredClusterHeight, a.requiredClusterDepth, a.nonPortableClusterSizeAllowed,
            a.clusterSchedulingPolicyPreference);
  require(attribute < byNumber.size());
  return byNumber[attribute];
}

}  // namespace

Status funcGetAttribute(int* value, u32 attribute, const void* function) {
  return api([&](Device&) {
    Device& owner = cudart::functionAt(function)->owner;
    const auto found = cudart::kernelOf(owner, function);
    deref(value) =
        attributeNumbered(attribute, cudart::attributesOf(owner, *found, found->settings()));
  });
}

Status funcLoad(const void* function) {
  return api([&](Device&) { cudart::kernelOf(cudart::functionAt(function)->owner, function); });
}

// Margay lowers a kernel at its first use in either mode, which only the time taken shows.
Status funcIsLoaded(int* loaded, const void* function) {
  return api([&](Device& device) {
    const auto found = cudart::functionAt(function);
    deref(loaded) = device.system().options().eagerLoading ||
                    found->owner.load(found->binary)->isLowered(found->name);
  });
}

Status funcGetModule(Handle* module, const void* function) {
  return guarded([&] { deref(module) = cudart::functionAt(function)->module; });
}

Status kernelGetLibrary(Handle* library, const void* kernel) {
  return cudart::query([&](Device& device) {
    deref(library) = cudart::libraryHandle(cudart::nameOfKernel(device, kernel).binary);
  });
}

Status funcGetParamCount(const void* function, size_t* count) {
  return api([&](Device& device) {
    deref(count) = cudart::kernelOf(device, function)->traits().parameters.size();
  });
}

Status kernelGetAttribute(int* value, u32 attribute, const void* kernel, int ordinal) {
  return onDevice(ordinal, [&] {
    return api([&](Device& device) {
      const auto found = cudart::kernelOf(device, kernel);
      deref(value) = attributeNumbered(
          attribute, cudart::attributesOf(device, *found, found->deviceSettings().get()));
    });
  });
}

Status kernelSetAttribute(cudart::FuncAttribute attribute, int value, const void* kernel,
                          int ordinal) {
  return onDevice(ordinal, [&] { return cudart::funcSetAttribute(kernel, attribute, value); });
}

Status kernelSetCacheConfig(const void* kernel, int config, int ordinal) {
  return onDevice(ordinal, [&] { return cudart::funcSetCacheConfig(kernel, config); });
}

Status occupancyMaxPotentialBlockSize(int* grid, int* block, const void* function,
                                      size_t (*sharedFor)(int), size_t shared, int limit) {
  return occupancyMaxPotentialBlockSizeWithFlags(grid, block, function, sharedFor, shared, limit,
                                                 0);
}

// The largest of the block sizes that put the most threads on an SM.
Status occupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, const void* function,
                                               size_t (*sharedFor)(int), size_t shared, int limit,
                                               u32 flags) {
  return api([&](Device& device) {
    require(grid != nullptr && block != nullptr && limit >= 0 && flags <= cudart::kOccupancyMask);
    const auto kernel = cudart::kernelOf(device, function);
    const runtime::Occupancy occupancy(device.specification(), *kernel);
    u32 most = occupancy.maxThreadsPerBlock();
    if (limit != 0) most = std::min(most, static_cast<u32>(limit));
    u32 bestThreads = 0, bestBlocks = 0;
    for (u32 rounded = alignUp<u32>(most, kWarpSize); rounded != 0; rounded -= kWarpSize) {
      const u32 threads = std::min(rounded, most);
      const u32 blocks = occupancy.residentBlocks(
          threads, sharedFor != nullptr ? sharedFor(static_cast<int>(threads)) : shared);
      if (threads * blocks <= bestThreads * bestBlocks) continue;
      bestThreads = threads;
      bestBlocks = blocks;
    }
    *grid = static_cast<int>(bestBlocks);
    *block = static_cast<int>(bestThreads);
  });
}

}  // namespace margay::driver
