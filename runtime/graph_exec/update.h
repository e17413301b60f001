// What may take the place of a node or a plan in an executable graph.
#pragma once

#include "runtime/graph_exec/plan.h"

namespace margay::runtime {

/// Why one plan cannot take another's place. Numbered as in both APIs.
enum class UpdateFailure : int {
  None,
  Other,
  TopologyChanged,
  NodeTypeChanged,
  FunctionChanged,
  ParametersChanged,
  NotSupported,
  UnsupportedFunctionChange,
  AttributesChanged,
};

/// Laid out as in both APIs.
struct UpdateResult {
  UpdateFailure failure = UpdateFailure::None;
  Handle node = Handle::Null;
  Handle fromNode = Handle::Null;
};

// With `keepsPriority`, a kernel's priority may not change.

UpdateFailure compare(const ExecNode& old, const ExecNode& fresh, bool keepsPriority);
/// Pairs the nodes of two plans, and gives `fresh`, which no launch shares, the handles and the
/// enabled states of `old`.
UpdateResult inherit(const Plan& old, Plan& fresh, bool keepsPriority);

}  // namespace margay::runtime
