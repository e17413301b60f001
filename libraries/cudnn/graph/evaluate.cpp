#include "libraries/cudnn/graph/evaluate.h"

#include <numeric>

#include "libraries/common/jobs.h"
#include "libraries/cudnn/core/random.h"
#include "libraries/cudnn/graph/indirect.h"
#include "libraries/cudnn/graph/products.h"

namespace margay::libraries::cudnn::graph {
namespace {

template <class T>
using Arrays = std::vector<Array<T>>;

/// As much of an array as a ragged tensor has room for.
template <class T>
Array<T> cutTo(const Tensor& tensor, const Array<T>& array) {
  return array.part(2, 0, tensor.dims[2]).part(3, 0, tensor.dims[3]);
}

/// One slice of a graph, or all of one that has no slices. An array may be shorter than its value
/// on an axis along which it does not vary.
template <class T>
class Evaluation {
 public:
  /// `sums` has an array for each result to which several slices add.
  Evaluation(const Memory& memory, const Graph& graph, const Bindings& bindings,
             const Arrays<T>& sums, s64 slice)
      : memory_(memory),
        graph_(graph),
        bindings_(bindings),
        sums_(sums),
        slice_(slice),
        arrays_(graph.values.size()) {}

  void run() {
    for (size_t count = 1; const Node& node : graph_.nodes) {
      keep(node, std::visit([&](const auto& step) { return compute(step, node); }, node.step));
      for (const ValueId input : node.inputs) {
        if (input != kNone && graph_.lastUses[input] == count) arrays_[input] = {};
      }
      ++count;
    }
  }

 private:
  Dims dimsOf(ValueId id) const { return graph_.slicing.dimsOf(graph_.values[id]); }

  s64 indexOn(size_t axis) const {
    return axis == 0 ? slice_ / graph_.slicing.heads : slice_ % graph_.slicing.heads;
  }

  /// The head of a value that this slice's shares.
  s64 headIn(ValueId id) const {
    return indexOn(1) / (graph_.slicing.heads / graph_.values[id].dims[1]);
  }

  /// This slice's part of a Tensor or an Array that holds all of a value.
  template <class Whole>
  Whole partOf(ValueId id, Whole whole) const {
    if (!graph_.slicing.cuts(graph_.values[id])) return whole;
    return whole.part(0, indexOn(0) / (graph_.slicing.batch / whole.dims[0]), 1)
        .part(1, headIn(id), 1);
  }
  Tensor tensorOf(ValueId id) const {
    if (isRagged(id)) return partOf(id, sequenceOf(memory_, graph_, bindings_, id, indexOn(0)));
    return partOf(id, Tensor{graph_.values[id], bindings_[id]});
  }
  bool isRagged(ValueId id) const { return graph_.values[id].offsets != kNone; }

  /// Zeros follow the end of a ragged sequence.
  Array<T> loaded(ValueId id) const {
    const Tensor tensor = tensorOf(id);
    if (tensor.dims == dimsOf(id)) return load<T>(memory_, tensor);
    Array<T> padded = Array<T>::fresh(dimsOf(id), tensor.strides);
    padded.assign(Array<T>::scalar(0));
    if (tensor.count() > 0) cutTo(tensor, padded).assign(load<T>(memory_, tensor));
    return padded;
  }

  Array<T> arrayOf(ValueId id) { return id == kNone ? Array<T>{} : given(id); }
  const Array<T>& given(ValueId id) {
    if (!arrays_[id] && graph_.values[id].place == Place::Device) arrays_[id] = loaded(id);
    if (!arrays_[id]) {
      arrays_[id] = Array<T>::fresh({1});
      convert(storageOf(graph_.values[id].type), &bindings_[id], kDataType<T>, arrays_[id].data, 1);
    }
    return arrays_[id];
  }
  /// With all the lengths of its value.
  Array<T> wholeOf(ValueId id) {
    const Array<T> array = arrayOf(id);
    return id == kNone || array.dims == dimsOf(id) ? array : array.broadcast(dimsOf(id));
  }

  u64 integerOf(ValueId id) const {
    if (graph_.values[id].place != Place::Device) return bindings_[id];
    if (graph_.values[id].type == Type::S32) return *memory_.read(In<u32>{bindings_[id]});
    return *memory_.read(In<u64>{bindings_[id]});
  }

  void keep(const Node& node, const Array<T>& result) {
    const ValueId id = node.output;
    const Value& value = graph_.values[id];
    if (sums_[id]) {
      const Array<T> sum = partOf(id, sums_[id]);
      sum.assign(map(Function::Add, sum, result));
    } else if (isRagged(id)) {
      const Tensor tensor = tensorOf(id);
      if (tensor.count() > 0) store(memory_, tensor, cutTo(tensor, result.broadcast(dimsOf(id))));
    } else if (value.place == Place::Device) {
      store(memory_, tensorOf(id), result);
    }
    if (graph_.lastUses[id] == 0) return;
    const bool exact = value.place == Place::Temporary || value.type == Type::S64 ||
                       value.type == Type::Boolean || std::holds_alternative<Enumerate>(node.step);
    arrays_[id] = exact ? result : rounded(result, value.type);
  }

