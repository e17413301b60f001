#include "jit/analysis/shaping_words.h"

#include <set>

namespace margay::jit {
namespace {

using ir::Op;

/// The words of the launch that the roots are made from, by the arguments that `follows` accepts.
template <class Follows>
std::set<LaunchWord> wordsBehind(const Graph& graph, std::vector<ValueId> open, Follows follows) {
  std::set<LaunchWord> words;
  std::vector<bool> seen(graph.nodes.size());
  while (!open.empty()) {
    const ValueId id = open.back();
    open.pop_back();
    if (seen[id]) continue;
    seen[id] = true;
    const Node& node = graph[id];
    if (node.kind == Node::Kind::Bank && node.mods.aux == ir::kParamBank)
      words.insert({parameterWord(node.bits),
                    parameterWord(node.bits + ir::bitsOf(node.mods.type) / 8 - 1)});
    for (u32 axis = 0; axis < kGridWords && node.is(Op::Special); ++axis) {
      for (const ir::Special first : {ir::Special::GridDimX, ir::Special::BlockIdX}) {
        if (node.mods.aux == static_cast<u32>(first) + axis) words.insert(gridWord(axis));
      }
    }
    for (size_t index = 0; index < node.args.size(); ++index) {
      if (follows(node, index)) open.push_back(node.args[index]);
    }
  }
  return words;
}

/// Whether an argument may be the pointer that an address is an offset from.
bool keepsPointer(const Node& node, size_t index) {
  if (node.cls != ir::RegClass::B64) return false;
  return node.kind == Node::Kind::Phi || node.is(Op::Add) || (node.is(Op::Sub) && index == 0) ||
         (node.is(Op::Select) && index > 0);
}

bool keepsInteger(const Node& node, size_t /*index*/) {
  // Machine code divides integers with a float's reciprocal, but the divisor reaches the quotient
  // by integer steps too.
  return node.kind == Node::Kind::Phi || (node.kind == Node::Kind::Pure && !node.isFloatOp());
}

}  // namespace

std::vector<LaunchWord> findShapingWords(const Graph& graph) {
  std::vector<ValueId> roots;
  for (const GraphBlock& block : graph.blocks) {
    for (const ValueId id : block.nodes) {
      if (graph[id].isAccess()) roots.push_back(graph[id].args[0]);
    }
  }
  std::vector<ValueId> wide = roots;
  std::erase_if(wide, [&](ValueId id) { return graph[id].cls != ir::RegClass::B64; });
  const std::set<LaunchWord> pointers = wordsBehind(graph, std::move(wide), keepsPointer);
  for (const GraphBlock& block : graph.blocks) {
    if (block.condition != kNone) roots.push_back(block.condition);
  }
  std::vector<LaunchWord> words;
  std::ranges::set_difference(wordsBehind(graph, std::move(roots), keepsInteger), pointers,
                              std::back_inserter(words));
  return words;
}

}  // namespace margay::jit
