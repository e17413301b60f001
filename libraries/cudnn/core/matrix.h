// Products of matrices that lie in arrays, which BLAS computes.
#pragma once

#include <algorithm>

#include "libraries/products/dense.h"

namespace margay::libraries::cudnn {

/// One of its strides is 1.
template <class T>
struct Matrix {
  T* row(s64 index) const { return data + index * down; }
  Matrix transposed() const { return {data, columns, rows, across, down}; }
  Matrix someRows(s64 first, s64 count) const { return {row(first), count, columns, down, across}; }
  Matrix someColumns(s64 first, s64 count) const {
    return {data + first * across, rows, count, down, across};
  }
  /// BLAS goes by columns, so to it this is the transpose.
  products::Dense<T> forBlas() const {
    if (across == 1 && down >= columns) return {data, down, false};
    return {data, std::max(across, rows), true};
  }

  T* data = nullptr;
  s64 rows = 0, columns = 0, down = columns, across = 1;
};

/// C = A B + beta C, where the rows of C are consecutive. C is not read if beta is zero.
template <class T>
void multiply(const Matrix<T>& c, const Matrix<T>& a, const Matrix<T>& b, int beta = 0) {
  if (c.rows == 0 || c.columns == 0) return;
  if (a.columns > 0) {
    return products::multiplyDense(c.columns, c.rows, a.columns, T{1}, b.forBlas(), a.forBlas(),
                                   static_cast<T>(beta), c.data, c.down);
  }
  for (s64 row = 0; beta == 0 && row < c.rows; ++row) std::fill_n(c.row(row), c.columns, T{});
}

}  // namespace margay::libraries::cudnn
