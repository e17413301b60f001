#include "libraries/cudnn/graph/builder.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn::graph {
namespace {

Place placeOf(const Record& tensor) {
  if (tensor.has(Attribute::TensorConstant)) return Place::Constant;
  if (tensor.word(Attribute::TensorIsByValue, 0) != 0) return Place::Host;
  return tensor.word(Attribute::TensorIsVirtual, 0) != 0 ? Place::Virtual : Place::Device;
}

bool isIndex(Type type) { return type == Type::S32 || type == Type::S64; }

}  // namespace

ValueId Builder::push(Value value) {
  graph_.values.push_back(std::move(value));
  return graph_.values.size() - 1;
}

ValueId Builder::tensor(const Record& operation, Attribute attribute) {
  const Record& record = operation.child(attribute, Kind::Tensor);
  Value value{layoutOf(record), placeOf(record), record.word(Attribute::TensorId),
              static_cast<u64>(record.word(Attribute::TensorConstant, 0))};
  if (value.place >= Place::Host && value.count() != 1)
    refuse("a tensor by value that is not a scalar");
  const auto known = ids_.find(value.id);
  if (known == ids_.end()) {
    if (value.place == Place::Device && record.has(Attribute::TensorOffsets)) {
      value.offsets = table(record, Attribute::TensorOffsets);
      value.offsetUnit = record.word(Attribute::TensorOffsetUnit, 1);
      const Value& offsets = graph_.values[value.offsets];
      demand(
          value.dims.size() == 4 && value.offsetUnit > 0 && isIndex(offsets.type) &&
              offsets.dims[0] > value.dims[0],
          "a ragged tensor needs four dimensions, and an offset for each sequence and for the end");
    }
    return ids_[value.id] = push(value);
  }
  const Value& first = graph_.values[known->second];
  demand(first.dims == value.dims && first.strides == value.strides && first.type == value.type &&
             first.place == value.place,
         "two different tensors have one unique id");
  return known->second;
}

ValueId Builder::withId(s64 id) const {
  demand(ids_.contains(id), "no tensor has the unique id");
  return ids_.at(id);
}

ValueId Builder::table(const Record& owner, Attribute attribute) {
  const Record& record = owner.child(attribute, Kind::Tensor);
  demand(placeOf(record) == Place::Device,
         "offsets, pages and their tables must be in device memory");
  if (record.has(Attribute::TensorOffsets)) refuse("ragged offsets, pages or tables of pages");
  return push({layoutOf(record), Place::Table, record.word(Attribute::TensorId)});
}

ValueId Builder::lengths(const Record& operation, Attribute given, Attribute starts) {
  if (!operation.has(starts)) return optional(operation, given);
  Value first = graph_.values[table(operation, starts)];
  const s64 batch = first.dims[0] - 1, stride = first.strides[0];
  demand(batch > 0 && first.count() == batch + 1,
         "cumulative lengths need one more than the batch");
  first.dims = {batch, 1, 1, 1};
  first.strides = {stride, 1, 1, 1};
  first.place = Place::Device;
  Value next = first;
  next.skipped = stride;
  const ValueId ends = push(next);
  return map(Function::Subtract, ends, push(first));
}

ValueId Builder::former(ValueId result) {
  demand(graph_.values[result].place == Place::Device, "beta must be zero for a virtual result");
  return push(graph_.values[result]);
}

ValueId Builder::constant(double number) {
  return push({packedLayout(Type::F64, {1}), Place::Constant, 0, std::bit_cast<u64>(number)});
}

ValueId Builder::integer(s64 number) {
  return push({packedLayout(Type::S64, {1}), Place::Constant, 0, static_cast<u64>(number)});
}

ValueId Builder::add(Step step, std::vector<ValueId> inputs, const Dims& dims) {
  const Layout layout = packedLayout(Type::F32, dims);
  layout.check();
  const ValueId output = push({layout});
  graph_.nodes.push_back({std::move(step), std::move(inputs), output});
  return output;
}

