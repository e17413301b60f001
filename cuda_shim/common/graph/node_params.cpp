// Turns what a program says of each type of node into the runtime's parameters.
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/code/launch_attributes.h"
#include "cuda_shim/common/graph/locked_graphs.h"
#include "runtime/routine/transfer.h"

namespace margay::shim {

using runtime::GraphAllocation;
using runtime::KernelWork;

NodeParams emptyNode(Device& device) { return {&device}; }

NodeParams kernelNode(Device& device, const KernelNodeParams* parameters) {
  const KernelNodeParams& p = deref(parameters);
  std::shared_ptr<runtime::DeviceKernel> kernel = kernelOf(device, p.func);
  std::vector<std::byte> bank = packArguments(*kernel, p.kernelParams, p.extra);
  return {
      &device,
      KernelWork{
          std::move(kernel), {p.gridDim, p.blockDim, p.sharedMemBytes}, std::move(bank), p.func}};
}

NodeParams copyNode(Device& device, runtime::CopyWork work) {
  const runtime::Transfer checked(device.memory(), work);
  return {&device, std::move(work)};
}

NodeParams fillNode(Device& device, const MemsetParams* parameters) {
  const MemsetParams& p = deref(parameters);
  const runtime::FillWork work{{addressOf(p.dst), p.pitch},
                               p.value,
                               p.elementSize,
                               {runtime::checkedProduct(p.width, p.elementSize), p.height}};
  const runtime::Transfer checked(device.memory(), work);
  return {&device, work};
}

NodeParams hostNode(Device& device, const HostNodeParams* parameters) {
  require(deref(parameters).fn != nullptr);
  return {&device, runtime::HostWork{parameters->fn, parameters->userData}};
}

NodeParams recordNode(Device& device, Handle event) {
  require(event != Handle::Null);
  return {&device, runtime::RecordWork{device.system().events().at(event)}};
}

NodeParams waitNode(Device& device, Handle event) {
  require(event != Handle::Null);
  return {&device, runtime::WaitWork{device.system().events().at(event)}};
}

NodeParams allocNode(Device& device, const MemAllocNodeParams* parameters) {
  const MemAllocNodeParams& p = deref(parameters);
  require(p.poolProps.allocType == AllocationType::Pinned &&
          p.poolProps.handleTypes == ShareableType::None &&
          p.poolProps.location.type == LocationType::Device);
  Device& home = device.system().device(p.poolProps.location.id);
  const auto allocation = GraphAllocation::create(home.graphMemory(), p.bytesize);
  for (const MemAccessDesc& access : listOf(p.accessDescs, p.accessDescCount)) {
    require(access.location.type == LocationType::Device &&
            access.flags == runtime::Permission::ReadWrite);
    allocation->permissions().set(device.system().device(access.location.id).ordinal(),
                                  access.flags);
  }
  return {&home, runtime::AllocWork{allocation}};
}

NodeParams freeNode(Device& device, void* pointer) {
  const auto found = device.memory().findAllocation(addressOf(pointer));
  if (!found || found->origin != runtime::Origin::Graph || found->base != addressOf(pointer))
    throw runtime::Error(Status::InvalidValue);
  auto allocation = std::static_pointer_cast<GraphAllocation>(found->maker.lock());
  require(allocation != nullptr);
  return {&device, runtime::FreeWork{std::move(allocation)}};
}

NodeParams AnyNode::params() const {
  if (ownParams) return ownParams();
  using enum runtime::NodeType;
  switch (type) {
    case Empty: return emptyNode(device);
    case Kernel: return kernelNode(device, &shared.kernel);
    case Fill: return fillNode(device, &shared.memset);
    case Host: return hostNode(device, &shared.host);
    case Record: return recordNode(device, shared.eventRecord);
    case Wait: return waitNode(device, shared.eventWait);
    case Alloc: return allocNode(device, &shared.alloc);
    case Free: return freeNode(device, shared.free);
    case SemaphoreSignal:
    case SemaphoreWait: runtime::refuse("a graph node for external semaphores");
    default: throw runtime::Error(Status::InvalidValue);
  }
}

void completeParams(NodeParams& params, const NodeParams* replaced) {
  if (replaced != nullptr) {
    // A routine's node has a kernel's type, but not its parameters.
    require(params.work.index() == replaced->work.index());
    const runtime::NodeType type = typeOf(params.work);
    require(type != runtime::NodeType::Alloc && type != runtime::NodeType::Free,
            Status::NotSupported);
  }
  auto* kernel = std::get_if<KernelWork>(&params.work);
  if (kernel == nullptr) return;
  if (replaced != nullptr)
    kernel->config.copyAttributes(std::get<KernelWork>(replaced->work).config);
  try {
    kernel->checkRequest(params.device->specification());
  } catch (const runtime::Error& error) {
    require(error.status() != Status::InvalidConfiguration);
    // The cluster's size is an attribute, which may yet be set. Instantiating checks it again.
    if (error.status() != Status::InvalidClusterSize || kernel->config.cluster) throw;
  }
}

}  // namespace margay::shim
