#include "runtime/graph_exec/graph_exec.h"

#include "runtime/device/system.h"

namespace margay::runtime {
namespace {

/// Only the executable graph, under its lock, shares a part anew, so one that it alone holds stays
/// so.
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
    const Step& step = *plan.steps[place];
    if (const auto* alloc = std::get_if<AllocWork>(&step.job.work)) {
      changes.push_back({alloc->allocation, true});
    } else if (const auto* free = std::get_if<FreeWork>(&step.job.work)) {
      changes.push_back({free->allocation, false});
    } else if (typeOf(step.job.work) == NodeType::Child) {
      listChanges(*step.bodies.front(), changes);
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

void checkSwitchable(const Step& step) {
  const NodeType type = typeOf(step.job.work);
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
  for (const auto& step : plan.steps) {
    for (size_t body = 0; body < step->bodies.size(); ++body) {
      for (const auto& inner : step->bodies[body]->steps)
        nestings_.emplace(inner->node, Nesting{step->node, body});
      listNestings(*step->bodies[body]);
    }
  }
}

Launcher GraphExec::launcher() const {
  return (flags_ & kDeviceLaunch) != 0 ? Launcher::Device : Launcher::Host;
}

void GraphExec::launch(const DeviceStream& stream) {
  device_.system().captures().forbid(stream);
  const std::lock_guard lock(launchMutex_);
  const GraphRun run = prepare(stream.stream.priority);
  const Ticket previous = inFlight_.empty() ? nullptr : inFlight_.back();
  inFlight_.push_back(stream.device.timeline().submit(stream.stream, run.action, previous));
  for (const auto& [event, ticket] : run.recordings) event->recordAt(ticket);
  if (device_.launchesBlock()) stream.device.synchronize({inFlight_.back()});

  while (inFlight_.size() > 1 && (inFlight_.front()->finished() ||
                                  (inFlight_.size() - 1) * run.stepCount > kBacklogSteps)) {
    Timeline::wait(inFlight_.front());
    inFlight_.pop_front();
  }
}

Action GraphExec::launchFromDevice(std::shared_ptr<Deadline> deadline) {
  require(launcher() == Launcher::Device);
  return prepare(0, std::move(deadline)).action;
}

GraphRun GraphExec::prepare(int priority, std::shared_ptr<Deadline> deadline) {
  const std::lock_guard lock(mutex_);
  accountMemory();
  const bool byNode =
      device_.system().variables().graphsUseNodePriority.value_or(usesNodePriority());
  GraphRun run = prepareRun(plan_, {resources_, priority, byNode, std::move(deadline)});
  run.action = [resources = resources_, start = std::move(run.action)](Completion completion) {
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

const Step& GraphExec::stepOf(Handle node) const {
  const auto nesting = nestings_.find(node);
  const Plan& plan = nesting == nestings_.end()
                         ? plan_
                         : *stepOf(nesting->second.node).bodies[nesting->second.body];
  const auto place = plan.places.find(node);
  require(place != plan.places.end());
  return *plan.steps[place->second];
}

Step& GraphExec::ownStepOf(Handle node) {
  const auto nesting = nestings_.find(node);
  Plan& plan = nesting == nestings_.end()
                   ? plan_
                   : own(ownStepOf(nesting->second.node).bodies[nesting->second.body]);
  return own(plan.steps[plan.places.at(node)]);
}

Job GraphExec::job(Handle node) const {
  const std::lock_guard lock(mutex_);
  return stepOf(node).job;
}

void GraphExec::setJob(Handle node, Job job) {
  const std::lock_guard lock(mutex_);
  Step fresh = makeStep(node, std::move(job));
  require(compare(stepOf(node), fresh, usesNodePriority()) == UpdateFailure::None);
  Step& step = ownStepOf(node);
  step.job = std::move(fresh.job);
  step.target = fresh.target;
  step.source = fresh.source;
}

void GraphExec::setChild(Handle node, const Graph& child) {
  require(!child.isUnique(), Status::NotSupported);
  PlanResources added;
  Plan body = makePlan(child, launcher(), added);
  const std::lock_guard lock(mutex_);
  const Step& step = stepOf(node);
  require(typeOf(step.job.work) == NodeType::Child);
  require(inherit(*step.bodies.front(), body, usesNodePriority()).failure == UpdateFailure::None,
          Status::GraphExecUpdateFailure);
  ownStepOf(node).bodies.front() = std::make_shared<Plan>(std::move(body));
  resources_->userObjects.merge(added.userObjects);
}

bool GraphExec::enabled(Handle node) const {
  const std::lock_guard lock(mutex_);
  const Step& step = stepOf(node);
  checkSwitchable(step);
  return step.enabled;
}

void GraphExec::setEnabled(Handle node, bool enabled) {
  const std::lock_guard lock(mutex_);
  checkSwitchable(stepOf(node));
  ownStepOf(node).enabled = enabled;
}

}  // namespace margay::runtime
