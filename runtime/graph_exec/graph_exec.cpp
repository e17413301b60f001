#include "runtime/graph_exec/graph_exec.h"

#include "runtime/device/enqueue.h"

namespace margay::runtime {
namespace {

/// Only the GraphExec shares a part anew, under its lock, so one that it alone holds is safe.
template <class Part>
Part& own(std::shared_ptr<Part>& part) {
  // Unlike reading the count, changing it comes after all that the other holders did.
  const long holders = std::shared_ptr(part).use_count() - 1;
  if (holders != 1) part = std::make_shared<Part>(*part);
  return *part;
}

/// One allocation or free, as a launch makes it.
struct MemoryChange {
  std::shared_ptr<GraphAllocation> allocation;
  bool begins;

  void apply() const { begins ? allocation->begin() : allocation->end(); }
  void undo() const { begins ? allocation->end() : allocation->begin(); }
};

void listChanges(const Plan& plan, std::vector<MemoryChange>& changes) {
  for (const u32 place : plan.order) {
    const ExecNode& node = *plan.nodes[place];
    if (const auto* alloc = std::get_if<AllocWork>(&node.params.work)) {
      changes.push_back({alloc->allocation, true});
    } else if (const auto* free = std::get_if<FreeWork>(&node.params.work)) {
      changes.push_back({free->allocation, false});
    } else if (typeOf(node.params.work) == NodeType::Child) {
      listChanges(*node.bodies.front(), changes);
    }
  }
}

/// Starts the changes with a free of each allocation that an earlier launch left live.
void freeLeftovers(std::vector<MemoryChange>& changes) {
  std::set<const GraphAllocation*> seen;
  std::vector<MemoryChange> frees;
  for (const auto& [allocation, begins] : changes) {
    if (begins && allocation->live() && seen.insert(allocation.get()).second)
      frees.push_back({allocation, false});
  }
  changes.insert(changes.begin(), frees.begin(), frees.end());
}

void checkSwitchable(const ExecNode& node) {
  const NodeType type = typeOf(node.params.work);
  require(type == NodeType::Kernel || type == NodeType::Copy || type == NodeType::Fill);
}

}  // namespace

GraphExec::GraphExec(Device& device, Graph& graph, u64 flags) : device_(device), flags_(flags) {
  constexpr u64 kExclusive = kAutoFree | kDeviceLaunch;
  require((flags & ~(kExclusive | kUpload | kUseNodePriority)) == 0 &&
          (flags & kExclusive) != kExclusive);
  require(launcher() == Launcher::Host || !graph.nodes().empty());
  require(graph.instance().expired() || !graph.isUnique(), Status::NotSupported);
  plan_ = makePlan(graph, launcher(), *resources_);
  listNestings(plan_);
  graph.instance() = life_;
}

void GraphExec::listNestings(const Plan& plan) {
  for (const auto& node : plan.nodes) {
    for (size_t body = 0; body < node->bodies.size(); ++body) {
      for (const auto& inner : node->bodies[body]->nodes)
        nestings_.emplace(inner->handle, Nesting{node->handle, body});
      listNestings(*node->bodies[body]);
    }
  }
}

Launcher GraphExec::launcher() const {
  return (flags_ & kDeviceLaunch) != 0 ? Launcher::Device : Launcher::Host;
}

void GraphExec::launch(const DeviceStream& stream) {
  const std::lock_guard lock(launchMutex_);
  GraphRun run;
  const auto makeStarter = [&] {
    run = prepare(stream.stream);
    return std::move(run.starter);
  };
  inFlight_.push_back(
      enqueue(stream, Uncapturable{}, makeStarter, inFlight_.empty() ? nullptr : inFlight_.back()));
  for (const auto& [event, recording] : run.recordings) event->recordAt(recording);
  if (device_.launchesBlock()) stream.device.synchronize({inFlight_.back()});

  while (inFlight_.size() > 1 && (inFlight_.front()->finished() ||
                                  (inFlight_.size() - 1) * run.nodeCount > kBacklogNodes)) {
    Timeline::wait(inFlight_.front());
    inFlight_.pop_front();
  }
}

Starter GraphExec::launchFromDevice(std::shared_ptr<Deadline> deadline) {
  require(launcher() == Launcher::Device);
  return prepare({}, std::move(deadline)).starter;
}

GraphRun GraphExec::prepare(const Stream& stream, std::shared_ptr<Deadline> deadline) {
  Tracer* tracer = Tracer::active();
  const WorkOrigin origin{tracer != nullptr ? tracer->currentCall() : 0, stream.id, id_};
  const std::lock_guard lock(mutex_);
  accountMemory();
  const bool byNode =
      device_.system().variables().graphsUseNodePriority.value_or(usesNodePriority());
  GraphRun run = prepareRun(plan_, {device_.timeline(), resources_, stream.priority, byNode,
                                    std::move(deadline), origin});
  run.starter = [resources = resources_, start = std::move(run.starter)](Completion completion) {
    for (auto& [handle, entry] : resources->conditions.values) {
      if (entry.condition.resets) entry.value = entry.condition.initial;
    }
    start(std::move(completion));
  };
  return run;
}

void GraphExec::accountMemory() {
  std::vector<MemoryChange> changes;
  listChanges(plan_, changes);
  if ((flags_ & kAutoFree) != 0) freeLeftovers(changes);
  size_t done = 0;
  try {
    for (; done < changes.size(); ++done) changes[done].apply();
  } catch (const Error&) {
    while (done != 0) changes[--done].undo();
    throw;
  }
}

UpdateResult GraphExec::update(const Graph& graph) {
  auto resources = std::make_shared<PlanResources>();
  Plan fresh;
  try {
    fresh = makePlan(graph, launcher(), *resources);
  } catch (const PlanError& error) {
    return {UpdateFailure::Other, error.node};
  }
  const std::lock_guard lock(mutex_);
  const UpdateResult result = inherit(plan_, fresh, usesNodePriority());
  if (result.failure == UpdateFailure::None) {
    plan_ = std::move(fresh);
    resources_ = std::move(resources);
  }
  return result;
}

const ExecNode& GraphExec::nodeOf(Handle handle) const {
  const auto nesting = nestings_.find(handle);
  const Plan& plan = nesting == nestings_.end()
                         ? plan_
                         : *nodeOf(nesting->second.node).bodies[nesting->second.body];
  const auto place = plan.places.find(handle);
  require(place != plan.places.end());
  return *plan.nodes[place->second];
}

ExecNode& GraphExec::ownNodeOf(Handle handle) {
  const auto nesting = nestings_.find(handle);
  Plan& plan = nesting == nestings_.end()
                   ? plan_
                   : own(ownNodeOf(nesting->second.node).bodies[nesting->second.body]);
  return own(plan.nodes[plan.places.at(handle)]);
}

NodeParams GraphExec::params(Handle handle) const {
  const std::lock_guard lock(mutex_);
  return nodeOf(handle).params;
}

void GraphExec::setParams(Handle handle, NodeParams params) {
  const std::lock_guard lock(mutex_);
  ExecNode fresh = makeNode(handle, std::move(params));
  require(compare(nodeOf(handle), fresh, usesNodePriority()) == UpdateFailure::None);
  ExecNode& node = ownNodeOf(handle);
  node.params = std::move(fresh.params);
  node.target = fresh.target;
  node.source = fresh.source;
}

void GraphExec::setChild(Handle handle, const Graph& child) {
  require(!child.isUnique(), Status::NotSupported);
  PlanResources added;
  Plan body = makePlan(child, launcher(), added);
  const std::lock_guard lock(mutex_);
  const ExecNode& node = nodeOf(handle);
  require(typeOf(node.params.work) == NodeType::Child);
  require(inherit(*node.bodies.front(), body, usesNodePriority()).failure == UpdateFailure::None,
          Status::GraphExecUpdateFailure);
  ownNodeOf(handle).bodies.front() = std::make_shared<Plan>(std::move(body));
  resources_->userObjects.merge(added.userObjects);
}

bool GraphExec::enabled(Handle handle) const {
  const std::lock_guard lock(mutex_);
  const ExecNode& node = nodeOf(handle);
  checkSwitchable(node);
  return node.enabled;
}

void GraphExec::setEnabled(Handle handle, bool enabled) {
  const std::lock_guard lock(mutex_);
  checkSwitchable(nodeOf(handle));
  ownNodeOf(handle).enabled = enabled;
}

}  // namespace margay::runtime
