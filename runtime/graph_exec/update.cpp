// The rules are those that an H100's driver applies, which are stricter than its manual.
#include "runtime/graph_exec/update.h"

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
bool keepsCopy(const Step& old, const Step& fresh) {
  const auto &was = std::get<CopyWork>(old.job.work), &is = std::get<CopyWork>(fresh.job.work);
  if (!was.extent.isOneRow() || !is.extent.isOneRow())
    return was.to == is.to && was.from == is.from && was.extent == is.extent;
  return was.to.side == is.to.side && was.from.side == is.from.side && old.source == fresh.source &&
         old.target.ownerless == fresh.target.ownerless &&
         old.target.context->ordinal() == fresh.target.context->ordinal();
}

/// Of several rows, only the address and the value may change.
bool keepsFill(const Step& old, const Step& fresh) {
  const auto &was = std::get<FillWork>(old.job.work), &is = std::get<FillWork>(fresh.job.work);
  return old.target.context == fresh.target.context &&
         ((was.extent.isOneRow() && is.extent.isOneRow()) ||
          (was.extent == is.extent && was.elementBytes == is.elementBytes &&
           was.to.rowPitch == is.to.rowPitch));
}

bool keepsParameters(const Step& old, const Step& fresh) {
  switch (typeOf(old.job.work)) {
    case NodeType::Kernel: return old.job.device == fresh.job.device;
    case NodeType::Copy: return keepsCopy(old, fresh);
    case NodeType::Fill: return keepsFill(old, fresh);
    case NodeType::Conditional:
      return std::get<ConditionalWork>(old.job.work).kind ==
             std::get<ConditionalWork>(fresh.job.work).kind;
    default: return true;
  }
}

/// Finds, for each step of `fresh`, the step of `old` that it stands for: leaves are paired in
/// order, and then the dependencies of each pair.
UpdateResult pairSteps(const Plan& old, const Plan& fresh, std::vector<u32>& pairs) {
  constexpr u32 kUnpaired = ~u32{0};
  constexpr UpdateFailure kChanged = UpdateFailure::TopologyChanged;
  if (old.steps.size() != fresh.steps.size() || old.leaves.size() != fresh.leaves.size())
    return {kChanged};
  pairs.assign(fresh.steps.size(), kUnpaired);
  std::vector<bool> taken(old.steps.size());
  const auto pair = [&](u32 place, u32 with) {
    if (pairs[place] == kUnpaired && !taken[with]) pairs[place] = with;
    taken[with] = true;
    return pairs[place] == with;
  };
  for (size_t i = 0; i < fresh.leaves.size(); ++i) pair(fresh.leaves[i], old.leaves[i]);
  for (auto place = fresh.order.rbegin(); place != fresh.order.rend(); ++place) {
    const Step& step = *fresh.steps[*place];
    const Step& former = *old.steps[pairs[*place]];
    if (step.dependencies.size() != former.dependencies.size()) return {kChanged, step.node};
    for (size_t i = 0; i < step.dependencies.size(); ++i) {
      if (!pair(step.dependencies[i], former.dependencies[i]) ||
          step.edgeData[i] != former.edgeData[i])
        return {kChanged, step.node, fresh.steps[step.dependencies[i]]->node};
    }
  }
  return {};
}

UpdateResult inheritStep(const Step& old, Step& fresh, bool keepsPriority) {
  if (const UpdateFailure failure = compare(old, fresh, keepsPriority);
      failure != UpdateFailure::None)
    return {failure, fresh.node};
  if (old.bodies.size() != fresh.bodies.size()) return {UpdateFailure::TopologyChanged, fresh.node};
  for (size_t i = 0; i < old.bodies.size(); ++i) {
    const UpdateResult result = inherit(*old.bodies[i], *fresh.bodies[i], keepsPriority);
    if (result.failure != UpdateFailure::None) return result;
  }
  fresh.node = old.node;
  fresh.enabled = old.enabled;
  return {};
}

}  // namespace

UpdateFailure compare(const Step& old, const Step& fresh, bool keepsPriority) {
  if (old.job.work.index() != fresh.job.work.index()) return UpdateFailure::NodeTypeChanged;
  if (!keepsParameters(old, fresh)) return UpdateFailure::ParametersChanged;
  const auto* kernel = std::get_if<KernelWork>(&old.job.work);
  return kernel != nullptr
             ? compareKernels(*kernel, std::get<KernelWork>(fresh.job.work), keepsPriority)
             : UpdateFailure::None;
}

UpdateResult inherit(const Plan& old, Plan& fresh, bool keepsPriority) {
  std::vector<u32> pairs;
  UpdateResult result = pairSteps(old, fresh, pairs);
  fresh.places.clear();
  for (u32 place = 0; place < pairs.size() && result.failure == UpdateFailure::None; ++place) {
    Step& step = *fresh.steps[place];
    result = inheritStep(*old.steps[pairs[place]], step, keepsPriority);
    fresh.places.emplace(step.node, place);
  }
  return result;
}

}  // namespace margay::runtime
