#include "libraries/cudnn/core/array.h"

#include <algorithm>

#include "libraries/cudnn/core/blocks.h"
#include "libraries/cudnn/core/runs.h"

namespace margay::libraries::cudnn {

template <class T>
Array<T> Array<T>::fresh(const Dims& dims, const Dims& model) {
  const auto owner = allocateBlock(static_cast<size_t>(productOf(dims)) * sizeof(T));
  return {dims, packedStrides(dims, model), static_cast<T*>(owner.get()), owner};
}

template <class T>
Array<T> Array<T>::filled(const Dims& dims, T value) {
  Array result = fresh(dims);
  std::fill_n(result.data, result.count(), value);
  return result;
}

template <class T>
Array<T> Array<T>::broadcast(const Dims& whole) const {
  Array result{whole, Dims(whole.size()), data, owner};
  for (size_t back = 1; back <= std::min(dims.size(), whole.size()); ++back) {
    if (dims[dims.size() - back] != 1)
      result.strides[whole.size() - back] = strides[dims.size() - back];
  }
  return result;
}

template <class T>
Array<T> Array<T>::part(size_t axis, s64 first, s64 length) const {
  Array result = *this;
  result.data += first * strides[axis];
  result.dims[axis] = length;
  return result;
}

template <class T>
Array<T> Array<T>::packed(const Dims& model) const {
  Array same{dims, packedStrides(dims, model), data, owner};
  if (same.broadcast(dims).strides == broadcast(dims).strides) return same;
  Array result = fresh(dims, model);
  result.assign(*this);
  return result;
}

template <class T>
Array<T> Array<T>::reshaped(const Dims& lengths) const {
  const Array source = packed();
  return {lengths, packedStrides(lengths), source.data, source.owner};
}

template <class T>
void Array<T>::assign(const Array& source) const {
  const Dims sourceStrides = source.broadcast(dims).strides;
  spreadRuns(dims, {&strides, &sourceStrides}, [&](const Run& run) {
    T* to = data + run.start[0];
    const T* from = source.data + run.start[1];
    if (run.strides[0] == 1 && run.strides[1] == 1) {
      std::copy_n(from, run.length, to);
    } else if (run.strides[0] == 1 && run.strides[1] == 0) {
      std::fill_n(to, run.length, *from);
    } else {
      for (s64 i = 0; i < run.length; ++i) to[i * run.strides[0]] = from[i * run.strides[1]];
    }
  });
}

template struct Array<float>;
template struct Array<double>;

}  // namespace margay::libraries::cudnn
