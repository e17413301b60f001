#include "libraries/cudnn/graph/attention.h"

#include <algorithm>
#include <numbers>

#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn::graph {
namespace {

using enum Attribute;
using enum Function;

constexpr size_t kQueries = 2, kKeys = 3;

/// Where the softmax's results for each row go, and the score of a key that has no value.
struct SoftmaxParts {
  ValueId stats = kNone, max = kNone, sum = kNone, sink = kNone;
  bool base2 = false;
};

SoftmaxParts partsOf(Builder& builder, const Record& softmax) {
  return {builder.optional(softmax, SoftmaxStats), builder.optional(softmax, SoftmaxMax),
          builder.optional(softmax, SoftmaxSum), builder.optional(softmax, SoftmaxSink),
          softmax.word(SoftmaxIsBase2, 0) != 0};
}

ValueId softmaxOf(Builder& builder, ValueId scores, const SoftmaxParts& parts) {
  Dims rows = builder.dimsOf(scores);
  rows.back() = 1;
  const ValueId max =
      builder.combine(Max, builder.reduce(Reduction::Max, scores, rows), parts.sink);
  const auto powerOf = [&](ValueId x) {
    return builder.map(Exp, builder.map(SubtractUnlessMasked, x, max));
  };
  const ValueId powers = powerOf(scores);
  ValueId sum = builder.reduce(Reduction::Sum, powers, rows);
  if (parts.sink != kNone) sum = builder.map(Function::Add, sum, powerOf(parts.sink));
  const ValueId shares = builder.map(DivideUnlessZero, powers, sum);
  if (parts.stats != kNone) {
    const ValueId logarithm = builder.map(Function::Add, max, builder.map(Log, sum));
    builder.define(parts.stats, builder.scale(logarithm, parts.base2 ? std::numbers::log2e : 1));
  }
  builder.define(parts.max, max);
  builder.define(parts.sum, sum);
  return shares;
}

/// Masks the scores that lie past each sequence's length on an axis.
ValueId maskPadding(Builder& builder, ValueId scores, size_t axis, ValueId lengths) {
  if (lengths == kNone) return scores;
  const ValueId within =
      builder.map(Less, builder.enumerate(builder.dimsOf(scores), axis), lengths);
  return builder.map(Select, scores, builder.constant(-std::numeric_limits<double>::infinity()),
                     within);
}

/// For attention that has a cache in pages. Only what its table can hold bounds that.
s64 keyCountOf(const Builder& builder, const Record& operation) {
  if (operation.has(AttentionSubgraph))
    return builder.dimsOf(builder.withId(operation.word(AttentionSubgraphInput))).back();
  const auto rowsOf = [&](Attribute tensor) {
    const Dims& dims = operation.child(tensor, Kind::Tensor).words(TensorDims);
    demand(dims.size() == 4, "the tensors of attention must have four dimensions");
    return dims[2];
  };
  if (!operation.has(AttentionKPages)) return rowsOf(AttentionK);
  if (!operation.has(AttentionVPages)) return rowsOf(AttentionV);
  return std::min(rowsOf(AttentionK), kMostElements / rowsOf(AttentionKPages)) *
         rowsOf(AttentionKPages);
}

ValueId dropSome(Builder& builder, const Record& operation, ValueId shares) {
  const double kept = 1 - operation.real(AttentionDropout, 0);
  if (kept == 1) return shares;
  const ValueId mask =
      builder.bernoulli(kept, builder.tensor(operation, AttentionSeed),
                        builder.tensor(operation, AttentionOffset), builder.dimsOf(shares));
  const ValueId result =
      builder.scale(builder.map(Function::Multiply, shares, mask), kept > 0 ? 1 / kept : 0);
  builder.define(builder.optional(operation, AttentionMask), mask);
  return result;
}

}  // namespace

