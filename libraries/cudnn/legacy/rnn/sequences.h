// A batch of sequences, and its packed form, in which an RNN computes.
//
// The packed form has a row for each element. The rows of each step are together, in the order of
// the sequences from the longest to the shortest, so those that go on are always the first.
#pragma once

#include "libraries/cudnn/legacy/arguments.h"

namespace margay::libraries::cudnn::legacy {

/// Numbered as cudnnRNNDataLayout_t.
enum class Arrangement : int { ByStep, Packed, BySequence };

class Packing {
 public:
  Packing() = default;
  explicit Packing(Dims lengths);

  const Dims& lengths() const { return lengths_; }
  s64 batch() const { return std::ssize(lengths_); }
  s64 steps() const { return std::ssize(starts_) - 1; }
  s64 rows() const { return starts_.back(); }
  s64 firstRowOf(s64 step) const { return starts_[static_cast<size_t>(step)]; }
  s64 rowsOf(s64 step) const { return firstRowOf(step + 1) - firstRowOf(step); }
  /// The number in the batch of the sequence that has a place in the order.
  s64 sequenceAt(s64 rank) const { return static_cast<s64>(order_[static_cast<size_t>(rank)]); }
  s64 lengthAt(s64 rank) const { return lengths_[order_[static_cast<size_t>(rank)]]; }

 private:
  Dims lengths_, starts_{0};
  std::vector<size_t> order_;
};

struct Sequences {
  template <class T>
  Array<T> pack(const Memory& memory, Data data) const;
  /// Writes the filler, or else zeros, after the end of each sequence.
  template <class T>
  void unpack(const Memory& memory, Data data, const Array<T>& rows) const;

  Type type{};
  Arrangement arrangement{};
  s64 steps = 0, width = 0;
  Packing packing;
  double filler = 0;
};

}  // namespace margay::libraries::cudnn::legacy
