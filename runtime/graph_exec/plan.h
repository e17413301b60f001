// A graph as it was when it was instantiated, in the form in which it is launched.
#pragma once

#include <set>

#include "runtime/graph/graph.h"

namespace margay::runtime {

struct Plan;

/// Where a copy's or a fill's memory was when its node was made, as far as an update may not
/// change that.
struct Residence {
  /// Its owner's, or if it has none or is the host's, the node's.
  const Memory* context = nullptr;
  bool ownerless = false;  ///< It is a pool's, a graph's, or mapped by the program.

  bool operator==(const Residence&) const = default;
};

/// Launches in flight share it, so while there are any a change makes a new one.
struct ExecNode {
  Handle handle = Handle::Null;  ///< That of the graph's node.
  NodeParams params;
  bool enabled = true;
  Residence target, source;
  std::vector<u32> dependencies;  ///< Places in Plan::nodes, in the order of the node's edges.
  std::vector<EdgeData> edgeData;
  std::vector<std::shared_ptr<Plan>> bodies;
};

struct Plan {
  std::vector<std::shared_ptr<ExecNode>> nodes;  ///< In the order of Graph::nodes.
  std::vector<u32> order;                        ///< Each node comes after its dependencies.
  std::vector<u32> leaves;
  std::unordered_map<Handle, u32> places;
};

/// What a whole plan has, in all its nested ones.
struct PlanResources {
  Conditions conditions;
  std::set<std::shared_ptr<const void>> userObjects;
};

/// Why a graph cannot be instantiated. Numbered as in both APIs.
enum class PlanFailure : int {
  None,
  Other,
  InvalidStructure,
  OperationNotSupported,
  MultipleDevices,
  ConditionUnused,
};

struct PlanError : Error {
  PlanError(PlanFailure why, Handle where)
      : Error(Status::InvalidValue), failure(why), node(where) {}

  PlanFailure failure;
  Handle node;
};

/// Where a graph is to run. The device can start only some kinds of node.
enum class Launcher : u8 { Host, Device };

/// A node without edges or bodies. Throws Error.
ExecNode makeNode(Handle handle, NodeParams params);
/// Throws Error, which is a PlanError if the graph's shape is at fault.
Plan makePlan(const Graph& graph, Launcher launcher, PlanResources& resources);

}  // namespace margay::runtime