  Array<T> compute(const Pointwise& step, const Node& node) {
    return map(step, arrayOf(node.inputs[0]), arrayOf(node.inputs[1]), arrayOf(node.inputs[2]));
  }

  Array<T> compute(const Convolve& step, const Node& node) {
    std::array operands{wholeOf(node.inputs[0]), wholeOf(node.inputs[1]), wholeOf(node.inputs[2])};
    const Value& output = graph_.values[node.output];
    Array<T>& result = operands[static_cast<size_t>(step.pass)];
    result = output.place == Place::Device ? roomFor<T>(memory_, tensorOf(node.output))
                                           : Array<T>::fresh(output.dims, output.strides);
    convolve(step.convolution, step.pass, operands[0], operands[1], operands[2]);
    return result;
  }

  Array<T> compute(const Multiply& step, const Node& node) {
    const std::vector<ValueId>& in = node.inputs;
    return multiplyBatch(wholeOf(in[0]), wholeOf(in[1]),
                         {arrayOf(in[2]), arrayOf(in[3]), arrayOf(in[4])}, step.padding,
                         dimsOf(node.output));
  }

  Array<T> compute(const Reduce& step, const Node& node) {
    const Array<T> x = wholeOf(node.inputs[0]);
    const Dims dims = dimsOf(node.output);
    Array<T> grouped{{}, {}, x.data, {}};
    Dims kept;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      const s64 group = x.dims[axis] / dims[axis];
      grouped.dims.insert(grouped.dims.end(), {dims[axis], group});
      grouped.strides.insert(grouped.strides.end(), {group * x.strides[axis], x.strides[axis]});
      kept.insert(kept.end(), {dims[axis], 1});
    }
    return reduce(step.reduction, grouped, kept).values.reshaped(dims);
  }

  Array<T> compute(const Permute& step, const Node& node) {
    const Array<T> x = wholeOf(node.inputs[0]);
    Array<T> result{dimsOf(node.output), {}, x.data, x.owner};
    for (const size_t source : step.sources)
      result.strides.push_back(source != kNone ? x.strides[source] : 1);
    return result;
  }

  Array<T> compute(const Repack& step, const Node& node) {
    const Array<T> x = wholeOf(node.inputs[0]).packed(step.from);
    return {dimsOf(node.output), packedStrides(dimsOf(node.output), step.to), x.data, x.owner};
  }

  Array<T> compute(const Enumerate& step, const Node& node) {
    Dims dims(dimsOf(node.output).size(), 1);
    dims[step.axis] = dimsOf(node.output)[step.axis];
    Array<T> result = Array<T>::fresh(dims);
    std::iota(result.data, result.data + result.count(),
              graph_.slicing && step.axis < 2 ? indexOn(step.axis) : 0);
    return result;
  }

  Array<T> compute(const Bernoulli& step, const Node& node) {
    Array<T> mask = Array<T>::fresh(dimsOf(node.output));
    const RandomSequence sequence{integerOf(node.inputs[0]), integerOf(node.inputs[1])};
    sequence.bernoulli(step.probability, T{1}, slice_ * mask.count(), mask.count(), mask.data);
    return mask;
  }

  Array<T> compute(const Unpage& step, const Node& node) {
    Array<T> rows = Array<T>::filled(dimsOf(node.output), 0);
    const T length = *given(node.inputs[0]).data;
    require(length >= 0 && length <= static_cast<T>(rows.dims[2]));
    loadPages(memory_, tensorOf(step.container), tensorOf(step.table), indexOn(0),
              headIn(node.output), static_cast<s64>(length), rows);
    return rows;
  }

  const Memory& memory_;
  const Graph& graph_;
  const Bindings& bindings_;
  const Arrays<T>& sums_;
  s64 slice_;
  Arrays<T> arrays_;
};

template <class T>
void evaluateIn(const Memory& memory, const Graph& graph, const Bindings& bindings) {
  const Slicing& slicing = graph.slicing;
  Arrays<T> sums(graph.values.size());
  for (const Node& node : graph.nodes) {
    const Value& output = graph.values[node.output];
    if (slicing && output.place == Place::Device && !slicing.splits(output))
      sums[node.output] = Array<T>::filled(output.dims, 0);
  }
  parallelFor(slicing ? slicing.batch * slicing.heads / slicing.together : 1, [&](s64 piece) {
    for (s64 at = 0; at < slicing.together; ++at)
      Evaluation<T>(memory, graph, bindings, sums, piece * slicing.together + at).run();
  });
  for (ValueId id = 0; id < sums.size(); ++id) {
    if (!sums[id]) continue;
    const bool ragged = graph.values[id].offsets != kNone;
    if (!ragged) store(memory, {graph.values[id], bindings[id]}, sums[id]);
    for (s64 sequence = 0; ragged && sequence < slicing.batch; ++sequence) {
      const Tensor tensor = sequenceOf(memory, graph, bindings, id, sequence);
      if (tensor.count() > 0) store(memory, tensor, cutTo(tensor, sums[id].part(0, sequence, 1)));
    }
  }
}

}  // namespace

void evaluate(const Memory& memory, const Graph& graph, const Bindings& bindings) {
  withReal(graph.arithmetic, [&]<class T>(T) { evaluateIn<T>(memory, graph, bindings); });
}

}  // namespace margay::libraries::cudnn::graph
