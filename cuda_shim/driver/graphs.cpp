// The nodes that the driver API describes in its own way: copies, and those that name a context.
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/driver/contexts.h"
#include "cuda_shim/driver/copies.h"

namespace margay::shim::driver {
namespace {

using runtime::NodeType;

shim::KernelNodeParams launchOf(const KernelNodeParams& parameters) {
  shim::KernelNodeParams launch = parameters.launch;
  if (launch.func == nullptr) launch.func = parameters.kern;
  return launch;
}

/// A module's function brings its own context.
Device& contextOfKernel(const KernelNodeParams& parameters) {
  Device* owner = ownerOfFunction(launchOf(parameters).func);
  if (owner != nullptr) return *owner;
  return contextOf(parameters.launch.func == nullptr ? parameters.ctx : Handle::Null);
}

Device& contextOfNode(const GraphNodeParams& parameters) {
  switch (parameters.type) {
    case NodeType::Kernel: return contextOfKernel(parameters.kernel);
    case NodeType::Fill: return contextOf(parameters.memset.ctx);
    case NodeType::Conditional: return contextOf(parameters.conditional.ctx);
    default: return runtime::currentDevice();
  }
}

}  // namespace

NodeParams kernelNode(Device& /*current*/, const KernelNodeParams* parameters) {
  const shim::KernelNodeParams launch = launchOf(deref(parameters));
  return shim::kernelNode(contextOfKernel(*parameters), &launch);
}

NodeParams copy3DNode(Device& device, const Copy3D* copy) {
  return copyNode(device, boxOf(deref(copy)).work(device, device));
}

NodeParams copy3DNodeIn(Device& /*current*/, const Copy3D* copy, Handle context) {
  return copy3DNode(contextOf(context), copy);
}

NodeParams fillNodeIn(Device& /*current*/, const MemsetParams* parameters, Handle context) {
  return fillNode(contextOf(context), parameters);
}

AnyNode anyNode(GraphNodeParams* parameters) {
  const NodeType type = deref(parameters).type;
  if (type == NodeType::Values) runtime::refuse("a graph node of memory operations");
  Device& device = usable(contextOfNode(*parameters));
  AnyNode any{device, type, parameters->shared};
  if (type == NodeType::Kernel)
    any.ownParams = [&device, parameters] { return kernelNode(device, &parameters->kernel); };
  if (type == NodeType::Copy) {
    any.ownParams = [&device, parameters] {
      return copy3DNodeIn(device, &parameters->memcpy.copyParams, parameters->memcpy.copyCtx);
    };
  }
  return any;
}

void graphKernelNodeGetParams(Handle node, KernelNodeParams* parameters) {
  const void*& function = deref(parameters).launch.func;
  Device& device = Api::context();
  shim::graphKernelNodeGetParams(device, node, &parameters->launch);
  // A node that was made from a kernel has that kernel's function too.
  parameters->kern = ownerOfFunction(function) == nullptr ? function : nullptr;
  if (parameters->kern != nullptr) getFuncBySymbol(device, &function, parameters->kern);
  parameters->ctx = handleOf(functionAt(function)->owner);
}

void graphMemcpyNodeGetParams(Device& device, Handle node, Copy3D* copy) {
  deref(copy) = describe(copyOfNode(device, node));
}

void graphConditionalHandleCreate(Handle* condition, Handle graph, Handle context, u32 initial,
                                  u32 flags) {
  shim::graphConditionalHandleCreate(usable(contextOf(context)), condition, graph, initial, flags);
}

}  // namespace margay::shim::driver
