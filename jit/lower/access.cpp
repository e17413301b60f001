#include "jit/lower/access.h"

#include "jit/lower/addresses.h"

namespace margay::jit {

using ir::Op;
using ir::Space;

MemoryAccess::MemoryAccess(Lowering& lowering, ValueId value)
    : l(lowering),
      b(lowering.b),
      id(value),
      node(lowering.graph[value]),
      group(lowering.groups.of(id) != nullptr ? *lowering.groups.of(id)
                                              : AccessGroup{id, accessOffset(l.graph, node)}),
      call(lowering, value),
      count(elementCount(node)),
      element(static_cast<u8>(ir::bitsOf(node.mods.type) / 8)),
      size(accessSize(node)) {}

void MemoryAccess::place() {
  if (l.groups.of(id) == nullptr) {
    places = placeAccess(l, group, call);
    call.endChecks();
    return prefetch();
  }
  SharedCheck& check = l.sharedChecks[group.leader];
  if (id == group.leader) {
    const Reg valid = b.newScalar();
    b.move(valid, b.constant(0));
    check.places = placeAccess(l, group, call);
    call.endChecks();
    if (call.hasSlowPath()) b.move(check.valid = valid, b.constant(1));
  } else if (check.valid != kNone && !l.groups.isFusedLoad(id)) {
    b.branch(Condition::Disjoint, 4, check.valid, check.valid, call.slowPath());
    call.endChecks();
  }
  places = check.places + (accessOffset(l.graph, node) - group.lowest);
  if (id == group.leader) prefetch();
}

void MemoryAccess::atPlaces(const std::function<void()>& emit) {
  const Speculation::Assumption* assumption = l.speculation.of(id);
  if (assumption == nullptr) {
    place();
    return emit();
  }
  const SpeculatedAddress address(l, node.args[0]);
  const Label miss = b.newLabel(), join = call.fork();
  address.test(miss);
  const Places speculated = placeSpeculated(l, group, call, address, miss);
  {
    const Values::Skippable cold(l.values, true);
    b.mark(miss, true);
    for (ValueId value : assumption->deferred) lowerPure(l, value);
    places = placeAccess(l, group, call);
    call.endColdChecks();
    emit();
    b.jump(join);
  }
  places = speculated;
  // Several in a block are most likely neighbours, as in a convolution.
  if (l.prefetchedBlocks.insert({l.block, node.op}).second) prefetch();
  emit();
}

/// A warp's next turn here, in this loop or in the next block, is likely as far on as this one is
/// from the last. The processor does not foresee that across the rows of a tile or a whole grid.
void MemoryAccess::prefetch() const {
  constexpr s64 kLineBytes = 64;
  // The wider the access, the fewer turns hide the latency, and the fewer run past the end.
  const u64 logTurnsAhead = size <= 4 ? 3 : size == 8 ? 2 : 1;
  if (places.space != Space::Global || !isDense()) return;
  // A row that is looked up anew each time follows no pattern, and a wild guess costs a page walk.
  const auto isAnew = [&](ValueId value) {
    return l.graph.loopOf(l.graph[value].block) == l.graph.loopOf(node.block);
  };
  if (comesFromMemory(l.graph, node.args[0], isAnew)) return;
  const Pointer last = l.reserveInFrame(8);
  const Reg now = places.rows[0].index, step = b.scalar(Code::Sub, 8, now, b.load(8, last));
  b.store(8, last, now);
  const Reg ahead = b.scalarImm(Code::ShiftLeft, 8, step, logTurnsAhead + places.rows[0].shift);
  const Reg base = b.scalar(Code::Add, 8, ahead, places.rows[0].base);
  for (u32 row = 0; row < l.geometry.rows; ++row) {
    const Pointer& start = places.rows[row];
    if (row > 0 && start.index == now) continue;
    for (s64 at = 0; at < places.stride * l.geometry.rowLanes; at += kLineBytes)
      b.emit({.code = Code::Prefetch,
              .src = {base, start.index, kNone, kNone},
              .imm = start.offset + at,
              .shift = start.shift});
  }
}

void MemoryAccess::eachLane(x86::LaneRoutine routine, s64 offset) const {
  const Geometry& geometry = l.geometry;
  const u32 passes = places.isStrided() ? geometry.rows : 1;
  if (places.isStrided()) {
    routine.stride = places.stride;
  } else {
    storeRow(l, x86::inContext(l.native.contextRows + x86::LaneRoutine::kOffsets), places.offsets);
  }
  routine.unshared = places.isUnshared();
  routine.shared = places.space == Space::Shared;
  routine.lanes = geometry.lanes() / passes;
  for (u32 row = 0; row < passes; ++row, routine.firstLane += routine.lanes) {
    b.callRoutine(routine, places.rows[row] + offset,
                  passes == 1 ? x86::kActive
                              : b.scalarImm(Code::And, 4, x86::kActive, geometry.lanesOfRow(row)));
  }
}

bool lowerAccess(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  const Space space = likelySpace(l.graph, node);
  if (node.op == Op::Atomic && !hasAtomicRoutine(l, node)) return false;
  // Threads may rely on a volatile vector not tearing, which the handler sees to.
  if (node.isStrongLoadOrStore() && elementCount(node) > 1 && space != Space::Shared &&
      space != Space::Local) {
    return false;
  }
  if (l.groups.isFusedLoad(id)) return true;
  MemoryAccess access(l, id);
  std::deque<MemoryAccess> fusedLoads;
  for (ValueId other : l.groups.fusedLoadsOf(id))
    access.call.bring(fusedLoads.emplace_back(l, other).call);
  node.op == Op::Load    ? lowerLoad(access)
  : node.op == Op::Store ? lowerStore(access)
                         : lowerAtomic(access);
  std::ranges::for_each(fusedLoads, lowerLoad);
  access.call.finish();
  for (MemoryAccess& other : fusedLoads) other.call.finish();
  return true;
}

}  // namespace margay::jit
