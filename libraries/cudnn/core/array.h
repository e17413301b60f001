// A tensor on the host, in the type in which it is computed, which is float or double.
#pragma once

#include <memory>

#include "libraries/cudnn/core/layout.h"

namespace margay::libraries::cudnn {

/// A copy shares the elements. They are the array's own, or else a part of device memory.
template <class T>
struct Array {
  /// Its elements have no values yet. `model` is as for packedStrides.
  static Array fresh(const Dims& dims, const Dims& model);
  static Array fresh(const Dims& dims) { return fresh(dims, Dims(dims.size())); }
  static Array filled(const Dims& dims, T value);
  static Array scalar(double value) { return filled({1}, static_cast<T>(value)); }

  explicit operator bool() const { return data != nullptr; }
  s64 count() const { return productOf(dims); }

  /// The same elements, repeated along the axes where `whole` is longer.
  Array broadcast(const Dims& whole) const;
  /// The elements whose index on an axis is from `first` to before `first + length`.
  Array part(size_t axis, s64 first, s64 length) const;
  /// Itself if it is packed in the order of `model`, and otherwise a copy that is.
  Array packed(const Dims& model) const;
  Array packed() const { return packed(Dims(dims.size())); }
  /// The elements in the same order, with other lengths.
  Array reshaped(const Dims& lengths) const;

  /// Copies an array that broadcasts to this one.
  void assign(const Array& source) const;

  Dims dims, strides;
  T* data = nullptr;
  std::shared_ptr<void> owner;
};

extern template struct Array<float>;
extern template struct Array<double>;

}  // namespace margay::libraries::cudnn
