// One launch of a plan: its nodes as work that waits in the order of the edges.
#pragma once

#include "runtime/device/event.h"
#include "runtime/graph_exec/plan.h"
#include "runtime/work/tracer.h"

namespace margay::runtime {

/// What the nodes of one launch share.
struct RunSettings {
  const Timeline& timeline;
  std::shared_ptr<PlanResources> resources;
  int priority = 0;
  bool useNodePriority = false;
  std::shared_ptr<Deadline> deadline;  ///< That of the grid or the loop that launched it, if any.
  WorkOrigin origin;                   ///< For a tracer.
};

struct GraphRun {
  /// Starts it, and holds the Completion until it ends. It must be run exactly once.
  Starter starter;
  WorkRef end;
  u64 nodeCount = 0;
  /// The events that it will record, and when.
  std::vector<std::pair<std::shared_ptr<Event>, WorkRef>> recordings;
};

/// A node that cannot run, because its memory has been freed, raises the sticky error.
GraphRun prepareRun(const Plan& plan, const RunSettings& settings);

}  // namespace margay::runtime
