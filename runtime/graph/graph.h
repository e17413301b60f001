// A graph as a program builds it: nodes, the edges between them, and graphs nested in nodes.
#pragma once

#include <list>

#include "runtime/graph/conditions.h"
#include "runtime/work/work.h"

namespace margay::runtime {

class Graph;
class Graphs;
struct Node;

/// Laid out as in both APIs. Every kind of edge is run as a full dependency.
struct EdgeData {
  u8 fromPort = 0;
  u8 toPort = 0;
  u8 type = 0;
  std::array<u8, 5> reserved{};

  bool operator==(const EdgeData&) const = default;
};

/// An edge as one of its ends sees it.
struct Edge {
  Node* node = nullptr;
  EdgeData data;
};

using Edges = std::list<Edge>;
using Nodes = std::list<std::unique_ptr<Node>>;

struct Node {
  const Handle handle = newHandle();
  Graph* graph = nullptr;
  NodeParams params;
  std::vector<std::unique_ptr<Graph>> bodies;
  Edges dependencies, dependents;
  Nodes::iterator place;           ///< In its graph.
  Handle original = Handle::Null;  ///< The node that it was cloned from.
  std::any lent;                   ///< Arrays whose addresses the program has been given.

  /// Throws Status::InvalidValue if it does another kind of work.
  template <class Kind>
  Kind& as() {
    Kind* work = std::get_if<Kind>(&params.work);
    require(work != nullptr);
    return *work;
  }
};

/// A graph's references to a user object.
struct Holding {
  std::shared_ptr<const void> object;
  u64 count = 0;
};

/// Members that fail throw Error, having changed nothing. See Graphs for the lock.
class Graph {
 public:
  /// These count the graphs nested in it too.
  static constexpr u64 kMaxNodes = u64{1} << 22;
  static constexpr u32 kMaxDepth = 64;

  explicit Graph(Graphs& index);
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Handle handle() const { return handle_; }
  /// The outermost graph that it is nested in, or itself.
  const Graph& root() const { return owner_ != nullptr ? owner_->graph->root() : *this; }
  /// In the order in which they were added.
  const Nodes& nodes() const { return nodes_; }
  /// The node that was cloned from another. Null if there is none.
  Node* findTwin(Handle original) const;

  /// Throws unless `add` would take these parameters, with these edges and this body.
  void checkAdd(const NodeParams& params, std::span<const Edge> dependencies,
                const Graph* body = nullptr) const;
  /// An allocation may give way to a like one that the node's ancestors have freed.
  Node& add(NodeParams params, std::span<const Edge> dependencies);
  Node& addChild(Device& device, std::unique_ptr<Graph> body, std::span<const Edge> dependencies);
  Node& addConditional(Device& device, ConditionalWork work, u32 bodyCount,
                       std::span<const Edge> dependencies);
  void replaceChild(Node& node, std::unique_ptr<Graph> body);
  void remove(Node& node);

  struct Link {
    Node* from;
    Node* to;
    EdgeData data;
  };
  void connect(std::span<const Link> links);
  void disconnect(std::span<const Link> links);

  Handle addCondition(Condition condition);
  const std::map<Handle, Condition>& conditions() const { return conditions_; }
  std::map<Handle, Holding>& holdings() { return holdings_; }
  const std::map<Handle, Holding>& holdings() const { return holdings_; }

  /// Whether it or a nested graph has a node of that type.
  bool contains(NodeType type) const;
  /// Such a graph can have one executable graph at a time, and cannot be cloned.
  bool isUnique() const;
  /// Expires with the graph's latest executable graph.
  std::weak_ptr<const void>& instance() { return instance_; }
  std::unique_ptr<Graph> clone() const;

 private:
  /// An edge's two nodes, from and to.
  using Ends = std::pair<Handle, Handle>;
  struct EndsHash {
    size_t operator()(const Ends& ends) const noexcept {
      const std::hash<Handle> hash;
      return hash(ends.first) * 65537 + hash(ends.second);
    }
  };
  /// Where they keep it.
  struct EdgePlaces {
    Edges::iterator dependent, dependency;
  };

  void link(Node& from, Node& to, const EdgeData& data);
  void unlink(Node& from, Node& to);
  Node& append(NodeParams params);
  void reuseFreed(AllocWork& work, std::span<const Edge> dependencies);
  void adopt(Node& node, std::unique_ptr<Graph> body);
  void checkRoom(u64 nodes, u32 height) const;
  void checkFree(const FreeWork& work) const;
  void checkLink(const Link& link) const;
  Condition& findCondition(Handle handle);
  void count(s64 nodes);
  u32 height() const;
  std::unique_ptr<Graph> copy() const;

  Graphs& index_;
  const Handle handle_ = newHandle();
  Node* owner_ = nullptr;
  Nodes nodes_;
  std::unordered_map<Ends, EdgePlaces, EndsHash> edges_;
  std::unordered_map<Handle, Node*> twins_;  ///< By the nodes that they were cloned from.
  u64 totalNodes_ = 0;
  bool hasMemoryNodes_ = false;
  /// By size, the nodes that free an allocation of this graph which no later node has taken over.
  std::map<u64, std::set<const Node*>> spare_;
  std::map<Handle, Condition> conditions_;
  std::map<Handle, Holding> holdings_;
  std::weak_ptr<const void> instance_;
};

}  // namespace margay::runtime
