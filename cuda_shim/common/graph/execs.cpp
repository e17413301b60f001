// Executable graphs, and the memory that their launches hold.
#include "cuda_shim/common/graph/locked_graphs.h"
#include "runtime/graph_exec/graph_exec.h"

namespace margay::shim {
namespace {

using runtime::GraphExec;

std::shared_ptr<GraphExec> execOf(Device& device, Handle exec) {
  auto found = std::static_pointer_cast<GraphExec>(device.system().graphExecs().find(exec));
  require(found != nullptr);
  return found;
}

Handle instantiate(Device& device, Handle graph, u64 flags) {
  auto exec = std::make_shared<GraphExec>(device, LockedGraphs(device)->graph(graph), flags);
  return device.system().graphExecs().add(std::move(exec));
}

}  // namespace

void graphInstantiate(Device& device, Handle* exec, Handle graph, u64 flags) {
  require(exec != nullptr && (flags & GraphExec::kUpload) == 0);
  *exec = instantiate(device, graph, flags);
}

void graphInstantiateWithParams(Device& device, Handle* exec, Handle graph,
                                GraphInstantiateParams* parameters) {
  GraphInstantiateParams& p = deref(parameters);
  p.errNode_out = Handle::Null;
  p.result_out = runtime::PlanFailure::Other;
  require(exec != nullptr);
  if ((p.flags & GraphExec::kUpload) != 0) streamOf(device, p.uploadStream);
  try {
    *exec = instantiate(device, graph, p.flags);
  } catch (const runtime::PlanError& error) {
    p.errNode_out = error.node;
    p.result_out = error.failure;
    throw;
  }
  p.result_out = runtime::PlanFailure::None;
}

void graphInstantiate11(Device& device, Handle* exec, Handle graph, Handle* errorNode, char* log,
                        size_t room) {
  if (errorNode != nullptr) *errorNode = Handle::Null;
  if (log != nullptr && room != 0) *log = '\0';
  try {
    graphInstantiate(device, exec, graph, 0);
  } catch (const runtime::PlanError& error) {
    if (errorNode != nullptr) *errorNode = error.node;
    throw;
  }
}

void graphExecDestroy(Device& device, Handle exec) {
  execOf(device, exec);
  device.system().graphExecs().remove(exec);
}

void graphExecGetFlags(Device& device, Handle exec, u64* flags) {
  deref(flags) = execOf(device, exec)->flags() & ~GraphExec::kUpload;
}

void graphLaunch(Device& device, Handle exec, StreamHandle stream) {
  execOf(device, exec)->launch(streamOf(device, stream));
}

// A plan is ready to run from the moment it is made.
void graphUpload(Device& device, Handle exec, StreamHandle stream) {
  execOf(device, exec);
  device.system().captures().forbid(streamOf(device, stream));
}

void graphExecUpdate(Device& device, Handle exec, Handle graph, runtime::UpdateResult* result) {
  deref(result) = {runtime::UpdateFailure::Other};
  const auto found = execOf(device, exec);
  *result = found->update(LockedGraphs(device)->graph(graph));
  require(result->failure == runtime::UpdateFailure::None, Status::GraphExecUpdateFailure);
}

void graphExecUpdate11(Device& device, Handle exec, Handle graph, Handle* errorNode,
                       runtime::UpdateFailure* failure) {
  runtime::UpdateResult result;
  const auto give = [&] {
    if (errorNode != nullptr) *errorNode = result.node;
    if (failure != nullptr) *failure = result.failure;
  };
  try {
    graphExecUpdate(device, exec, graph, &result);
  } catch (...) {
    give();
    throw;
  }
  give();
}

void setExecNode(Device& device, Handle exec, Handle node, const ParamsMaker& make) {
  const auto found = execOf(device, exec);
  const NodeParams old = found->params(node);
  NodeParams params = make();
  completeParams(params, &old);
  found->setParams(node, std::move(params));
}

void setAnyExecNode(Handle exec, Handle node, const AnyNode& any) {
  if (any.type != runtime::NodeType::Child)
    return setExecNode(any.device, exec, node, [&] { return any.params(); });
  graphExecChildGraphNodeSetParams(any.device, exec, node, any.shared.graph.graph);
}

void graphExecChildGraphNodeSetParams(Device& device, Handle exec, Handle node, Handle child) {
  const auto found = execOf(device, exec);
  found->setChild(node, LockedGraphs(device)->graph(child));
}

void graphNodeSetEnabled(Device& device, Handle exec, Handle node, u32 enabled) {
  execOf(device, exec)->setEnabled(node, enabled != 0);
}

void graphNodeGetEnabled(Device& device, Handle exec, Handle node, u32* enabled) {
  deref(enabled) = execOf(device, exec)->enabled(node) ? 1 : 0;
}

void deviceGetGraphMemAttribute(Device&, int ordinal, runtime::GraphMemoryAttribute attribute,
                                u64* value) {
  deref(value) = deviceAt(ordinal).graphMemory().attribute(attribute);
}

void deviceSetGraphMemAttribute(Device&, int ordinal, runtime::GraphMemoryAttribute attribute,
                                const u64* value) {
  deviceAt(ordinal).graphMemory().setAttribute(attribute, deref(value));
}

void deviceGraphMemTrim(Device&, int ordinal) { deviceAt(ordinal).graphMemory().trim(); }

}  // namespace margay::shim
