#include "jit/analysis/nans.h"

#include "jit/analysis/emitters.h"
#include "jit/analysis/users.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::Type;

/// The arguments that a phi or a select passes on unchanged.
std::span<const ValueId> choices(const Node& node) {
  if (node.cls != ir::RegClass::B32) return {};
  if (node.kind == Node::Kind::Phi) return node.args;
  return node.is(Op::Select) ? std::span(node.args).subspan(1) : std::span<const ValueId>();
}

bool makesCanonicalNans(const Node& node) {
  if (node.kind != Node::Kind::Pure || node.mods.type != Type::F32 || node.op == Op::Compare)
    return false;
  const Type from = node.mods.from;
  return hasEmitter(node) && (from == Type::None || (ir::isFloat(from) && from != Type::F64));
}

bool ignoresNanBits(const Node& node) {
  if (node.kind != Node::Kind::Pure || !hasEmitter(node)) return false;
  return node.op == Op::Convert ? node.mods.from == Type::F32 && node.mods.type != Type::F64
                                : node.mods.type == Type::F32;
}

bool isNumber(const Node& node) {
  return node.isConstant() && (node.bits & lowBits(31)) <= 0x7f800000;
}

/// Calls `visit(id, open)` for each used node, and again for each that a call adds to `open`.
template <class Visit>
void spread(const Graph& graph, Visit visit) {
  std::vector<ValueId> open;
  for (ValueId first = 0; first < graph.nodes.size(); ++first) {
    if (graph[first].uses != 0) open.push_back(first);
    while (!open.empty()) {
      const ValueId id = open.back();
      open.pop_back();
      visit(id, open);
    }
  }
}

}  // namespace

Nans::Nans(const Graph& graph) : loose_(graph.nodes.size()), takesLoose_(graph.nodes.size()) {
  // A choice is loose if one of its inputs is, and no other input has NaN bits to keep.
  std::vector<bool> keepsBits(graph.nodes.size());
  for (ValueId id = 0; id < graph.nodes.size(); ++id) {
    loose_[id] = makesCanonicalNans(graph[id]);
    keepsBits[id] = !loose_[id] && !isNumber(graph[id]) && choices(graph[id]).empty();
    takesLoose_[id] = ignoresNanBits(graph[id]) || !choices(graph[id]).empty();
  }
  const Users users(graph);
  const auto passToChoices = [&](std::vector<bool>& flags) {
    spread(graph, [&](ValueId id, std::vector<ValueId>& open) {
      if (!flags[id] || graph[id].cls != ir::RegClass::B32) return;
      for (ValueId user : users.of(id)) {
        if (flags[user] || keepsBits[user] || choices(graph[user]).empty()) continue;
        flags[user] = true;
        open.push_back(user);
      }
    });
  };
  passToChoices(keepsBits);
  passToChoices(loose_);
  // Any other choice may still pass loose NaNs on, if nothing downstream looks at their bits.
  spread(graph, [&](ValueId id, std::vector<ValueId>& open) {
    if (takesLoose_[id]) return;
    for (ValueId arg : graph[id].args) {
      if (loose_[arg] || !takesLoose_[arg] || choices(graph[arg]).empty()) continue;
      takesLoose_[arg] = false;
      open.push_back(arg);
    }
  });
}

}  // namespace margay::jit
