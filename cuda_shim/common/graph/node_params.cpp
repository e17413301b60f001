// Turns the parameters of each type of node into its job.
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/code/launch_attributes.h"
#include "cuda_shim/common/graph/locked_graphs.h"
#include "cuda_shim/common/memory/box_copy.h"

namespace margay::cudart {
namespace {

using runtime::GraphAllocation;
using runtime::KernelWork;

/// Making the action is what checks the memory.
Job checkedCopy(Device& device, runtime::CopyWork work) {
  runtime::copyAction(device, work, 0);
  return {&device, std::move(work)};
}

}  // namespace

Job emptyJob(Device& device) { return {&device}; }

Job kernelJob(Device& device, const KernelNodeParams* parameters) {
  const KernelNodeParams& p = deref(parameters);
  std::shared_ptr<runtime::Kernel> kernel = kernelOf(device, p.func);
  std::vector<std::byte> bank = packArguments(*kernel, p.kernelParams, p.extra);
  return {
      &device,
      KernelWork{
          std::move(kernel), {p.gridDim, p.blockDim, p.sharedMemBytes}, std::move(bank), p.func}};
}

Job copyJob(Device& device, const BoxCopy& copy) {
  return checkedCopy(device, copy.work(device, device));
}

Job copy3DJob(Device& device, const Memcpy3DParms* parameters) {
  return copyJob(device, BoxCopy::of(device, device, deref(parameters)));
}

Job copy1DJob(Device& device, void* to, const void* from, size_t size, CopyKind kind) {
  return checkedCopy(device, copyWork({addressOf(to)}, {addressOf(from)}, {size}, kind));
}

Job copyToSymbolJob(Device& device, const void* symbol, const void* from, size_t size,
                    size_t offset, CopyKind kind) {
  return checkedCopy(device, toSymbolWork(device, symbol, from, size, offset, kind));
}

Job copyFromSymbolJob(Device& device, void* to, const void* symbol, size_t size, size_t offset,
                      CopyKind kind) {
  return checkedCopy(device, fromSymbolWork(device, to, symbol, size, offset, kind));
}

Job fillJob(Device& device, const MemsetParams* parameters) {
  const MemsetParams& p = deref(parameters);
  const runtime::FillWork work{{addressOf(p.dst), p.pitch},
                               p.value,
                               p.elementSize,
                               {runtime::checkedProduct(p.width, p.elementSize), p.height}};
  runtime::fillAction(device, work, 0);
  return {&device, work};
}

Job hostJob(Device& device, const HostNodeParams* parameters) {
  require(deref(parameters).fn != nullptr);
  return {&device, runtime::HostWork{parameters->fn, parameters->userData}};
}

Job recordJob(Device& device, Handle event) {
  require(event != Handle::Null);
  return {&device, runtime::RecordWork{device.system().events().at(event)}};
}

Job waitJob(Device& device, Handle event) {
  require(event != Handle::Null);
  return {&device, runtime::WaitWork{device.system().events().at(event)}};
}

Job allocJob(Device& device, const MemAllocNodeParams* parameters) {
  const MemAllocNodeParams& p = deref(parameters);
  require(p.poolProps.allocType == AllocationType::Pinned &&
          p.poolProps.handleTypes == ShareableType::None &&
          p.poolProps.location.type == LocationType::Device);
  Device& home = device.system().device(p.poolProps.location.id);
  const auto allocation = GraphAllocation::create(home, p.bytesize);
  for (const MemAccessDesc& access : listOf(p.accessDescs, p.accessDescCount)) {
    require(access.location.type == LocationType::Device &&
            access.flags == runtime::Permission::ReadWrite);
    allocation->access().set(device.system().device(access.location.id).ordinal(), access.flags);
  }
  return {&home, runtime::AllocWork{allocation}};
}

Job freeJob(Device& device, void* pointer) {
  const auto found = device.memory().findAllocation(addressOf(pointer));
  if (!found || found->origin != runtime::Origin::Graph || found->base != addressOf(pointer))
    throw runtime::Error(Status::InvalidValue);
  auto allocation = std::static_pointer_cast<GraphAllocation>(found->maker.lock());
  require(allocation != nullptr);
  return {&device, runtime::FreeWork{std::move(allocation)}};
}

Job anyJob(Device& device, GraphNodeParams* parameters) {
  using enum runtime::NodeType;
  switch (deref(parameters).type) {
    case Empty: return emptyJob(device);
    case Kernel: return kernelJob(device, &parameters->kernel);
    case Copy: return copy3DJob(device, &parameters->memcpy.copyParams);
    case Fill: return fillJob(device, &parameters->memset);
    case Host: return hostJob(device, &parameters->host);
    case Record: return recordJob(device, parameters->eventRecord);
    case Wait: return waitJob(device, parameters->eventWait);
    case Alloc: return allocJob(device, &parameters->alloc);
    case Free: return freeJob(device, parameters->free);
    case SemaphoreSignal:
    case SemaphoreWait: runtime::refuse("a graph node for external semaphores");
    default: throw runtime::Error(Status::InvalidValue);
  }
}

void completeJob(Job& job, const Job* replaced) {
  if (replaced != nullptr) {
    const runtime::NodeType type = typeOf(job.work);
    require(type == typeOf(replaced->work));
    require(type != runtime::NodeType::Alloc && type != runtime::NodeType::Free,
            Status::NotSupported);
  }
  auto* kernel = std::get_if<KernelWork>(&job.work);
  if (kernel == nullptr) return;
  if (replaced != nullptr)
    kernel->config.copyAttributes(std::get<KernelWork>(replaced->work).config);
  try {
    kernel->checkRequest(job.device->specification());
  } catch (const runtime::Error& error) {
    require(error.status() != Status::InvalidConfiguration);
    // The cluster's size is an attribute, which may yet be set. Instantiating checks it again.
    if (error.status() != Status::InvalidClusterSize || kernel->config.cluster) throw;
  }
}

}  // namespace margay::cudart
