// Kernel launches, and the occupancy of a launch in clusters.
#include "cuda_shim/common/code/api.h"
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/code/launch_attributes.h"
#include "runtime/calls/launch.h"
#include "runtime/kernel/occupancy.h"

namespace margay::shim {
namespace {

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

void launch(Device& device, const LaunchConfig& config, const void* kernel, void** arguments,
            void** extra) {
  const Request request = translate(device, config);
  const DeviceStream stream = streamOf(device, config.stream);
  require(stream.device.ordinal() == device.ordinal(), Status::InvalidResourceHandle);
  std::shared_ptr<runtime::DeviceKernel> found = kernelOf(stream.device, kernel);
  std::vector<std::byte> bank = packArguments(*found, arguments, extra);
  runtime::launch(stream, {std::move(found), request.config, std::move(bank), kernel});
  for (const auto& event : request.events) event->record(stream);
}

void occupancyMaxActiveClusters(Device& device, int* clusters, const void* kernel,
                                const LaunchConfig* config) {
  const runtime::LaunchConfig shape = translate(device, deref(config)).config;
  const auto found = kernelOf(device, kernel);
  const runtime::Occupancy occupancy(device.specification(), *found);
  const u64 size = (shape.cluster ? shape.cluster : occupancy.requiredCluster())
                       .value_or(Dim3{0, 0, 0})
                       .volume();
  require(size != 0 && size <= occupancy.maxClusterBlocks(), Status::InvalidClusterSize);
  deref(clusters) = static_cast<int>(
      occupancy.residentBlocks(shape.block.volume(), shape.dynamicSharedBytes) / size);
}

void occupancyMaxPotentialClusterSize(Device& device, int* size, const void* kernel,
                                      const LaunchConfig* config) {
  const auto found = kernelOf(device, kernel);
  const runtime::Occupancy occupancy(device.specification(), *found);
  const u32 resident =
      occupancy.residentBlocks(deref(config).blockDim.volume(), config->dynamicSmemBytes);
  const std::optional<Dim3> required = occupancy.requiredCluster();
  deref(size) = static_cast<int>(required ? required->volume()
                                          : std::min(occupancy.maxClusterBlocks(), resident));
}

}  // namespace margay::shim
