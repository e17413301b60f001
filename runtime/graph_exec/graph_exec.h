// An executable graph: a plan that can be launched and updated.
#pragma once

#include <deque>

#include "runtime/graph/launchable_graph.h"
#include "runtime/graph_exec/run.h"
#include "runtime/graph_exec/update.h"

namespace margay::runtime {

/// Any thread may call any member. Those that take a Graph need the lock of Graphs, and those that
/// launch must not have it. Members that fail throw Error.
class GraphExec final : public LaunchableGraph {
 public:
  // The flags of both APIs.
  static constexpr u64 kAutoFree = 1;
  static constexpr u64 kUpload = 2;
  static constexpr u64 kDeviceLaunch = 4;
  static constexpr u64 kUseNodePriority = 8;

  /// Throws PlanError too.
  GraphExec(Device& device, Graph& graph, u64 flags);

  Device& device() const override { return device_; }
  u64 flags() const { return flags_; }

  /// It waits for the stream's earlier work and for this graph's earlier launches.
  void launch(const DeviceStream& stream);
  Starter launchFromDevice(std::shared_ptr<Deadline> deadline) override;
  /// Takes all the parameters of a graph of the same shape, or else changes nothing.
  UpdateResult update(const Graph& graph);
  // These name nodes of the graph that was instantiated. Launches in flight are not affected.
  NodeParams params(Handle node) const;
  void setParams(Handle node, NodeParams params);
  void setChild(Handle node, const Graph& child);
  bool enabled(Handle node) const;
  void setEnabled(Handle node, bool enabled);

 private:
  /// How many nodes may be in flight before `launch` waits.
  static constexpr u64 kBacklogNodes = u64{1} << 17;

  /// The node that a nested plan is a body of, and which of its bodies.
  struct Nesting {
    Handle node;
    size_t body;
  };

  Launcher launcher() const;
  bool usesNodePriority() const { return (flags_ & kUseNodePriority) != 0; }
  void listNestings(const Plan& plan);
  GraphRun prepare(const Stream& stream, std::shared_ptr<Deadline> deadline = nullptr);
  void accountMemory();
  const ExecNode& nodeOf(Handle node) const;
  /// A node that exists, made ready to change by copying what launches share on the way to it.
  ExecNode& ownNodeOf(Handle node);

  Device& device_;
  const u64 flags_;
  const Handle id_ = newHandle();  ///< For a tracer.
  const std::shared_ptr<const void> life_ = std::make_shared<char>();
  std::mutex launchMutex_;  ///< Launches enter their streams in the order in which they run.
  std::deque<WorkRef> inFlight_;
  mutable std::mutex mutex_;
  std::shared_ptr<PlanResources> resources_ = std::make_shared<PlanResources>();
  Plan plan_;
  /// For each node of a nested graph. Updates keep the handles, so this never changes.
  std::unordered_map<Handle, Nesting> nestings_;
};

}  // namespace margay::runtime
