#include "runtime/graph_exec/plan.h"

#include "runtime/device/device.h"

namespace margay::runtime {
namespace {

bool deviceCanStart(NodeType type) {
  using enum NodeType;
  return type == Kernel || type == Copy || type == Fill || type == Child || type == Empty ||
         type == Conditional;
}

void gatherResources(const Graph& graph, PlanResources& resources) {
  for (const auto& [handle, condition] : graph.conditions()) {
    if (!condition.used) throw PlanError(PlanFailure::ConditionUnused, Handle::Null);
    Conditions::Value& entry = resources.conditions.values[handle];
    entry.condition = condition;
    entry.value = condition.initial;
  }
  for (const auto& [handle, holding] : graph.holdings())
    resources.userObjects.insert(holding.object);
}

Residence residenceOf(const Memory& memory, const Pitched& box) {
  const std::optional<Allocation> found = memory.findAllocation(box.address);
  if (!found || found->kind != MemoryKind::Device) return {&memory};
  const Origin origin = found->origin;
  const bool ownerless = origin == Origin::Pool || origin == Origin::ImportedPool ||
                         origin == Origin::Graph || origin == Origin::Mapped;
  return {ownerless && found->home->ordinal() == memory.ordinal() ? &memory : found->home,
          ownerless};
}

ExecNode linkedNode(const Node& node, const Plan& plan, Launcher launcher,
                    PlanResources& resources) {
  const NodeType type = typeOf(node.params.work);
  if (launcher == Launcher::Device && !deviceCanStart(type))
    throw PlanError(PlanFailure::OperationNotSupported, node.handle);
  ExecNode made = makeNode(node.handle, node.params);
  for (const Edge& edge : node.dependencies) {
    made.dependencies.push_back(plan.places.at(edge.node->handle));
    made.edgeData.push_back(edge.data);
  }
  for (const auto& body : node.bodies) {
    made.bodies.push_back(std::make_shared<Plan>(
        makePlan(*body, type == NodeType::Conditional ? Launcher::Device : launcher, resources)));
  }
  return made;
}

void sortNodes(const Graph& graph, Plan& plan) {
  std::vector<const Node*> nodes;
  std::vector<size_t> waiting;
  for (const auto& node : graph.nodes()) {
    nodes.push_back(node.get());
    if (node->dependencies.empty()) plan.order.push_back(static_cast<u32>(waiting.size()));
    if (node->dependents.empty()) plan.leaves.push_back(static_cast<u32>(waiting.size()));
    waiting.push_back(node->dependencies.size());
  }
  for (size_t next = 0; next < plan.order.size(); ++next) {
    for (const Edge& edge : nodes[plan.order[next]]->dependents) {
      const u32 place = plan.places.at(edge.node->handle);
      if (--waiting[place] == 0) plan.order.push_back(place);
    }
  }
  if (plan.order.size() != waiting.size())
    throw PlanError(PlanFailure::InvalidStructure, Handle::Null);
}

}  // namespace

ExecNode makeNode(Handle handle, NodeParams params) {
  Device& device = *params.device;
  ExecNode made{handle, std::move(params)};
  if (auto* kernel = std::get_if<KernelWork>(&made.params.work)) {
    kernel->check(device.specification());
  } else if (const auto* copy = std::get_if<CopyWork>(&made.params.work)) {
    made.target = residenceOf(device.memory(), copy->to);
    made.source = residenceOf(device.memory(), copy->from);
  } else if (const auto* fill = std::get_if<FillWork>(&made.params.work)) {
    made.target = residenceOf(device.memory(), fill->to);
  }
  return made;
}

Plan makePlan(const Graph& graph, Launcher launcher, PlanResources& resources) {
  Plan plan;
  plan.places.reserve(graph.nodes().size());
  for (const auto& node : graph.nodes())
    plan.places.emplace(node->handle, static_cast<u32>(plan.places.size()));
  sortNodes(graph, plan);
  gatherResources(graph, resources);
  for (const auto& node : graph.nodes())
    plan.nodes.push_back(std::make_shared<ExecNode>(linkedNode(*node, plan, launcher, resources)));
  return plan;
}

}  // namespace margay::runtime
