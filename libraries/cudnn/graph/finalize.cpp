#include "libraries/cudnn/graph/finalize.h"

#include "libraries/cudnn/core/status.h"
#include "libraries/cudnn/graph/attention.h"
#include "libraries/cudnn/graph/lowering.h"
#include "libraries/cudnn/graph/schedule.h"

namespace margay::libraries::cudnn::graph {
namespace {

using enum Attribute;

Entry number(s64 value, ValueType type = ValueType::Int64) { return {type, {value}, {}}; }
Entry descriptor(Shared record) { return {ValueType::Descriptor, {}, {std::move(record)}}; }

std::shared_ptr<const Graph> compile(const Record& operations) {
  Builder builder;
  lowerOperations(builder, operations);
  Graph graph = builder.take();
  schedule(graph);
  guardMaskedRows(graph);
  return std::make_shared<const Graph>(std::move(graph));
}

Shared configFor(const Record& heuristics) {
  Record engine{Kind::Engine,
                {{EngineGraph, heuristics.entry(HeuristicsGraph)}, {EngineIndex, number(0)}}};
  return finalized({Kind::Config, {{ConfigEngine, descriptor(finalized(std::move(engine)))}}});
}

}  // namespace

Shared finalized(Record record) {
  Builder builder;
  switch (record.kind) {
    case Kind::Tensor:
      layoutOf(record);
      record.word(TensorId);
      demand(record.word(TensorAlignment) > 0, "a tensor's alignment must be positive");
      break;
    case Kind::Convolution: convolutionOf(record); break;
    case Kind::Graph:
      // The subgraph of attention has an input that nothing writes, so only an engine joins nodes.
      lowerOperations(builder, record);
      record.entries[GraphEngineCount] = number(1);
      break;
    case Kind::Heuristics: record.entries[HeuristicsResults] = descriptor(configFor(record)); break;
    case Kind::Engine:
      demand(record.word(EngineIndex) >= 0, "an engine's index must not be negative");
      record.graph = compile(record.child(EngineGraph, Kind::Graph));
      break;
    case Kind::Config:
      record.graph = record.child(ConfigEngine, Kind::Engine).graph;
      record.entries[ConfigWorkspace] = number(0);
      record.entries[ConfigSharedMemory] = number(0, ValueType::Int32);
      break;
    case Kind::Plan:
      record.graph = record.child(PlanConfig, Kind::Config).graph;
      record.entries[PlanWorkspace] = number(0);
      break;
    case Kind::Variants:
      demand(record.words(VariantsIds).size() == record.words(VariantsPointers).size(),
             "a variant pack needs one pointer for each unique id");
      break;
    default: lowerOperation(builder, record);
  }
  return std::make_shared<const Record>(std::move(record));
}

}  // namespace margay::libraries::cudnn::graph
