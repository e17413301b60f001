// When each virtual register is live, and when it is next needed.
#pragma once

#include <span>

#include "jit/x86/lir.h"

namespace margay::jit::x86 {

/// A place is an index into Function::code. Cold code counts for liveness, but not as a need.
class Lifetimes {
 public:
  struct Interval {
    u32 start = kNone;
    u32 end = 0;
  };

  struct Loop {
    u32 begin = 0;  ///< Its Mark.
    u32 end = 0;    ///< The LoopJump back.
    u32 parent = kNone;
    bool innermost = true;
  };

  explicit Lifetimes(const Function& function);

  const Interval& operator[](Reg reg) const { return intervals_[reg]; }
  bool isLive(Reg reg, u32 place) const {
    return intervals_[reg].start <= place && place <= intervals_[reg].end;
  }
  bool isCold(u32 place) const { return cold_[place]; }
  u32 placeOf(Label label) const { return labels_[label]; }
  /// The innermost loop around a place, or null.
  const Loop* loopAt(u32 place) const {
    return loopAt_[place] == kNone ? nullptr : &loops_[loopAt_[place]];
  }

  /// The places from `first` to `last` that need a register.
  std::span<const u32> needs(Reg reg, u32 first, u32 last) const;
  /// Roughly how many instructions will run before it is next needed.
  u64 distanceToNeed(Reg reg, u32 place) const;

 private:
  void findLoops(const Function& function);
  void stretchOverLoops(Interval& interval, bool accumulates) const;

  std::vector<Interval> intervals_;
  std::vector<u32> firstNeed_, needs_;  ///< The needs of all registers, end to end.
  std::vector<bool> cold_;
  std::vector<u32> labels_, loopAt_;
  std::vector<Loop> loops_;
};

}  // namespace margay::jit::x86
