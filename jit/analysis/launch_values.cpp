#include "jit/analysis/launch_values.h"

#include "jit/analysis/emitters.h"

namespace margay::jit {

std::vector<bool> findLaunchValues(const Graph& graph) {
  using ir::Op;
  constexpr size_t kMost = 48;
  std::vector<bool> fixed(graph.nodes.size()), chosen(graph.nodes.size());
  std::vector<ValueId> open;
  // A pure node comes after its arguments.
  for (ValueId id = 0, count = 0; id < graph.nodes.size() && count < kMost; ++id) {
    const Node& node = graph[id];
    if (node.uses == 0) continue;
    if (node.kind != Node::Kind::Pure || node.op == Op::Special) {
      const auto which = node.mods.as<ir::Special>();
      fixed[id] = node.isConstant() || node.kind == Node::Kind::Bank ||
                  (node.is(Op::Special) && which >= ir::Special::GridDimX &&
                   which <= ir::Special::GridDimZ);
      continue;
    }
    fixed[id] =
        hasEmitter(node) && std::ranges::all_of(node.args, [&](ValueId arg) { return fixed[arg]; });
    if (!fixed[id] || (!node.isFloatOp() && node.op != Op::Div && node.op != Op::Rem)) continue;
    for (open.assign(1, id); !open.empty();) {
      const ValueId next = open.back();
      open.pop_back();
      if (chosen[next] || graph[next].kind != Node::Kind::Pure) continue;
      chosen[next] = true;
      ++count;
      open.insert(open.end(), graph[next].args.begin(), graph[next].args.end());
    }
  }
  return chosen;
}

}  // namespace margay::jit
