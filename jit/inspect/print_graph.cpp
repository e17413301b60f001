#include <fmt/format.h>

#include "emulator/ir/printer.h"
#include "jit/inspect/printers.h"

namespace margay::jit {
namespace {

class GraphPrinter {
 public:
  GraphPrinter(const Graph& graph, const Shapes& shapes) : graph_(graph), shapes_(shapes) {}

  std::string run() {
    for (BlockId id = 0; id < graph_.blocks.size(); ++id) {
      const GraphBlock& block = graph_.blocks[id];
      if (!block.reachable) continue;
      text_ += fmt::format("b{}:{}{}\n", id, graph_.isHeader(id) ? " loop" : "",
                           shapes_.flow().gathers(id) ? " reconverges" : "");
      for (const ValueId phi : block.phis) addNode(phi);
      for (const ValueId node : block.nodes) addNode(node);
      text_ += fmt::format("  {}\n", ending(block));
    }
    return std::move(text_);
  }

 private:
  std::string name(ValueId id) const {
    return graph_[id].isConstant() ? fmt::format("{:#x}", graph_[id].bits) : fmt::format("v{}", id);
  }

  std::string describe(const Shape& shape) const {
    if (!shape.isLinear()) return "varying";
    if (shape.isUniform()) return "uniform";
    std::string sum = shape.perRow ? "row's base" : "base";
    if (shape.stride != 0) sum += fmt::format(" + {} * lane", shape.stride);
    if (shape.term != kNone) sum += fmt::format(" + {} * {}", shape.scale, name(shape.term));
    return sum;
  }

  std::string operation(const Node& node) const {
    std::vector<std::string> arguments;
    for (size_t i = 0; i < node.args.size(); ++i) {
      arguments.push_back(name(node.args[i]));
      if (node.kind == Node::Kind::Phi)
        arguments.back() += fmt::format(" from b{}", graph_.blocks[node.block].predecessors[i]);
    }
    if (node.kind == Node::Kind::Bank) arguments.push_back(fmt::format("{:#x}", node.bits));
    return fmt::format("{}{}{}",
                       node.kind == Node::Kind::Phi ? "Phi" : ir::mnemonic(node.op, node.mods),
                       arguments.empty() ? "" : " ", fmt::join(arguments, ", "));
  }

  void addNode(ValueId id) {
    const Node& node = graph_[id];
    const bool isEffect = node.kind == Node::Kind::Effect;
    const ValueId first = isEffect ? id + 1 : id,
                  count = isEffect ? static_cast<u32>(node.bits) : 1;
    std::vector<std::string> results;
    for (ValueId result = first; result < first + count; ++result) results.push_back(name(result));
    text_ += count == 0
                 ? fmt::format("  {}\n", operation(node))
                 : fmt::format("  {:<48} ; {}\n",
                               fmt::format("{} = {}", fmt::join(results, ", "), operation(node)),
                               describe(shapes_[first]));
  }

  std::string ending(const GraphBlock& block) const {
    const auto [first, second] = block.end.targets;
    if (block.end.kind == ir::Terminator::Kind::Exit) return "exit";
    if (block.end.kind == ir::Terminator::Kind::Jump) return fmt::format("jump b{}", first);
    return fmt::format("branch {} ? b{} : b{}", name(block.condition), first, second);
  }

  const Graph& graph_;
  const Shapes& shapes_;
  std::string text_;
};

}  // namespace

std::string print(const Graph& graph, const Shapes& shapes) {
  return GraphPrinter(graph, shapes).run();
}

}  // namespace margay::jit
