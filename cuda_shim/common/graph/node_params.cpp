// Turns the parameters of each type of node into its params.
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/code/launch_attributes.h"
#include "cuda_shim/common/graph/locked_graphs.h"
#include "cuda_shim/common/memory/box_copy.h"

namespace margay::cudart {
namespace {

using runtime::GraphAllocation;
using runtime::KernelWork;

/// Making the action is what checks the memory.
NodeParams checkedCopy(Device& device, runtime::CopyWork work) {
  runtime::copyStarter(device, work, 0);
  return {&device, std::move(work)};
}

}  // namespace

NodeParams emptyParams(Device& device) { return {&device}; }

NodeParams kernelParams(Device& device, const KernelNodeParams* parameters) {
  const KernelNodeParams& p = deref(parameters);
  std::shared_ptr<runtime::DeviceKernel> kernel = kernelOf(device, p.func);
  std::vector<std::byte> bank = packArguments(*kernel, p.kernelParams, p.extra);
  return {
      &device,
      KernelWork{
          std::move(kernel), {p.gridDim, p.blockDim, p.sharedMemBytes}, std::move(bank), p.func}};
}

NodeParams copyParams(Device& device, const BoxCopy& copy) {
  return checkedCopy(device, copy.work(device, device));
}

NodeParams copy3DParams(Device& device, const Memcpy3DParms* parameters) {
  return copyParams(device, BoxCopy::of(device, device, deref(parameters)));
}

NodeParams copy1DParams(Device& device, void* to, const void* from, size_t size, CopyKind kind) {
  return checkedCopy(device, copyWork({addressOf(to)}, {addressOf(from)}, {size}, kind));
}

NodeParams copyToSymbolParams(Device& device, const void* symbol, const void* from, size_t size,
                              size_t offset, CopyKind kind) {
  return checkedCopy(device, toSymbolWork(device, symbol, from, size, offset, kind));
}

NodeParams copyFromSymbolParams(Device& device, void* to, const void* symbol, size_t size,
                                size_t offset, CopyKind kind) {
  return checkedCopy(device, fromSymbolWork(device, to, symbol, size, offset, kind));
}

NodeParams fillParams(Device& device, const MemsetParams* parameters) {
  const MemsetParams& p = deref(parameters);
  const runtime::FillWork work{{addressOf(p.dst), p.pitch},
                               p.value,
                               p.elementSize,
                               {runtime::checkedProduct(p.width, p.elementSize), p.height}};
  runtime::fillStarter(device, work, 0);
  return {&device, work};
}

NodeParams hostParams(Device& device, const HostNodeParams* parameters) {
  require(deref(parameters).fn != nullptr);
  return {&device, runtime::HostWork{parameters->fn, parameters->userData}};
}

NodeParams recordParams(Device& device, Handle event) {
  require(event != Handle::Null);
  return {&device, runtime::RecordWork{device.system().events().at(event)}};
}

NodeParams waitParams(Device& device, Handle event) {
  require(event != Handle::Null);
  return {&device, runtime::WaitWork{device.system().events().at(event)}};
}

NodeParams allocParams(Device& device, const MemAllocNodeParams* parameters) {
  const MemAllocNodeParams& p = deref(parameters);
  require(p.poolProps.allocType == AllocationType::Pinned &&
          p.poolProps.handleTypes == ShareableType::None &&
          p.poolProps.location.type == LocationType::Device);
  Device& home = device.system().device(p.poolProps.location.id);
  const auto allocation = GraphAllocation::create(home, p.bytesize);
  for (const MemAccessDesc& access : listOf(p.accessDescs, p.accessDescCount)) {
    require(access.location.type == LocationType::Device &&
            access.flags == runtime::Permission::ReadWrite);
    allocation->permissions().set(device.system().device(access.location.id).ordinal(),
                                  access.flags);
  }
  return {&home, runtime::AllocWork{allocation}};
}

NodeParams freeParams(Device& device, void* pointer) {
  const auto found = device.memory().findAllocation(addressOf(pointer));
  if (!found || found->origin != runtime::Origin::Graph || found->base != addressOf(pointer))
    throw runtime::Error(Status::InvalidValue);
  auto allocation = std::static_pointer_cast<GraphAllocation>(found->maker.lock());
  require(allocation != nullptr);
  return {&device, runtime::FreeWork{std::move(allocation)}};
}

NodeParams anyParams(Device& device, GraphNodeParams* parameters) {
  using enum runtime::NodeType;
  switch (deref(parameters).type) {
    case Empty: return emptyParams(device);
    case Kernel: return kernelParams(device, &parameters->kernel);
    case Copy: return copy3DParams(device, &parameters->memcpy.copyParams);
    case Fill: return fillParams(device, &parameters->memset);
    case Host: return hostParams(device, &parameters->host);
    case Record: return recordParams(device, parameters->eventRecord);
    case Wait: return waitParams(device, parameters->eventWait);
    case Alloc: return allocParams(device, &parameters->alloc);
    case Free: return freeParams(device, parameters->free);
    case SemaphoreSignal:
    case SemaphoreWait: runtime::refuse("a graph node for external semaphores");
    default: throw runtime::Error(Status::InvalidValue);
  }
}

void completeParams(NodeParams& params, const NodeParams* replaced) {
  if (replaced != nullptr) {
    const runtime::NodeType type = typeOf(params.work);
    require(type == typeOf(replaced->work));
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

}  // namespace margay::cudart
