// Which nodes have each value as an argument.
#pragma once

#include <numeric>

#include "jit/ssa/graph.h"

namespace margay::jit {

/// Only nodes that are themselves used count, and each once for every such argument.
class Users {
 public:
  explicit Users(const Graph& graph) : first_(graph.nodes.size() + 2) {
    const auto forEachUse = [&](auto visit) {
      for (ValueId user = 0; user < graph.nodes.size(); ++user) {
        if (graph[user].uses == 0) continue;
        for (const ValueId arg : graph[user].args) visit(arg, user);
      }
    };
    forEachUse([&](ValueId arg, ValueId) { ++first_[arg + 2]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    users_.resize(first_.back());
    forEachUse([&](ValueId arg, ValueId user) { users_[first_[arg + 1]++] = user; });
  }

  std::span<const ValueId> of(ValueId id) const {
    return {users_.data() + first_[id], users_.data() + first_[id + 1]};
  }

 private:
  std::vector<u32> first_;
  std::vector<ValueId> users_;  ///< Those of all values, end to end.
};

}  // namespace margay::jit
