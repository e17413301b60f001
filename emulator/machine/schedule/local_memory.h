// The local memory of the threads that one runner holds.
#pragma once

#include <memory>

#include "emulator/machine/pages.h"

namespace margay::machine {

/// A little is the runner's own. More is borrowed for a launch from a pool that all kernels share,
/// so that the next launch of any of them finds its pages already committed. The pool returns to
/// the host what exceeds its budget.
class LocalMemory {
 public:
  /// Its contents are arbitrary. It lasts until the next call of either. Throws std::bad_alloc.
  std::byte* take(size_t bytes);
  void giveBack() {
    if (borrowed_) returnToPool();
  }

  size_t ownBytes() const { return own_.size(); }

 private:
  void returnToPool();

  Pages own_;
  std::unique_ptr<Pages> borrowed_;
};

}  // namespace margay::machine
