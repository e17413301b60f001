#include "libraries/cudnn/legacy/rnn/sequences.h"

#include <algorithm>

namespace margay::libraries::cudnn::legacy {
namespace {

Tensor packedTensor(const Sequences& all, Data data) {
  return {packedLayout(all.type, {all.packing.rows(), all.width}), data.address};
}

/// One sequence with its padding, as a row for each step.
Tensor paddedTensor(const Sequences& all, Data data, s64 rank) {
  const s64 batch = all.packing.batch();
  const Dims strides = all.arrangement == Arrangement::ByStep
                           ? Dims{all.width, batch * all.width, 1}
                           : Dims{all.steps * all.width, all.width, 1};
  const Tensor whole{{all.type, {batch, all.steps, all.width}, strides}, data.address};
  return whole.part(0, all.packing.sequenceAt(rank), 1);
}

}  // namespace

Packing::Packing(Dims lengths) : lengths_(std::move(lengths)), order_(outermostFirst(lengths_)) {
  for (s64 step = 0, active = batch(); step < lengthAt(0); ++step) {
    while (lengthAt(active - 1) <= step) --active;
    starts_.push_back(starts_.back() + active);
  }
}

template <class T>
Array<T> Sequences::pack(const Memory& memory, Data data) const {
  if (arrangement == Arrangement::Packed) return load<T>(memory, packedTensor(*this, data));
  Array<T> rows = Array<T>::fresh({packing.rows(), width});
  for (s64 rank = 0; rank < packing.batch() && packing.lengthAt(rank) > 0; ++rank) {
    const Array<T> one =
        load<T>(memory, paddedTensor(*this, data, rank).part(1, 0, packing.lengthAt(rank)));
    for (s64 step = 0; step < packing.lengthAt(rank); ++step)
      std::copy_n(one.data + step * one.strides[1], width,
                  rows.data + (packing.firstRowOf(step) + rank) * width);
  }
  return rows;
}

template <class T>
void Sequences::unpack(const Memory& memory, Data data, const Array<T>& rows) const {
  if (arrangement == Arrangement::Packed) return store(memory, packedTensor(*this, data), rows);
  for (s64 rank = 0; rank < packing.batch(); ++rank) {
    const Array<T> one = Array<T>::filled({1, steps, width}, static_cast<T>(filler));
    for (s64 step = 0; step < packing.lengthAt(rank); ++step)
      std::copy_n(rows.data + (packing.firstRowOf(step) + rank) * width, width,
                  one.data + step * width);
    store(memory, paddedTensor(*this, data, rank), one);
  }
}

template Array<float> Sequences::pack(const Memory&, Data) const;
template Array<double> Sequences::pack(const Memory&, Data) const;
template void Sequences::unpack(const Memory&, Data, const Array<float>&) const;
template void Sequences::unpack(const Memory&, Data, const Array<double>&) const;

}  // namespace margay::libraries::cudnn::legacy
