// The order in which an analysis revisits things until they settle.
#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::ir {

/// Sweeps over the places from 0 up, again and again. After the first sweep it visits only those
/// that have been marked since their last visit, so a sweep costs no more than what it changes.
class Sweeps {
 public:
  explicit Sweeps(size_t places) : marked_(places, true) {}

  void mark(u32 place) {
    if (marked_[place]) return;
    marked_[place] = true;
    const u64 sweep = (now_ >> 32) + (place > static_cast<u32>(now_) ? 0 : 1);
    due_.push(sweep << 32 | place);
  }

  std::optional<u32> next() {
    if (visits_ < marked_.size()) {
      now_ = visits_;
    } else if (due_.empty()) {
      return std::nullopt;
    } else {
      now_ = due_.top();
      due_.pop();
    }
    ++visits_;
    marked_[static_cast<u32>(now_)] = false;
    return static_cast<u32>(now_);
  }

  u64 visits() const { return visits_; }

 private:
  std::vector<bool> marked_;
  u64 now_ = 0;  ///< The sweep in the high word, and the place in the low one.
  u64 visits_ = 0;
  std::priority_queue<u64, std::vector<u64>, std::greater<>> due_;
};

}  // namespace margay::ir
