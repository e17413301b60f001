#include "libraries/cudnn/graph/indirect.h"

#include <algorithm>

namespace margay::libraries::cudnn::graph {
namespace {

s64 integerAt(const Memory& memory, const Tensor& tensor, s64 offset) {
  if (tensor.type == Type::S32) return *memory.read(In<s32>{tensor.address} + offset);
  return *memory.read(In<s64>{tensor.address} + offset);
}

}  // namespace

Tensor sequenceOf(const Memory& memory, const Graph& graph, const Bindings& bindings, ValueId id,
                  s64 sequence) {
  const Value& value = graph.values[id];
  const Tensor offsets{graph.values[value.offsets], bindings[value.offsets]};
  const s64 first = integerAt(memory, offsets, sequence * offsets.strides[0]);
  const s64 end = integerAt(memory, offsets, (sequence + 1) * offsets.strides[0]);
  require(first >= 0 && end >= first && end <= kMostElements / value.offsetUnit);
  Tensor tensor{value, bindings[id] + static_cast<u64>(first * value.offsetUnit *
                                                       sizeOf(storageOf(value.type)))};
  // The keys of a product are transposed.
  const size_t axis = value.dims[3] > 1 && value.strides[3] > value.strides[2] ? 3 : 2;
  tensor.dims[0] = 1;
  tensor.dims[axis] = std::min(
      value.dims[axis], (end - first) * value.offsetUnit / std::max<s64>(value.strides[axis], 1));
  return tensor;
}

template <class T>
void loadPages(const Memory& memory, const Tensor& container, const Tensor& table, s64 sequence,
               s64 head, s64 length, const Array<T>& rows) {
  const s64 size = container.dims[2];
  require(length >= 0 && length <= std::min(rows.dims[2], table.dims[2] * size));
  for (s64 first = 0; first < length; first += size) {
    const s64 page =
        integerAt(memory, table, sequence * table.strides[0] + first / size * table.strides[2]);
    const s64 count = std::min(size, length - first);
    require(page >= 0 && page < container.dims[0]);
    rows.part(2, first, count)
        .assign(load<T>(memory, container.part(0, page, 1).part(1, head, 1).part(2, 0, count)));
  }
}

template void loadPages(const Memory&, const Tensor&, const Tensor&, s64, s64, s64,
                        const Array<float>&);
template void loadPages(const Memory&, const Tensor&, const Tensor&, s64, s64, s64,
                        const Array<double>&);

}  // namespace margay::libraries::cudnn::graph