void lowerAttention(Builder& builder, const Record& operation) {
  const ValueId q = builder.tensor(operation, AttentionQ),
                o = builder.tensor(operation, AttentionO);
  const ValueId queries = builder.lengths(operation, AttentionQLengths, AttentionQStarts);
  const ValueId keys = builder.lengths(operation, AttentionKvLengths, AttentionKvStarts);
  const auto cacheOf = [&](Attribute cache, Attribute table) {
    if (!operation.has(table)) return builder.tensor(operation, cache);
    const ValueId container = builder.table(operation, cache);
    return builder.unpage(container, builder.table(operation, table), keys,
                          keyCountOf(builder, operation));
  };
  const ValueId k = cacheOf(AttentionK, AttentionKPages), v = cacheOf(AttentionV, AttentionVPages);
  demand(builder.dimsOf(k).size() == 4, "the tensors of attention must have four dimensions");
  ValueId scores = builder.multiply(q, builder.transpose(k), {queries, keys, kNone});
  scores = builder.combine(Function::Multiply, scores, builder.optional(operation, AttentionScale));
  if (operation.has(AttentionSubgraph)) {
    builder.define(builder.withId(operation.word(AttentionSubgraphInput)), scores);
    scores = builder.withId(operation.word(AttentionSubgraphOutput));
  }
  scores = maskPadding(builder, maskPadding(builder, scores, kQueries, queries), kKeys, keys);
  const SoftmaxParts parts =
      operation.has(AttentionSoftmax)
          ? partsOf(builder, operation.child(AttentionSoftmax, Kind::Softmax))
          : SoftmaxParts{builder.optional(operation, AttentionStats)};
  const ValueId shares = dropSome(builder, operation, softmaxOf(builder, scores, parts));
  builder.define(o, builder.multiply(shares, v, {queries, kNone, keys}));
}

/// With the lengths, the diagonal ends at the last query and the last key.
void lowerBandMask(Builder& builder, const Record& operation) {
  const ValueId x = builder.tensor(operation, BandMaskX), y = builder.tensor(operation, BandMaskY);
  const ValueId left = builder.optional(operation, BandMaskLeft),
                right = builder.optional(operation, BandMaskRight);
  const auto comparison = operation.choice<Function>(BandMaskComparison);
  demand(comparison >= Equal && comparison <= LessOrEqual && (left == kNone || right == kNone),
         "a band mask needs a comparison, and at most one bound");
  ValueId row = builder.enumerate(builder.dimsOf(x), kQueries);
  row = builder.combine(Function::Add, row,
                        builder.lengths(operation, BandMaskKvLengths, BandMaskKvStarts));
  row =
      builder.combine(Subtract, row, builder.lengths(operation, BandMaskQLengths, BandMaskQStarts));
  row = builder.combine(Function::Add, row, right);
  const ValueId column =
      builder.combine(Function::Add, builder.enumerate(builder.dimsOf(x), kKeys), left);
  const ValueId keep =
      left != kNone ? builder.map(comparison, column, row) : builder.map(comparison, row, column);
  builder.define(y, builder.map(Select, x, builder.tensor(operation, BandMaskFiller), keep));
}

void lowerSoftmax(Builder& builder, const Record& operation) {
  const ValueId x = builder.tensor(operation, SoftmaxX), y = builder.tensor(operation, SoftmaxY);
  builder.define(y, softmaxOf(builder, x, partsOf(builder, operation)));
}

/// The result is transposed if it is of keys, which its strides show.
void lowerPages(Builder& builder, const Record& operation) {
  const ValueId container = builder.table(operation, PagesContainer),
                table = builder.table(operation, PagesTable);
  const ValueId lengths = builder.tensor(operation, PagesLengths),
                y = builder.tensor(operation, PagesY);
  const Layout layout = builder[y];
  demand(layout.dims.size() == 4, "the tensors of attention must have four dimensions");
  const bool transposed = layout.strides[3] > layout.strides[2];
  const ValueId rows = builder.unpage(container, table, lengths, layout.dims[transposed ? 3 : 2]);
  builder.define(y, transposed ? builder.transpose(rows) : rows);
}

void guardMaskedRows(Graph& graph) {
  const auto isProduct = [](const Node& node) {
    return std::holds_alternative<graph::Multiply>(node.step);
  };
  if (std::ranges::count_if(graph.nodes, isProduct) < 2) return;
  std::vector<bool> isPower(graph.values.size());
  for (Node& node : graph.nodes) {
    auto* pointwise = std::get_if<Pointwise>(&node.step);
    if (pointwise == nullptr) continue;
    Function& function = pointwise->function;
    isPower[node.output] = function == Exp;
    if (function == Subtract) function = SubtractUnlessMasked;
    if (function == Divide && isPower[node.inputs[0]]) function = DivideUnlessZero;
  }
}

}  // namespace margay::libraries::cudnn::graph
