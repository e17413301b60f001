// Executable graphs, and the memory that their launches hold.
#include "cuda_shim/common/graph/locked_graphs.h"
#include "runtime/graph_exec/graph_exec.h"

namespace margay::cudart {
namespace {

using runtime::GraphExec;

std::shared_ptr<GraphExec> execOf(Device& device, Handle exec) {
  std::shared_ptr<GraphExec> found = device.system().graphExecs().find(exec);
  require(found != nullptr);
  return found;
}

Handle instantiate(Device& device, Handle graph, u64 flags) {
  std::shared_ptr<GraphExec> exec;
  withGraphs(device, [&](Graphs& graphs) {
    exec = std::make_shared<GraphExec>(device, graphs.graph(graph), flags);
  });
  return device.system().graphExecs().add(std::move(exec));
}

}  // namespace

Status graphInstantiate(Handle* exec, Handle graph, u64 flags) {
  return api([&](Device& device) {
    require(exec != nullptr && (flags & GraphExec::kUpload) == 0);
    *exec = instantiate(device, graph, flags);
  });
}

Status graphInstantiateWithParams(Handle* exec, Handle graph, GraphInstantiateParams* parameters) {
  return api([&](Device& device) {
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
  });
}

Status graphExecDestroy(Handle exec) {
  return api([&](Device& device) {
    execOf(device, exec);
    device.system().graphExecs().remove(exec);
  });
}

Status graphExecGetFlags(Handle exec, u64* flags) {
  return api(
      [&](Device& device) { deref(flags) = execOf(device, exec)->flags() & ~GraphExec::kUpload; });
}

Status graphLaunch(Handle exec, StreamHandle stream) {
  return api([&](Device& device) { execOf(device, exec)->launch(streamOf(device, stream)); });
}

// A plan is ready to run from the moment it is made.
Status graphUpload(Handle exec, StreamHandle stream) {
  return api([&](Device& device) {
    execOf(device, exec);
    device.system().captures().forbid(streamOf(device, stream));
  });
}

Status graphExecUpdate(Handle exec, Handle graph, runtime::UpdateResult* result) {
  return api([&](Device& device) {
    deref(result) = {runtime::UpdateFailure::Other};
    const auto found = execOf(device, exec);
    withGraphs(device, [&](Graphs& graphs) { *result = found->update(graphs.graph(graph)); });
    require(result->failure == runtime::UpdateFailure::None, Status::GraphExecUpdateFailure);
  });
}

Status setExecParams(Handle exec, Handle node, const ParamsMaker& make) {
  return api([&](Device& device) {
    const auto found = execOf(device, exec);
    const NodeParams old = found->params(node);
    NodeParams params = make(device);
    completeParams(params, &old);
    found->setParams(node, std::move(params));
  });
}

Status graphExecNodeSetParams(Handle exec, Handle node, GraphNodeParams* parameters) {
  if (parameters != nullptr && parameters->type == runtime::NodeType::Child)
    return graphExecChildGraphNodeSetParams(exec, node, parameters->graph.graph);
  return NodeForms<anyParams>::setInExec(exec, node, parameters);
}

Status graphExecChildGraphNodeSetParams(Handle exec, Handle node, Handle child) {
  return api([&](Device& device) {
    const auto found = execOf(device, exec);
    withGraphs(device, [&](Graphs& graphs) { found->setChild(node, graphs.graph(child)); });
  });
}

Status graphNodeSetEnabled(Handle exec, Handle node, u32 enabled) {
  return api([&](Device& device) { execOf(device, exec)->setEnabled(node, enabled != 0); });
}

Status graphNodeGetEnabled(Handle exec, Handle node, u32* enabled) {
  return api([&](Device& device) { deref(enabled) = execOf(device, exec)->enabled(node) ? 1 : 0; });
}

Status deviceGetGraphMemAttribute(int ordinal, runtime::GraphMemoryAttribute attribute,
                                  u64* value) {
  return api([&](Device&) { deref(value) = deviceAt(ordinal).graphMemory().attribute(attribute); });
}

Status deviceSetGraphMemAttribute(int ordinal, runtime::GraphMemoryAttribute attribute,
                                  const u64* value) {
  return api(
      [&](Device&) { deviceAt(ordinal).graphMemory().setAttribute(attribute, deref(value)); });
}

Status deviceGraphMemTrim(int ordinal) {
  return api([&](Device&) { deviceAt(ordinal).graphMemory().trim(); });
}

}  // namespace margay::cudart
