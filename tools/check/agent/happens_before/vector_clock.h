// A vector clock for millions of threads. Copies share their structure, so a join costs only as
// much as the two differ.
#pragma once

#include <memory>

#include "emulator/base/scalars.h"

namespace margay::tools::check {

/// Maps keys to times, which are 0 unless set. Copies are independent.
class VectorClock {
 public:
  u32 at(u64 key) const;
  /// Raises a key's time to at least this.
  void raise(u64 key, u32 time);
  void join(const VectorClock& other) {
    if (other.root_ && other.root_ != root_) root_ = merge(root_, other.root_);
  }

  bool empty() const { return !root_; }
  /// Whether the two are copies of one another, which is more than being equal.
  bool same(const VectorClock& other) const { return root_ == other.root_; }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree merge(const Tree& a, const Tree& b);
  /// For a branch `a` whose range holds all of `b`.
  static Tree mergeSides(const Tree& a, const Tree& b);
  static Tree mergeSidesOnce(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace margay::tools::check
