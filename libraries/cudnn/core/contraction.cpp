#include "libraries/cudnn/core/contraction.h"

#include <algorithm>

#include "libraries/common/jobs.h"
#include "libraries/cudnn/core/x86/tile_kernels.h"
#include "libraries/products/scratch.h"

namespace margay::libraries::cudnn {
namespace {

enum Operand : size_t { kA, kB, kC };

/// A panel of B fits the first cache, and the sums of a block fit the second.
constexpr s64 kPanelDepth = 128, kBlockRows = 192 * kTileRows;

s64 ceilDivide(s64 count, s64 each) { return (count + each - 1) / each; }

/// Where some consecutive indexes of a set of axes lie in two of the operands.
template <size_t kMost>
struct Places {
  Places(const Axes& axes, s64 begin, s64 most, Operand one, Operand other) {
    forEachRun(axes, begin, std::min(begin + most, countOf(axes)), most, [&](const Run& run) {
      for (s64 i = 0; i < run.length; ++i) {
        first[count + i] = run.start[one] + i * run.strides[one];
        second[count + i] = run.start[other] + i * run.strides[other];
      }
      count += run.length;
    });
  }

  s64 first[kMost], second[kMost];
  s64 count = 0;
};

using RowPlaces = Places<kBlockRows>;
using DepthPlaces = Places<kPanelDepth>;
using ColumnPlaces = Places<kWidestTileBytes / sizeof(float)>;

/// Going through a few columns at a time keeps to as many lines as a set of the cache holds.
template <class T>
void packPanel(const T* b, const DepthPlaces& depth, const ColumnPlaces& columns, s64 width,
               T* panel) {
  constexpr s64 kAtOnce = 8;
  s64 column = 0;
  for (; column + kAtOnce <= columns.count; column += kAtOnce) {
    std::array<const T*, kAtOnce> from;
    std::transform(columns.first + column, columns.first + column + kAtOnce, from.begin(),
                   [&](s64 offset) { return b + offset; });
    for (s64 k = 0; k < depth.count; ++k) {
      std::array<T, kAtOnce> row;
#pragma GCC unroll 8
      for (size_t j = 0; j < kAtOnce; ++j) row[j] = from[j][depth.second[k]];
      std::ranges::copy(row, panel + k * width + column);
    }
  }
  for (; column < columns.count; ++column) {
    for (s64 k = 0; k < depth.count; ++k)
      panel[k * width + column] = b[columns.first[column] + depth.second[k]];
  }
}

template <class T>
void scatter(const T* sums, s64 width, const RowPlaces& rows, const ColumnPlaces& columns,
             bool byRows, T* c) {
  const s64 atOnce = byRows ? 1 : 64;
  for (s64 first = 0; first < rows.count; first += atOnce) {
    const s64 end = std::min(first + atOnce, rows.count);
    for (s64 column = 0; column < columns.count; ++column) {
      T* to = c + columns.second[column];
      for (s64 row = first; row < end; ++row) to[rows.second[row]] = sums[row * width + column];
    }
  }
}

/// For columns that are groups: each has its own element of A, next to the last one's.
template <class T>
void addLaneProducts(const T* row, const DepthPlaces& depth, const T* panel, s64 width, s64 lanes,
                     T* sums) {
  const auto addSome = [&]<s64 kLanes>(s64 first) {
    T some[kLanes] = {};
    for (s64 k = 0; k < depth.count; ++k) {
      const T *a = row + depth.first[k] + first, *b = panel + k * width + first;
#pragma GCC unroll 16
      for (s64 j = 0; j < kLanes; ++j) some[j] += a[j] * b[j];
    }
    for (s64 j = 0; j < kLanes; ++j) sums[first + j] += some[j];
  };
  s64 lane = 0;
  for (; lane + 16 <= lanes; lane += 16) addSome.template operator()<16>(lane);
  for (; lane < lanes; ++lane) addSome.template operator()<1>(lane);
}

/// Whether the columns are groups.
bool isLanewise(const Contraction& whole) {
  return countOf(whole.columns) > 1 && whole.columns[0].strides[kA] != 0;
}

template <class T>
void contractBlock(const Contraction& whole, const TileKernel<T>& kernel, const RowPlaces& rows,
                   const ColumnPlaces& columns, const T* a, const T* b, T* c) {
  const s64 width = kernel.width, sumCount = ceilDivide(rows.count, kTileRows) * kTileRows * width;
  const auto scratch = products::Scratch::borrow();
  T* panel = scratch->b.room<T>(kPanelDepth * width);
  T* sums = scratch->sums.room<T>(sumCount);
  if (columns.count < width) std::fill_n(panel, kPanelDepth * width, T{});
  std::fill_n(sums, sumCount, T{});
  for (s64 k = 0, end = countOf(whole.depth); k < end; k += kPanelDepth) {
    const DepthPlaces depth(whole.depth, k, kPanelDepth, kA, kB);
    packPanel(b, depth, columns, width, panel);
    if (isLanewise(whole)) {
      for (s64 row = 0; row < rows.count; ++row)
        addLaneProducts(a + rows.first[row], depth, panel, width, columns.count,
                        sums + row * width);
      continue;
    }
    for (s64 row = 0; row < rows.count; row += kTileRows) {
      typename TileKernel<T>::Rows tile;
      for (s64 i = 0; i < kTileRows; ++i)
        tile[static_cast<size_t>(i)] = a + rows.first[std::min(row + i, rows.count - 1)];
      kernel.run(tile, depth.first, depth.count, panel, sums + row * width);
    }
  }
  const bool byRows = columns.count > 1 && whole.columns.back().strides[kC] == 1;
  scatter(sums, width, rows, columns, byRows, c);
}

/// In the order of an operand's memory.
Axes ordered(Axes axes, Operand operand) {
  std::ranges::sort(axes, {}, [&](const Axis& axis) { return -std::abs(axis.strides[operand]); });
  return merged(axes);
}

}  // namespace

template <class T>
void contract(const Contraction& contraction, const T* a, const T* b, T* c) {
  Contraction whole{contraction.groups, ordered(contraction.rows, kA),
                    ordered(contraction.columns, kC), ordered(contraction.depth, kA)};
  // A depthwise convolution has one column. If its channels are last, the groups fill the vectors.
  if (countOf(whole.columns) == 1 && whole.groups.length > 1 && whole.groups.strides[kA] == 1)
    whole.columns = {std::exchange(whole.groups, {})};
  const s64 rowCount = countOf(whole.rows), columnCount = countOf(whole.columns);
  const TileKernel<T> kernel = tileKernelFor<T>(columnCount);
  const s64 panels = ceilDivide(columnCount, kernel.width), strips = whole.groups.length * panels;
  // Each block packs the panels again, so there are only as many as will keep the workers level.
  const s64 step = ceilDivide(availableThreads(), strips);
  const s64 wanted = ceilDivide(ceilDivide(rowCount, kBlockRows), step) * step;
  const s64 blockRows = ceilDivide(ceilDivide(rowCount, wanted), kTileRows) * kTileRows;
  const s64 blocks = ceilDivide(rowCount, blockRows);
  parallelFor(strips * blocks, [&](s64 index) {
    const s64 group = index / panels / blocks;
    const RowPlaces rows(whole.rows, index / panels % blocks * blockRows, blockRows, kA, kC);
    const s64 column = index % panels * kernel.width;
    const ColumnPlaces columns(whole.columns, column, kernel.width, kB, kC);
    const Offsets& strides = whole.groups.strides;
    const T* first = a + (isLanewise(whole) ? column : group * strides[kA]);
    contractBlock(whole, kernel, rows, columns, first, b + group * strides[kB],
                  c + group * strides[kC]);
  });
}

template void contract(const Contraction&, const float*, const float*, float*);
template void contract(const Contraction&, const double*, const double*, double*);

}  // namespace margay::libraries::cudnn
