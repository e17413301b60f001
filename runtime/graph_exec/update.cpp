// The rules are those that an H100's driver applies, which are stricter than its manual.
#include "runtime/graph_exec/update.h"

#include <algorithm>
#include <utility>

namespace margay::runtime {
namespace {

UpdateFailure compareKernels(const KernelWork& old, const KernelWork& fresh, bool keepsPriority) {
  if (fresh.kernel->callsDeviceRuntime() && !old.kernel->callsDeviceRuntime())
    return UpdateFailure::UnsupportedFunctionChange;
  const bool same =
      old.config.cooperative == fresh.config.cooperative &&
      (!keepsPriority || old.config.priority.value_or(0) == fresh.config.priority.value_or(0));
  return same ? UpdateFailure::None : UpdateFailure::AttributesChanged;
}

/// A single row may move and change its length, but not its direction. Several rows stay as they
/// are.
bool keepsCopy(const ExecNode& old, const ExecNode& fresh) {
  const auto &was = std::get<CopyWork>(old.params.work),
             &is = std::get<CopyWork>(fresh.params.work);
  if (!was.extent.isOneRow() || !is.extent.isOneRow())
    return was.to == is.to && was.from == is.from && was.extent == is.extent;
  return was.to.side == is.to.side && was.from.side == is.from.side && old.source == fresh.source &&
         old.target.ownerless == fresh.target.ownerless &&
         old.target.context->ordinal() == fresh.target.context->ordinal();
}

/// Of several rows, only the address and the value may change.
bool keepsFill(const ExecNode& old, const ExecNode& fresh) {
  const auto &was = std::get<FillWork>(old.params.work),
             &is = std::get<FillWork>(fresh.params.work);
  return old.target.context == fresh.target.context &&
         ((was.extent.isOneRow() && is.extent.isOneRow()) ||
          (was.extent == is.extent && was.elementBytes == is.elementBytes &&
           was.to.rowPitch == is.to.rowPitch));
}

/// Only addresses, values and the conditions of waits may change.
bool keepsAccesses(const ExecNode& old, const ExecNode& fresh) {
  const auto shape = [](const ValueAccess& access) {
    return std::pair(access.kind == ValueAccess::Kind::Write, access.bytes);
  };
  return std::ranges::equal(std::get<ValueWork>(old.params.work).accesses,
                            std::get<ValueWork>(fresh.params.work).accesses, {}, shape, shape);
}

bool keepsParameters(const ExecNode& old, const ExecNode& fresh) {
  switch (typeOf(old.params.work)) {
    case NodeType::Kernel: return old.params.device == fresh.params.device;
    case NodeType::Copy: return keepsCopy(old, fresh);
    case NodeType::Fill: return keepsFill(old, fresh);
    case NodeType::Values: return keepsAccesses(old, fresh);
    case NodeType::Conditional:
      return std::get<ConditionalWork>(old.params.work).kind ==
             std::get<ConditionalWork>(fresh.params.work).kind;
    default: return true;
  }
}

/// Finds, for each node of `fresh`, the node of `old` that it stands for: leaves are paired in
/// order, and then the dependencies of each pair.
UpdateResult pairNodes(const Plan& old, const Plan& fresh, std::vector<u32>& pairs) {
  constexpr u32 kUnpaired = ~u32{0};
  constexpr UpdateFailure kChanged = UpdateFailure::TopologyChanged;
  if (old.nodes.size() != fresh.nodes.size() || old.leaves.size() != fresh.leaves.size())
    return {kChanged};
  pairs.assign(fresh.nodes.size(), kUnpaired);
  std::vector<bool> taken(old.nodes.size());
  const auto pair = [&](u32 place, u32 with) {
    if (pairs[place] == kUnpaired && !taken[with]) pairs[place] = with;
    taken[with] = true;
    return pairs[place] == with;
  };
  for (size_t i = 0; i < fresh.leaves.size(); ++i) pair(fresh.leaves[i], old.leaves[i]);
  for (auto place = fresh.order.rbegin(); place != fresh.order.rend(); ++place) {
    const ExecNode& node = *fresh.nodes[*place];
    const ExecNode& former = *old.nodes[pairs[*place]];
    if (node.dependencies.size() != former.dependencies.size()) return {kChanged, node.handle};
    for (size_t i = 0; i < node.dependencies.size(); ++i) {
      if (!pair(node.dependencies[i], former.dependencies[i]) ||
          node.edgeData[i] != former.edgeData[i])
        return {kChanged, node.handle, fresh.nodes[node.dependencies[i]]->handle};
    }
  }
  return {};
}

UpdateResult inheritNode(const ExecNode& old, ExecNode& fresh, bool keepsPriority) {
  if (const UpdateFailure failure = compare(old, fresh, keepsPriority);
      failure != UpdateFailure::None)
    return {failure, fresh.handle};
  if (old.bodies.size() != fresh.bodies.size())
    return {UpdateFailure::TopologyChanged, fresh.handle};
  for (size_t i = 0; i < old.bodies.size(); ++i) {
    const UpdateResult result = inherit(*old.bodies[i], *fresh.bodies[i], keepsPriority);
    if (result.failure != UpdateFailure::None) return result;
  }
  fresh.handle = old.handle;
  fresh.enabled = old.enabled;
  return {};
}

}  // namespace

UpdateFailure compare(const ExecNode& old, const ExecNode& fresh, bool keepsPriority) {
  if (old.params.work.index() != fresh.params.work.index()) return UpdateFailure::NodeTypeChanged;
  if (!keepsParameters(old, fresh)) return UpdateFailure::ParametersChanged;
  const auto* kernel = std::get_if<KernelWork>(&old.params.work);
  return kernel != nullptr
             ? compareKernels(*kernel, std::get<KernelWork>(fresh.params.work), keepsPriority)
             : UpdateFailure::None;
}

UpdateResult inherit(const Plan& old, Plan& fresh, bool keepsPriority) {
  std::vector<u32> pairs;
  UpdateResult result = pairNodes(old, fresh, pairs);
  fresh.places.clear();
  for (u32 place = 0; place < pairs.size() && result.failure == UpdateFailure::None; ++place) {
    ExecNode& node = *fresh.nodes[place];
    result = inheritNode(*old.nodes[pairs[place]], node, keepsPriority);
    fresh.places.emplace(node.handle, place);
  }
  return result;
}

}  // namespace margay::runtime
