// What loads, stores and atomics have in common, once their addresses are checked.
#pragma once

#include <functional>

#include "jit/lower/calls.h"

namespace margay::jit {

struct MemoryAccess {
  MemoryAccess(Lowering& lowering, ValueId value);

  /// Emits the checks, or takes what the group's leader found. The fast path follows.
  void place();
  /// The same, and then has `emit` make the fast path. A speculated address gets two of them.
  void atPlaces(const std::function<void()>& emit);
  void prefetch() const;

  bool isUniform() const { return places.isStrided() && places.stride == 0; }
  /// Whether a slice's bytes are whole vectors of memory, or a whole part of one.
  bool isDense() const {
    return places.isStrided() && ((places.isLocal() && places.stride != 0) ||
                                  (places.stride == size && (element >= 4 || count == 1)));
  }
  Pointer startOf(u32 slice) const {
    return places.rows[l.geometry.rowOf(slice)] + places.stride * l.geometry.columnOf(slice);
  }
  /// Where a slice's nth vector is, if it is dense.
  Pointer vectorOf(u32 slice, size_t n) const {
    return startOf(slice) +
           static_cast<s64>(n) * (places.isLocal() ? places.wordPitch() : b.vectorBytes());
  }
  s64 offsetOf(u32 index) const {
    return index * element / 4 * places.wordPitch() + index * element % 4;
  }

  /// A row of a lane routine's operands or results.
  Pointer routineRow(size_t n) const {
    return x86::inContext(l.native.contextRows + x86::LaneRoutine::kValues + n * kRowBytes);
  }
  /// Runs a routine on every active lane, this far from its place.
  void eachLane(x86::LaneRoutine routine, s64 offset = 0) const;

  Lowering& l;
  Builder& b;
  ValueId id;
  const Node& node;
  AccessGroup group;
  HandlerCall call;
  u32 count;
  u8 element;
  u32 size;
  Places places;
};

void lowerLoad(MemoryAccess& access);
void lowerStore(MemoryAccess& access);
bool hasAtomicRoutine(const Lowering& lowering, const Node& atomic);
void lowerAtomic(MemoryAccess& access);

}  // namespace margay::jit
