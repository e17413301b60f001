#include "runtime/graph_exec/run.h"

#include "runtime/device/deadline.h"
#include "runtime/device/system.h"
#include "runtime/stream/worker_tasks.h"

namespace margay::runtime {
namespace {

using StepPtr = std::shared_ptr<const Step>;

/// The action of a kernel, a copy or a fill. Throws Error.
Action deviceAction(const Job& job, const RunSettings& settings) {
  Device& device = *job.device;
  if (const auto* copy = std::get_if<CopyWork>(&job.work))
    return copyAction(device, *copy, settings.priority);
  if (const auto* fill = std::get_if<FillWork>(&job.work))
    return fillAction(device, *fill, settings.priority);
  KernelWork kernel = std::get<KernelWork>(job.work);
  kernel.deadline = settings.deadline;
  const int priority =
      settings.useNodePriority ? kernel.config.priority.value_or(0) : settings.priority;
  return kernelAction(device, std::move(kernel), priority,
                      {settings.resources, &settings.resources->conditions});
}

void startOnDevice(const Job& job, const RunSettings& settings, Completion completion) {
  StickyError& sticky = job.device->stickyError();
  if (sticky.cancelled()) return;
  try {
    deviceAction(job, settings)(std::move(completion));
  } catch (const Error& error) {
    if (typeOf(job.work) == NodeType::Kernel) {
      sticky.raise(error.status());
    } else if (sticky.raise(Status::IllegalAddress)) {
      report("a graph copies or fills memory that has been freed");
    }
  }
}

/// `late` says that the loop's time had run out before its last round.
void startConditional(const StepPtr& step, RunSettings settings, Completion completion,
                      bool late = false) {
  Device& device = *step->job.device;
  const auto& work = std::get<ConditionalWork>(step->job.work);
  const u32 value = settings.resources->conditions.values.at(work.condition).value;
  const size_t chosen = work.kind == ConditionalWork::Kind::Switch ? value : value != 0 ? 0 : 1;
  if (chosen >= step->bodies.size() || device.stickyError().cancelled()) return;
  if (work.kind != ConditionalWork::Kind::While)
    return prepareRun(*step->bodies[chosen], settings).action(std::move(completion));

  // A kernel in the loop gives the better report, so it gets one more round in which to.
  constexpr const char* kLoop = "a graph's while node";
  if (late) return settings.deadline->enforce(kLoop, "");
  if (!settings.deadline) settings.deadline = Deadline::of(device, kLoop);
  late = settings.deadline && settings.deadline->expired();
  const GraphRun body = prepareRun(*step->bodies[chosen], settings);
  const auto held = std::make_shared<Completion>(std::move(completion));
  const Action again = [step, settings, late](Completion next) {
    startConditional(step, settings, std::move(next), late);
  };
  Timeline::after({&body.end, 1}, [&device, again, held](Completion) {
    runOnWorker(device.workers(), again, std::move(*held));
  });
  body.action({});
}

Action actionOf(const StepPtr& step, const RunSettings& settings) {
  const Job& job = step->job;
  switch (step->enabled ? typeOf(job.work) : NodeType::Empty) {
    case NodeType::Kernel:
    case NodeType::Copy:
    case NodeType::Fill:
      return [step, settings](Completion done) {
        startOnDevice(step->job, settings, std::move(done));
      };
    case NodeType::Host: return job.device->hostAction(std::get<HostWork>(job.work));
    case NodeType::Free:
      return [step](Completion) { std::get<FreeWork>(step->job.work).allocation->abandonPages(); };
    case NodeType::Conditional:
      return
          [step, settings](Completion done) { startConditional(step, settings, std::move(done)); };
    default: return {};
  }
}

/// Makes the operations of a plan that starts after `start`, and returns those that end it.
std::vector<Ticket> schedule(const Plan& plan, const Ticket& start, const RunSettings& settings,
                             GraphRun& run) {
  std::vector<Ticket> tickets(plan.steps.size());
  std::vector<Ticket> before;
  run.stepCount += tickets.size();
  for (const u32 place : plan.order) {
    const StepPtr step = plan.steps[place];
    const Work& work = step->job.work;
    before.clear();
    for (const u32 dependency : step->dependencies) before.push_back(tickets[dependency]);
    if (before.empty()) before.push_back(start);
    if (const auto* wait = std::get_if<WaitWork>(&work)) before.push_back(wait->event->ticket());
    if (typeOf(work) == NodeType::Child)
      before = schedule(*step->bodies.front(), Timeline::after(before, {}), settings, run);
    tickets[place] = Timeline::after(before, actionOf(step, settings));
    if (const auto* record = std::get_if<RecordWork>(&work))
      run.recordings.emplace_back(record->event, tickets[place]);
  }
  std::vector<Ticket> last{start};
  for (const u32 leaf : plan.leaves) last.push_back(tickets[leaf]);
  return last;
}

}  // namespace

GraphRun prepareRun(const Plan& plan, const RunSettings& settings) {
  struct Ends {
    Completion gate;   ///< Holds back the first steps.
    Completion whole;  ///< That of the launch.
  };
  const auto ends = std::make_shared<Ends>();
  const Ticket gate =
      Timeline::after({}, [&ends](Completion held) { ends->gate = std::move(held); });
  GraphRun run;
  run.end = Timeline::after(schedule(plan, gate, settings, run),
                            [ends, settings](Completion) { ends->whole = {}; });
  run.action = [ends](Completion whole) {
    ends->whole = std::move(whole);
    ends->gate = {};
  };
  return run;
}

}  // namespace margay::runtime