ValueId Builder::map(const Pointwise& pointwise, ValueId x, ValueId y, ValueId z) {
  Dims dims;
  for (const ValueId operand : {x, y, z}) {
    if (operand != kNone) dims = broadcastOf(dims, dimsOf(operand));
  }
  for (const ValueId operand : {x, y, z}) {
    demand(operand == kNone || broadcastsTo(dimsOf(operand), dims),
           "the lengths of a pointwise operation's inputs must be equal, or 1");
  }
  return add(pointwise, {x, y, z}, dims);
}

ValueId Builder::multiply(ValueId a, ValueId b, const std::array<ValueId, 3>& sizes,
                          double padding) {
  const Dims left = dimsOf(a), right = dimsOf(b);
  const size_t rank = left.size();
  demand(rank >= 2 && right.size() == rank && left[rank - 1] == right[rank - 2],
         "the columns of A must be the rows of B");
  Dims dims = broadcastOf(left, right);
  for (size_t axis = 0; axis < rank - 2; ++axis) {
    demand(dims[axis] % left[axis] == 0 && dims[axis] % right[axis] == 0,
           "the batches of a product's factors must divide the result's");
  }
  dims[rank - 2] = dims[rank - 1] = 1;
  for (const ValueId size : sizes)
    demand(size == kNone || broadcastsTo(dimsOf(size), dims), "a product has one size to override");
  dims[rank - 2] = left[rank - 2];
  dims[rank - 1] = right[rank - 1];
  return add(Multiply{padding}, {a, b, sizes[0], sizes[1], sizes[2]}, dims);
}

ValueId Builder::reduce(Reduction reduction, ValueId x, const Dims& dims) {
  demand(std::ranges::equal(dimsOf(x), dims, [](s64 whole, s64 part) { return whole % part == 0; }),
         "each length of a reduction's output must divide the input's");
  return add(Reduce{reduction}, {x}, dims);
}

ValueId Builder::transpose(ValueId x) {
  Dims dims = dimsOf(x);
  std::vector<size_t> sources(dims.size());
  std::iota(sources.begin(), sources.end(), 0);
  std::iter_swap(dims.end() - 1, dims.end() - 2);
  std::iter_swap(sources.end() - 1, sources.end() - 2);
  return add(Permute{sources}, {x}, dims);
}

ValueId Builder::enumerate(const Dims& dims, size_t axis) {
  demand(axis < dims.size(), "the tensor has no such axis");
  return add(Enumerate{axis}, {}, dims);
}

ValueId Builder::bernoulli(double probability, ValueId seed, ValueId offset, const Dims& dims) {
  demand(probability >= 0 && probability <= 1, "the probability must be from 0 to 1");
  for (const ValueId id : {seed, offset}) {
    const Value& value = graph_.values[id];
    demand(value.count() == 1 && value.place != Place::Virtual && isIndex(value.type),
           "a seed and an offset must each be one integer");
  }
  return add(Bernoulli{static_cast<float>(probability)}, {seed, offset}, dims);
}

ValueId Builder::unpage(ValueId container, ValueId table, ValueId lengths, s64 rows) {
  const Dims pages = dimsOf(container), entries = dimsOf(table);
  demand(pages.size() == 4 && entries.size() == 4 && isIndex(graph_.values[table].type) &&
             lengths != kNone && dimsOf(lengths) == Dims{entries[0], 1, 1, 1},
         "a cache needs its pages, a table of integers and the lengths of its sequences");
  storageOf(graph_.values[container].type);
  return add(Unpage{container, table}, {lengths}, {entries[0], pages[1], rows, pages[3]});
}

void Builder::define(ValueId tensor, ValueId result) {
  if (tensor == kNone) return;
  const Value value = graph_.values[tensor];
  demand(value.place <= Place::Device, "a result cannot be passed by value");
  const bool isLast = !graph_.nodes.empty() && graph_.nodes.back().output == result &&
                      graph_.values[result].place == Place::Temporary;
  const bool repeats = !isLast || std::holds_alternative<Pointwise>(graph_.nodes.back().step);
  demand(repeats ? broadcastsTo(dimsOf(result), value.dims) : dimsOf(result) == value.dims,
         "an output must have the lengths that its operation gives");
  if (!isLast) map(Function::Identity, result);
  graph_.nodes.back().output = tensor;
}

}  // namespace margay::libraries::cudnn::graph
