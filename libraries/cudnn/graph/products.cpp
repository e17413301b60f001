#include "libraries/cudnn/graph/products.h"

#include "libraries/common/jobs.h"
#include "libraries/cudnn/core/matrix.h"

namespace margay::libraries::cudnn::graph {
namespace {

/// Where an array has the matrix for number `index` of the result's.
template <class T>
T* startOf(const Array<T>& array, const Dims& dims, s64 index) {
  T* start = array.data;
  for (size_t axis = dims.size() - 2; axis-- > 0; index /= dims[axis])
    start += index % dims[axis] / (dims[axis] / array.dims[axis]) * array.strides[axis];
  return start;
}

template <class T>
Matrix<T> matrixAt(const Array<T>& array, const Dims& dims, s64 index) {
  const size_t last = dims.size() - 1;
  return {startOf(array, dims, index), array.dims[last - 1], array.dims[last],
          array.strides[last - 1], array.strides[last]};
}

template <class T>
Array<T> fitForBlas(const Array<T>& array) {
  const Matrix<T> first = matrixAt(array, array.dims, 0);
  const bool fits = (first.across == 1 && first.down >= first.columns) ||
                    (first.down == 1 && first.across >= first.rows);
  return fits ? array : array.packed();
}

}  // namespace

template <class T>
Array<T> multiplyBatch(const Array<T>& a, const Array<T>& b, const std::array<Array<T>, 3>& sizes,
                       double padding, const Dims& dims) {
  const Array<T> left = fitForBlas(a), right = fitForBlas(b);
  Array<T> c = sizes[0] || sizes[1] ? Array<T>::filled(dims, static_cast<T>(padding))
                                    : Array<T>::fresh(dims);
  parallelFor(productOf(std::span(dims).first(dims.size() - 2)), [&](s64 index) {
    const auto sizeOf = [&](const Array<T>& given, s64 most) {
      if (!given) return most;
      const T size = *startOf(given.broadcast(dims), dims, index);
      require(size >= 0 && size <= static_cast<T>(most));
      return std::min(static_cast<s64>(size), most);
    };
    Matrix<T> x = matrixAt(left, dims, index), y = matrixAt(right, dims, index),
              z = matrixAt(c, dims, index);
    x.rows = z.rows = sizeOf(sizes[0], z.rows);
    y.columns = z.columns = sizeOf(sizes[1], z.columns);
    x.columns = y.rows = sizeOf(sizes[2], y.rows);
    multiply(z, x, y);
  });
  return c;
}

template Array<float> multiplyBatch(const Array<float>&, const Array<float>&,
                                    const std::array<Array<float>, 3>&, double, const Dims&);
template Array<double> multiplyBatch(const Array<double>&, const Array<double>&,
                                     const std::array<Array<double>, 3>&, double, const Dims&);

}  // namespace margay::libraries::cudnn::graph
