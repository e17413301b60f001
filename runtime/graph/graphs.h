// Every graph, node and user object, by its handle.
#pragma once

#include "runtime/graph/graph.h"

namespace margay::runtime {

class CallbackThread;

/// The caller holds `mutex()` while it uses this or anything found through it. An unknown handle
/// throws Status::InvalidValue.
class Graphs {
 public:
  explicit Graphs(CallbackThread& callbacks) : callbacks_(callbacks) {}

  std::mutex& mutex() { return mutex_; }

  Graph& create() { return keep(std::make_unique<Graph>(*this)); }
  /// Makes a graph the program's.
  Graph& keep(std::unique_ptr<Graph> graph);
  /// Takes one of the program's graphs away from it; a node's body is not one.
  std::unique_ptr<Graph> take(Handle graph);
  /// Destroys a graph if it is one of the program's.
  void discard(Handle graph) { owned_.erase(graph); }

  Graph& graph(Handle handle) const;
  Node& node(Handle handle) const;
  // These return null if there is none.
  Graph* findGraph(Handle handle) const;
  Node* findNode(Handle handle) const;

  /// When the last reference goes, `destroy` runs on the callback thread.
  Handle createUserObject(HostWork destroy, u32 references);
  void retain(Handle object, u32 count);
  void release(Handle object, u32 count);
  /// With `move`, the references are taken from the program.
  void retain(Graph& graph, Handle object, u32 count, bool move);
  void release(Graph& graph, Handle object, u32 count);

 private:
  friend class Graph;

  struct UserObject {
    std::weak_ptr<const void> life;
    Holding own;  ///< The program's references.
  };

  /// Also gives a reference that keeps it alive.
  std::pair<std::shared_ptr<UserObject>, std::shared_ptr<const void>> userObject(Handle handle);

  CallbackThread& callbacks_;
  std::mutex mutex_;
  /// An object removes itself, on whichever thread lets go of it last.
  const std::shared_ptr<HandleTable<UserObject>> userObjects_ =
      std::make_shared<HandleTable<UserObject>>();
  std::unordered_map<Handle, Graph*> graphs_;
  std::unordered_map<Handle, Node*> nodes_;
  std::unordered_map<Handle, std::unique_ptr<Graph>> owned_;
};

/// The graph in Graphviz's language. With `details`, nodes show their parameters.
std::string describe(const Graph& graph, bool details);

}  // namespace margay::runtime
