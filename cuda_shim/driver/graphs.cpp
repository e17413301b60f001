// The graph calls whose arguments differ from the runtime API's.
#include "cuda_shim/common/code/handles.h"
#include "cuda_shim/common/graph/locked_graphs.h"
#include "cuda_shim/driver/contexts.h"
#include "cuda_shim/driver/copies.h"

namespace margay::driver {
namespace {

using runtime::NodeType;

constexpr NodeType kBatchOfValueOperations{12};

cudart::KernelNodeParams launchOf(const KernelNodeParams& parameters) {
  cudart::KernelNodeParams launch = parameters.launch;
  if (launch.func == nullptr) launch.func = parameters.kern;
  return launch;
}

/// A module's function brings its own context.
Device& contextOfKernel(const KernelNodeParams& parameters) {
  Device* owner = cudart::ownerOfFunction(launchOf(parameters).func);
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

/// Empty unless the node is a copy, whose positions the runtime API's form cannot always hold.
cudart::ParamsMaker copyMaker(const GraphNodeParams* parameters) {
  if (parameters == nullptr || parameters->type != NodeType::Copy) return {};
  return cudart::NodeForms<copyParamsIn>::maker(&parameters->memcpy.copyParams,
                                                parameters->memcpy.copyCtx);
}

/// Makes a call with the runtime API's form of a node's parameters, in the node's context.
template <class Call>
Status withTranslated(GraphNodeParams* parameters, Call call) {
  return guarded([&] {
    const NodeType type = deref(parameters).type;
    if (type == kBatchOfValueOperations) runtime::refuse("a graph node of memory operations");
    cudart::GraphNodeParams translated{type};
    translated.reserved1 = parameters->reserved1;
    if (type == NodeType::Kernel) translated.kernel = launchOf(parameters->kernel);
    const ContextScope scope(contextOfNode(*parameters));
    check(call(&translated));
    // These two return something in their parameters.
    if (type == NodeType::Alloc || type == NodeType::Conditional)
      parameters->reserved1 = translated.reserved1;
  });
}

}  // namespace

NodeParams kernelParams(Device& /*current*/, const KernelNodeParams* parameters) {
  const cudart::KernelNodeParams launch = launchOf(deref(parameters));
  return cudart::kernelParams(contextOfKernel(*parameters), &launch);
}

NodeParams copyParams(Device& current, const Copy3D* copy) {
  return cudart::copyParams(current, boxOf(deref(copy)));
}

NodeParams copyParamsIn(Device& /*current*/, const Copy3D* copy, Handle context) {
  return copyParams(contextOf(context), copy);
}

NodeParams fillParamsIn(Device& /*current*/, const cudart::MemsetParams* parameters,
                        Handle context) {
  return cudart::fillParams(contextOf(context), parameters);
}

Status graphKernelNodeGetParams(Handle node, KernelNodeParams* parameters) {
  return guarded([&] {
    check(cudart::graphKernelNodeGetParams(node, &deref(parameters).launch));
    // A node that was made from a kernel has that kernel's function too.
    const void*& function = parameters->launch.func;
    parameters->kern = cudart::ownerOfFunction(function) == nullptr ? function : nullptr;
    if (parameters->kern != nullptr) check(cudart::getFuncBySymbol(&function, parameters->kern));
    parameters->ctx = handleOf(cudart::functionAt(function)->owner);
  });
}

Status graphMemcpyNodeGetParams(Handle node, Copy3D* copy) {
  return cudart::graphApi([&](runtime::Graphs& graphs) {
    deref(copy) = describe(cudart::BoxCopy::of(graphs.node(node).as<runtime::CopyWork>()));
  });
}

Status graphAddNode(Handle* node, Handle graph, const Handle* dependencies,
                    const runtime::EdgeData* data, size_t count, GraphNodeParams* parameters) {
  if (const cudart::ParamsMaker copy = copyMaker(parameters))
    return cudart::addParams({node, graph, dependencies, data, count}, copy);
  return withTranslated(parameters, [&](cudart::GraphNodeParams* translated) {
    return cudart::graphAddNode(node, graph, dependencies, data, count, translated);
  });
}

Status graphAddNodePlain(Handle* node, Handle graph, const Handle* dependencies, size_t count,
                         GraphNodeParams* parameters) {
  return graphAddNode(node, graph, dependencies, nullptr, count, parameters);
}

Status graphNodeSetParams(Handle node, GraphNodeParams* parameters) {
  if (const cudart::ParamsMaker copy = copyMaker(parameters)) return cudart::setParams(node, copy);
  return withTranslated(parameters, [&](cudart::GraphNodeParams* translated) {
    return cudart::graphNodeSetParams(node, translated);
  });
}

Status graphExecNodeSetParams(Handle exec, Handle node, GraphNodeParams* parameters) {
  if (const cudart::ParamsMaker copy = copyMaker(parameters))
    return cudart::setExecParams(exec, node, copy);
  return withTranslated(parameters, [&](cudart::GraphNodeParams* translated) {
    return cudart::graphExecNodeSetParams(exec, node, translated);
  });
}

Status graphConditionalHandleCreate(Handle* condition, Handle graph, Handle context, u32 initial,
                                    u32 flags) {
  return guarded([&] {
    const ContextScope scope(contextOf(context));
    check(cudart::graphConditionalHandleCreate(condition, graph, initial, flags));
  });
}

}  // namespace margay::driver
