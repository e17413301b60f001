#include "libraries/cudnn/graph/schedule.h"

#include <algorithm>

#include "libraries/common/jobs.h"
#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn::graph {
namespace {

constexpr s64 kLargestIntermediate = s64{1} << 30;

/// Of the nodes that are ready, the one that the program listed first goes next.
void orderNodes(Graph& graph) {
  std::vector<bool> ready;
  for (const Value& value : graph.values) ready.push_back(value.place >= Place::Device);
  std::vector<bool> computed(ready.size());
  for (const Node& node : graph.nodes) {
    demand(!computed[node.output], "two operations write one tensor");
    computed[node.output] = true;
    ready[node.output] = false;
  }
  const auto canRun = [&](const Node& node) {
    return std::ranges::all_of(node.inputs,
                               [&](ValueId input) { return input == kNone || ready[input]; });
  };
  graph.lastUses.resize(ready.size());
  for (auto next = graph.nodes.begin(); next != graph.nodes.end(); ++next) {
    const auto found = std::find_if(next, graph.nodes.end(), canRun);
    demand(found != graph.nodes.end(),
           "the graph has a cycle, or a virtual tensor that nothing writes");
    std::rotate(next, found, found + 1);
    ready[next->output] = true;
    for (const ValueId input : next->inputs) {
      if (input != kNone)
        graph.lastUses[input] = static_cast<size_t>(next - graph.nodes.begin()) + 1;
    }
  }
}

/// Whether all the slices add to a result that only the program reads.
bool isSharedSum(const Graph& graph, const Slicing& slicing, const Node& node) {
  const auto* reduce = std::get_if<Reduce>(&node.step);
  return reduce != nullptr && reduce->reduction == Reduction::Sum &&
         slicing.splits(graph.values[node.inputs[0]]) && graph.lastUses[node.output] == 0 &&
         graph.values[node.output].place == Place::Device;
}

/// Whether a node gives each slice's part of its result from that slice's parts of its inputs.
bool keepsToSlices(const Graph& graph, const Slicing& slicing, const Node& node) {
  const Value& output = graph.values[node.output];
  if (std::holds_alternative<Convolve>(node.step) || std::holds_alternative<Repack>(node.step))
    return false;
  if (!slicing.cuts(output))
    return output.count() == 1 && output.place != Place::Device &&
           std::holds_alternative<Pointwise>(node.step);
  if (isSharedSum(graph, slicing, node)) return true;
  const bool isOwn = output.place == Place::Device ||
                     std::holds_alternative<Bernoulli>(node.step) ||
                     std::holds_alternative<Enumerate>(node.step);
  if (isOwn && !slicing.splits(output)) return false;
  if (const auto* permute = std::get_if<Permute>(&node.step)) {
    for (const size_t axis : {0U, 1U}) {
      if (permute->sources[axis] != kNone && permute->sources[axis] != axis) return false;
    }
  }
  return std::ranges::all_of(node.inputs, [&](ValueId id) {
    if (id == kNone) return true;
    const Value& input = graph.values[id];
    return slicing.cuts(input) ? input.dims[0] <= output.dims[0] && input.dims[1] <= output.dims[1]
                               : input.count() == 1;
  });
}

Slicing slicingOf(const Graph& graph) {
  const auto first = std::ranges::find_if(graph.nodes, [&](const Node& node) {
    return std::holds_alternative<Multiply>(node.step) &&
           graph.values[node.output].place < Place::Device;
  });
  if (first == graph.nodes.end() || graph.values[first->output].dims.size() != 4) return {};
  Slicing slicing{graph.values[first->output].dims[0], graph.values[first->output].dims[1]};
  for (const Value& value : graph.values) {
    if (slicing.cuts(value) &&
        (slicing.batch % value.dims[0] != 0 || slicing.heads % value.dims[1] != 0))
      return {};
  }
  for (const Node& node : graph.nodes) {
    if (!keepsToSlices(graph, slicing, node)) return {};
    const Value& output = graph.values[node.output];
    if (output.place != Place::Device || slicing.splits(output)) continue;
    const s64 sharers =
        output.dims[0] == slicing.batch ? slicing.heads : slicing.batch * slicing.heads;
    slicing.together = std::max(slicing.together, sharers);
  }
  return slicing;
}

/// A float does not hold every integer, though it does hold the lengths of attention's sequences.
bool needsDoubles(const Graph& graph, const Value& value) {
  if (value.place != Place::Device) return false;
  const bool isLength = graph.slicing && value.count() <= graph.slicing.batch;
  return value.type == Type::F64 || (isInteger(value.type) && value.type != Type::S64 && !isLength);
}

double costOfNode(const Graph& graph, const Node& node) {
  const auto dimsAt = [&](size_t at) {
    return graph.values[node.inputs[at] == kNone ? node.output : node.inputs[at]].dims;
  };
  if (std::holds_alternative<Convolve>(node.step)) return costOfConvolution(dimsAt(1), dimsAt(2));
  if (std::holds_alternative<Reduce>(node.step)) return costOf(productOf(dimsAt(0)), 2);
  const s64 each = std::holds_alternative<Multiply>(node.step) ? dimsAt(0).back() : 2;
  return costOf(graph.values[node.output].count(), each);
}

void checkValue(const Graph& graph, ValueId id) {
  const Value& value = graph.values[id];
  if (value.offsets != kNone && (!graph.slicing || value.dims[0] != graph.slicing.batch))
    refuse("ragged tensors outside attention");
  if (value.place >= Place::Device) {
    storageOf(value.type);
  } else if (productOf(graph.slicing.dimsOf(value)) > kLargestIntermediate) {
    refuse("virtual tensors, or scores of one head, of more than 2^30 elements");
  }
}

}  // namespace

void schedule(Graph& graph) {
  orderNodes(graph);
  graph.slicing = slicingOf(graph);
  if (std::ranges::any_of(graph.values,
                          [&](const Value& value) { return needsDoubles(graph, value); }))
    graph.arithmetic = Type::F64;
  for (const Node& node : graph.nodes) {
    if (std::holds_alternative<Unpage>(node.step) &&
        (!graph.slicing || graph.values[node.output].dims[0] != graph.slicing.batch))
      refuse("caches in pages outside attention");
    graph.cost += costOfNode(graph, node);
    checkValue(graph, node.output);
    for (const ValueId input : node.inputs) {
      if (input != kNone && !std::holds_alternative<Bernoulli>(node.step)) checkValue(graph, input);
    }
  }
}

}  // namespace margay::libraries::cudnn::graph
