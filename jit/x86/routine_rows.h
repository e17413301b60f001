// Where a lane routine finds its lanes and their operands.
#pragma once

#include "jit/x86/assembler.h"

namespace margay::jit::x86 {

/// A routine is given its address in rax and its lanes in edx. It may change only those and the
/// vectors that are never allocated.
class RoutineRows {
 public:
  RoutineRows(Assembler& as, const LaneRoutine& routine, u32 contextRows)
      : as_(as), routine_(routine), rows_(as.rbx + contextRows) {}

 protected:
  u32 firstLane() const { return routine_.firstLane; }
  LaneMask allLanes() const {
    return static_cast<LaneMask>(lowBits(routine_.lanes) << firstLane());
  }
  Xbyak::RegExp offsets(u32 lane) const { return rows_ + LaneRoutine::kOffsets + lane * 4; }
  Xbyak::RegExp values(u32 row, u32 lane) const {
    return rows_ + LaneRoutine::kValues + row * kRowBytes + lane * routine_.valueSize();
  }
  /// Those of the lane whose number is in rdi.
  Xbyak::RegExp currentValues(u32 row) const {
    return values(row, 0) + as_.rdi * static_cast<int>(routine_.valueSize());
  }

  /// A lane's address, which lasts until rsi changes.
  Xbyak::RegExp memoryOf(u32 lane) {
    if (routine_.stride)
      return as_.rax + static_cast<size_t>(*routine_.stride * (lane - firstLane()));
    as_.movsxd(as_.rsi, as_.dword[offsets(lane)]);
    return as_.rax + as_.rsi;
  }

  /// Puts the lowest lane of edx in rdi, and its distance from the address in rsi.
  void pickLowestLane() {
    as_.tzcnt(as_.edi, as_.edx);
    if (routine_.stride) {
      as_.lea(as_.rsi, as_.ptr[as_.rdi - firstLane()]);
      as_.imul(as_.rsi, as_.rsi, static_cast<int>(*routine_.stride));
    } else {
      as_.movsxd(as_.rsi, as_.dword[offsets(0) + as_.rdi * 4]);
    }
  }

  Assembler& as_;
  const LaneRoutine& routine_;

 private:
  const Xbyak::RegExp rows_;
};

void emitAtomicRoutine(Assembler& as, const LaneRoutine& routine, u32 contextRows);

}  // namespace margay::jit::x86
