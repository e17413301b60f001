// Questions about kernels and functions.
#include <bit>

#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/driver/contexts.h"
#include "runtime/kernel/occupancy.h"

namespace margay::shim::driver {
namespace {

/// The current context if that is on the device, and otherwise the device's primary one.
Device& contextOn(int ordinal) {
  Device& primary = deviceAt(ordinal);
  Device& current = runtime::currentDevice();
  return usable(current.ordinal() == primary.ordinal() ? current : primary);
}

int attributeNumbered(u32 attribute, const KernelAttributes& attributes) {
  const auto byNumber = std::bit_cast<std::array<int, sizeof attributes / sizeof(int)>>(attributes);
  require(attribute < byNumber.size());
  return byNumber[attribute];
}

}  // namespace

void funcGetAttribute(Device&, int* value, u32 attribute, const void* function) {
  Device& owner = functionAt(function)->owner;
  const auto found = kernelOf(owner, function);
  deref(value) = attributeNumbered(attribute, attributesOf(owner, *found, found->settings()));
}

void funcLoad(Device&, const void* function) { kernelOf(functionAt(function)->owner, function); }

// Margay lowers a kernel at its first use in either mode, which only the time taken shows.
void funcIsLoaded(Device& device, int* loaded, const void* function) {
  const auto found = functionAt(function);
  deref(loaded) = device.system().options().eagerLoading ||
                  found->owner.load(found->binary)->isLowered(found->name);
}

void funcGetModule(Handle* module, const void* function) {
  deref(module) = functionAt(function)->module;
}

void kernelGetLibrary(Handle* library, const void* kernel) {
  Device& device = runtime::currentDevice();
  deref(library) = libraryHandle(nameOfKernel(device, kernel).binary);
}

void funcGetParamCount(Device& device, const void* function, size_t* count) {
  deref(count) = kernelOf(device, function)->traits().parameters.size();
}

void kernelGetAttribute(int* value, u32 attribute, const void* kernel, int ordinal) {
  Device& device = contextOn(ordinal);
  const auto found = kernelOf(device, kernel);
  deref(value) =
      attributeNumbered(attribute, attributesOf(device, *found, found->deviceSettings().get()));
}

void kernelSetAttribute(FuncAttribute attribute, int value, const void* kernel, int ordinal) {
  funcSetAttribute(contextOn(ordinal), kernel, attribute, value);
}

void kernelSetCacheConfig(const void* kernel, int config, int ordinal) {
  funcSetCacheConfig(contextOn(ordinal), kernel, config);
}

void occupancyMaxPotentialBlockSize(Device& device, int* grid, int* block, const void* function,
                                    size_t (*sharedFor)(int), size_t shared, int limit) {
  occupancyMaxPotentialBlockSizeWithFlags(device, grid, block, function, sharedFor, shared, limit,
                                          0);
}

// The largest of the block sizes that put the most threads on an SM.
void occupancyMaxPotentialBlockSizeWithFlags(Device& device, int* grid, int* block,
                                             const void* function, size_t (*sharedFor)(int),
                                             size_t shared, int limit, u32 flags) {
  require(grid != nullptr && block != nullptr && limit >= 0 && flags <= kOccupancyMask);
  const auto kernel = kernelOf(device, function);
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
}

}  // namespace margay::shim::driver
