// A tensor in device memory, and how a job reads and writes one as an Array.
#pragma once

#include "libraries/common/memory.h"
#include "libraries/cudnn/core/array.h"

namespace margay::libraries::cudnn {

struct Tensor : Layout {
  explicit operator bool() const { return address != 0; }
  /// As Array::part.
  Tensor part(size_t axis, s64 first, s64 length) const;

  DevicePtr address = 0;
};

/// A result is `alpha` times what was computed, plus `beta` times what was there. That is not read
/// if `beta` is zero.
struct Blend {
  double alpha = 1, beta = 0;
};

/// The tensor itself if its elements are of type T, and otherwise a converted copy.
template <class T>
Array<T> load(const Memory& memory, const Tensor& tensor);

/// `result` must broadcast to the tensor.
template <class T>
void store(const Memory& memory, const Tensor& tensor, const Array<T>& result, Blend blend = {});

/// Where to compute a result that is then to be stored. If it can be, it is the tensor itself.
template <class T>
Array<T> roomFor(const Memory& memory, const Tensor& tensor, Blend blend = {});

/// The values that the elements would have after a journey through another type.
template <class T>
Array<T> rounded(const Array<T>& array, Type type);

}  // namespace margay::libraries::cudnn
