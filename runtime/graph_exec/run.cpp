#include "runtime/graph_exec/run.h"

#include "runtime/calls/launch.h"
#include "runtime/device/deadline.h"
#include "runtime/device/system.h"
#include "runtime/routine/transfer.h"
#include "runtime/routine/values.h"
#include "runtime/stream/worker_tasks.h"

namespace margay::runtime {
namespace {

using ExecNodePtr = std::shared_ptr<const ExecNode>;

/// The starter of work that the device does. Throws Error.
Starter deviceStarter(const NodeParams& params, const RunSettings& settings) {
  Device& device = *params.device;
  if (const auto* copy = std::get_if<CopyWork>(&params.work))
    return transferStarter(device, *copy, settings.priority);
  if (const auto* fill = std::get_if<FillWork>(&params.work))
    return transferStarter(device, *fill, settings.priority);
  if (const auto* routine = std::get_if<RoutineWork>(&params.work))
    return routine->makeStarter(device, settings.priority);
  if (const auto* values = std::get_if<ValueWork>(&params.work))
    return valueStarter(device, *values);
  KernelWork kernel = std::get<KernelWork>(params.work);
  kernel.deadline = settings.deadline;
  const int priority =
      settings.useNodePriority ? kernel.config.priority.value_or(0) : settings.priority;
  return kernelStarter(device, std::move(kernel), priority,
                       {settings.resources, &settings.resources->conditions});
}

void startOnDevice(const ExecNode& node, const RunSettings& settings, Completion completion) {
  const NodeParams& params = node.params;
  StickyError& sticky = params.device->stickyError();
  if (sticky.cancelled()) return;
  try {
    WorkOrigin origin = settings.origin;
    origin.node = node.handle;
    timed(settings.timeline, timerFor(params, origin),
          deviceStarter(params, settings))(std::move(completion));
  } catch (const Error& error) {
    if (typeOf(params.work) == NodeType::Kernel) {
      sticky.raise(error.status());
    } else if (sticky.raise(Status::IllegalAddress)) {
      report(typeOf(params.work) == NodeType::Values
                 ? "a graph waits for or writes a value in memory that has been freed"
                 : "a graph copies or fills memory that has been freed");
    }
  }
}

/// `late` says that the loop's time had run out before its last round.
void startConditional(const ExecNodePtr& node, RunSettings settings, Completion completion,
                      bool late = false) {
  Device& device = *node->params.device;
  const auto& work = std::get<ConditionalWork>(node->params.work);
  const u32 value = settings.resources->conditions.values.at(work.condition).value;
  const size_t chosen = work.kind == ConditionalWork::Kind::Switch ? value : value != 0 ? 0 : 1;
  if (chosen >= node->bodies.size() || device.stickyError().cancelled()) return;
  if (work.kind != ConditionalWork::Kind::While)
    return prepareRun(*node->bodies[chosen], settings).starter(std::move(completion));

  // A kernel in the loop gives the better report, so it gets one more round in which to.
  constexpr const char* kLoop = "a graph's while node";
  if (late) return settings.deadline->enforce(kLoop);
  if (!settings.deadline) settings.deadline = Deadline::of(device, kLoop);
  late = settings.deadline && settings.deadline->expired();
  const GraphRun body = prepareRun(*node->bodies[chosen], settings);
  const Starter again = [node, settings, late](Completion next) {
    startConditional(node, settings, std::move(next), late);
  };
  continueAfter(device.workers(), settings.timeline, {&body.end, 1}, again, std::move(completion));
  body.starter({});
}

Starter starterOf(const ExecNodePtr& node, const RunSettings& settings) {
  const NodeParams& params = node->params;
  switch (node->enabled ? typeOf(params.work) : NodeType::Empty) {
    case NodeType::Kernel:
    case NodeType::Copy:
    case NodeType::Fill:
    case NodeType::Values:
      return [node, settings](Completion done) { startOnDevice(*node, settings, std::move(done)); };
    case NodeType::Host: return params.device->hostStarter(std::get<HostWork>(params.work));
    case NodeType::Free:
      return
          [node](Completion) { std::get<FreeWork>(node->params.work).allocation->abandonPages(); };
    case NodeType::Conditional:
      return
          [node, settings](Completion done) { startConditional(node, settings, std::move(done)); };
    default: return {};
  }
}

/// Queues the nodes of a plan that starts after `start`, and returns the work that ends it.
std::vector<WorkRef> schedule(const Plan& plan, const WorkRef& start, const RunSettings& settings,
                              GraphRun& run) {
  std::vector<WorkRef> queued(plan.nodes.size());
  std::vector<WorkRef> before;
  run.nodeCount += queued.size();
  for (const u32 place : plan.order) {
    const ExecNodePtr node = plan.nodes[place];
    const Work& work = node->params.work;
    before.clear();
    for (const u32 dependency : node->dependencies) before.push_back(queued[dependency]);
    if (before.empty()) before.push_back(start);
    if (const auto* wait = std::get_if<WaitWork>(&work)) before.push_back(wait->event->recording());
    if (typeOf(work) == NodeType::Child)
      before = schedule(*node->bodies.front(), settings.timeline.after(before, {}), settings, run);
    queued[place] = settings.timeline.after(before, starterOf(node, settings));
    if (const auto* record = std::get_if<RecordWork>(&work))
      run.recordings.emplace_back(record->event, queued[place]);
  }
  std::vector<WorkRef> last{start};
  for (const u32 leaf : plan.leaves) last.push_back(queued[leaf]);
  return last;
}

}  // namespace

GraphRun prepareRun(const Plan& plan, const RunSettings& settings) {
  struct Ends {
    Completion gate;   ///< Holds back the first nodes.
    Completion whole;  ///< That of the launch.
  };
  const auto ends = std::make_shared<Ends>();
  const WorkRef gate =
      settings.timeline.after({}, [&ends](Completion held) { ends->gate = std::move(held); });
  GraphRun run;
  run.end = settings.timeline.after(schedule(plan, gate, settings, run),
                                    [ends, settings](Completion) { ends->whole = {}; });
  run.starter = [ends](Completion whole) {
    ends->whole = std::move(whole);
    ends->gate = {};
  };
  return run;
}

}  // namespace margay::runtime
