// A graph of operations in the form that runs: a list of a few kinds of simple node.
#pragma once

#include <variant>

#include "libraries/cudnn/core/convolution.h"
#include "libraries/cudnn/core/pointwise.h"
#include "libraries/cudnn/core/reduction.h"

namespace margay::libraries::cudnn::graph {

/// An index in Graph::values.
using ValueId = size_t;
inline constexpr ValueId kNone = ~ValueId{};

enum class Place : u8 {
  Temporary,  ///< Margay's own, which has the precision of the arithmetic.
  Virtual,    ///< The program's, which is rounded to its type but never stored.
  Device,
  Table,  ///< In device memory, where only the elements that data point to are read.
  Host,   ///< A scalar that is read when the plan is executed.
  Constant,
};

struct Value : Layout {
  Place place = Place::Temporary;
  s64 id = 0;    ///< The program's name for it.
  u64 bits = 0;  ///< Those of a constant.
  /// It starts so many elements after the program's pointer.
  s64 skipped = 0;
  /// Where each sequence of a ragged tensor starts, and the elements in a unit of those offsets.
  ValueId offsets = kNone;
  s64 offsetUnit = 1;
};

/// Its inputs are x, w and y, with kNone for the result.
struct Convolve {
  Convolution convolution;
  Pass pass{};
};

/// Its inputs are A and B, and then the rows, columns and depth of each product, or kNone for all.
/// Several products in a row may share a matrix, as heads of attention do.
struct Multiply {
  double padding = 0;  ///< What lies outside those rows and columns.
};

/// Each length of the result divides the input's, and that many neighbours become one.
struct Reduce {
  Reduction reduction{};
};

/// Each axis of the result is the given one of the input's, or has the length 1 if that is kNone.
struct Permute {
  std::vector<size_t> sources;
};

/// Packs the input in the order of `from`, and sees that as the result, packed in the order of
/// `to`.
struct Repack {
  Dims from, to;
};

/// Each element is its own index on an axis.
struct Enumerate {
  size_t axis = 0;
};

/// Ones and zeros. Its inputs are the seed and the offset, which are integers that no node
/// computes.
struct Bernoulli {
  float probability = 0;
};

/// Each sequence's rows, from the pages of a container that its row of a table names. Its input is
/// the sequences' lengths, and zeros follow those.
struct Unpage {
  ValueId container = kNone, table = kNone;
};

using Step = std::variant<Pointwise, Convolve, Multiply, Reduce, Permute, Repack, Enumerate,
                          Bernoulli, Unpage>;

struct Node {
  Step step;
  std::vector<ValueId> inputs;
  ValueId output = kNone;
};

/// Attention's scores are too large to hold for all heads at once. If its values have the axes of
/// the batch and the heads first, a graph runs for each *slice*, which is one index on both.
struct Slicing {
  explicit operator bool() const { return batch != 0; }
  bool cuts(const Value& value) const {
    return batch != 0 && value.dims.size() == 4 && value.place != Place::Table;
  }
  /// Whether each slice has a part of the value to itself.
  bool splits(const Value& value) const {
    return cuts(value) && value.dims[0] == batch && value.dims[1] == heads;
  }
  Dims dimsOf(const Value& value) const {
    return cuts(value) ? Dims{1, 1, value.dims[2], value.dims[3]} : value.dims;
  }

  s64 batch = 0, heads = 0;
  /// So many slices in a row may add to the same sums, and are for one worker.
  s64 together = 1;
};

struct Graph {
  std::vector<Value> values;
  /// Each comes after those that it reads.
  std::vector<Node> nodes;
  /// For each value, one more than the index of the last node that reads it, or 0.
  std::vector<size_t> lastUses;
  Slicing slicing;
  Type arithmetic = Type::F32;
  double cost = 0;
};

/// For each value: its address if it is on the device, and its bits if it is a scalar by value.
using Bindings = std::vector<u64>;

}  // namespace margay::libraries::cudnn::graph
