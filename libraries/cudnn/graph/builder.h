// Makes the values and nodes of a graph, and checks that their lengths fit.
#pragma once

#include "libraries/cudnn/graph/graph.h"
#include "libraries/cudnn/graph/record.h"

namespace margay::libraries::cudnn::graph {

/// Wherever a value is optional, kNone leaves it out.
class Builder {
 public:
  /// The value of the tensor that is an operation's attribute. One unique id is one value.
  ValueId tensor(const Record& operation, Attribute attribute);
  ValueId optional(const Record& operation, Attribute attribute) {
    return operation.has(attribute) ? tensor(operation, attribute) : kNone;
  }
  ValueId withId(s64 id) const;
  /// A tensor that is only looked into, such as the offsets of a ragged one.
  ValueId table(const Record& owner, Attribute attribute);
  /// The lengths of a batch's sequences: those given, or else the differences of their starts.
  ValueId lengths(const Record& operation, Attribute given, Attribute starts);
  /// What device memory held where a result goes.
  ValueId former(ValueId result);
  ValueId constant(double number);
  ValueId integer(s64 number);

  Value operator[](ValueId value) const { return graph_.values[value]; }
  Dims dimsOf(ValueId value) const { return graph_.values[value].dims; }

  ValueId add(Step step, std::vector<ValueId> inputs, const Dims& dims);
  ValueId map(const Pointwise& pointwise, ValueId x, ValueId y = kNone, ValueId z = kNone);
  /// It is `x` itself if `y` is left out.
  ValueId combine(Function function, ValueId x, ValueId y) {
    return y == kNone ? x : map(function, x, y);
  }
  ValueId scale(ValueId x, double factor) {
    return factor == 1 ? x : map(Function::Multiply, x, constant(factor));
  }
  ValueId multiply(ValueId a, ValueId b, const std::array<ValueId, 3>& sizes, double padding = 0);
  ValueId reduce(Reduction reduction, ValueId x, const Dims& dims);
  /// Swaps the last two axes.
  ValueId transpose(ValueId x);
  ValueId enumerate(const Dims& dims, size_t axis);
  ValueId bernoulli(double probability, ValueId seed, ValueId offset, const Dims& dims);

  /// The first `rows` rows of each sequence in a cache.
  ValueId unpage(ValueId container, ValueId table, ValueId lengths, s64 rows);

  /// Makes `result` the value of one of the program's tensors. Later nodes must not read `result`.
  void define(ValueId tensor, ValueId result);

  Graph take() { return std::move(graph_); }

 private:
  ValueId push(Value value);

  Graph graph_;
  std::map<s64, ValueId> ids_;
};

}  // namespace margay::libraries::cudnn::graph
