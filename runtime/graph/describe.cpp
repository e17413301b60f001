// Writes a graph in Graphviz's language.
#include <fmt/core.h>

#include "runtime/graph/graphs.h"

namespace margay::runtime {
namespace {

constexpr std::array<std::string_view, 14> kTypeNames{
    "KERNEL",       "MEMCPY", "MEMSET", "HOST",      "GRAPH",    "EMPTY",        "EVENT_WAIT",
    "EVENT_RECORD", "",       "",       "MEM_ALLOC", "MEM_FREE", "BATCH_MEM_OP", "CONDITIONAL"};

/// Kernels' names come from the program, and must stay text.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += static_cast<u8>(letter) < ' ' ? ' ' : letter;
  }
  return result;
}

std::string shapeOf(Dim3 size) { return fmt::format("({},{},{})", size.x, size.y, size.z); }

std::string shapeOf(const ByteExtent& extent) {
  return fmt::format("{} x {} x {} bytes", extent.width, extent.height, extent.depth);
}

std::string detailsOf(const Work& work) {
  if (const auto* kernel = std::get_if<KernelWork>(&work)) {
    return fmt::format("<<<{}, {}, {}>>>", shapeOf(kernel->config.grid),
                       shapeOf(kernel->config.block), kernel->config.dynamicSharedBytes);
  }
  if (const auto* copy = std::get_if<CopyWork>(&work)) {
    return fmt::format("{} from {:#x} to {:#x}", shapeOf(copy->extent), copy->from.address,
                       copy->to.address);
  }
  if (const auto* fill = std::get_if<FillWork>(&work))
    return fmt::format("{} of {:#x} at {:#x}", shapeOf(fill->extent), fill->value,
                       fill->to.address);
  if (const auto* alloc = std::get_if<AllocWork>(&work))
    return fmt::format("{} bytes at {:#x}", alloc->allocation->size(),
                       alloc->allocation->address());
  if (const auto* free = std::get_if<FreeWork>(&work))
    return fmt::format("{:#x}", free->allocation->address());
  return "";
}

std::string labelOf(const Node& node, bool details) {
  std::string label(kTypeNames.at(static_cast<size_t>(typeOf(node.params.work))));
  if (const auto* kernel = std::get_if<KernelWork>(&node.params.work))
    label += "\\n" + escaped(kernel->kernel->name());
  if (const auto* routine = std::get_if<RoutineWork>(&node.params.work))
    label += "\\n" + escaped(routine->name);
  if (const std::string more = details ? detailsOf(node.params.work) : ""; !more.empty())
    label += "\\n" + more;
  return label;
}

u64 numberOf(Handle handle) { return static_cast<u64>(handle); }

void write(const Graph& graph, bool details, std::string& text) {
  text += fmt::format("subgraph cluster_{:x} {{\n", numberOf(graph.handle()));
  for (const auto& node : graph.nodes()) {
    const u64 number = numberOf(node->handle);
    text += fmt::format("n{:x} [label=\"{}\"];\n", number, labelOf(*node, details));
    for (const auto& body : node->bodies) write(*body, details, text);
  }
  for (const auto& node : graph.nodes()) {
    for (const Edge& edge : node->dependencies)
      text += fmt::format("n{:x} -> n{:x};\n", numberOf(edge.node->handle), numberOf(node->handle));
  }
  text += "}\n";
}

}  // namespace

std::string describe(const Graph& graph, bool details) {
  std::string text = "digraph dot {\nnode [shape=box];\n";
  write(graph, details, text);
  return text + "}\n";
}

}  // namespace margay::runtime
