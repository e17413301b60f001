// The engines run a warp to its next barrier before they start the next. A GPU's warps leave a
// barrier together, and real programs depend on that without knowing: every warp loads one address,
// and one of them overwrites it a little later. So a warp yields after such a load.
//
// A yield point changes only the order of warps, and any order is a right one. So the analysis may
// guess: it takes a register to hold what the last block in the order wrote to it.
#include <algorithm>
#include <bit>
#include <ranges>

#include "emulator/ir/passes.h"
#include "emulator/ir/preemption.h"

namespace margay::ir {
namespace {

/// A set of the objects that an address may point into. Only parameters are told apart.
using Objects = u64;

constexpr Objects kSharedMemory = 1, kLoadedPointer = 2, kVariable = 4;
/// Warps drift apart, so a GPU wins only the races soon after a barrier.
constexpr u8 kMostYieldsBetweenBarriers = 4;

Objects parameterAt(u64 offset) { return Objects{8} << offset / sizeof(u64) % 61; }

/// A large immediate may be a variable's address, or the low word of one.
Objects variableAt(u64 bits) {
  constexpr s64 kLargestOffset = 1 << 16;
  const s64 value = bits >> 32 == 0 ? s64{static_cast<s32>(bits)} : static_cast<s64>(bits);
  return value > kLargestOffset || value < -kLargestOffset ? kVariable : 0;
}

struct Value {
  static constexpr u32 kAllBits = 64;

  bool differsByWarp() const { return sameBits < kAllBits; }

  u32 sameBits = kAllBits;  ///< How many low bits are the same in one lane of every warp.
  Objects objects = 0;
};

u32 sameBitsOf(Special which) {
  if (which == Special::TidX) return std::countr_zero(kWarpSize);
  return which <= Special::TidZ || which == Special::WarpId ? 0 : Value::kAllBits;
}

/// This is how a thread's number becomes its lane's.
u32 sameBitsAfter(Op op, u32 same, u64 constant) {
  const auto raised = [&](u64 by) {
    return static_cast<u32>(std::min<u64>(same + by, Value::kAllBits - 1));
  };
  switch (op) {
    case Op::Shl: return raised(constant);
    case Op::Mul: return raised(static_cast<u64>(std::countr_zero(constant)));
    case Op::And: return constant >> same == 0 ? Value::kAllBits : same;
    case Op::Rem:
      return std::has_single_bit(constant) && constant >> same <= 1 ? Value::kAllBits : 0;
    default: return 0;
  }
}

/// What an instruction does that bears on a race.
struct Event {
  size_t index;
  bool isBarrier = false;
  Objects loads = 0;  ///< At an address that is the same in every warp.
  Objects stores = 0;
};

class EventFinder {
 public:
  explicit EventFinder(const Kernel& kernel) : values_(kernel.registers.size()) {}

  /// For each block in turn.
  std::vector<Event> eventsOf(const Block& block) {
    std::vector<Event> events;
    for (size_t index = 0; index < block.insts.size(); ++index) {
      const Inst& inst = block.insts[index];
      if (inst.op == Op::Barrier || inst.op == Op::ClusterWait) {
        events.push_back({index, true});
      } else if (inst.op == Op::Store || inst.op == Op::Atomic || inst.op == Op::Copy) {
        events.push_back({.index = index, .stores = target(inst)});
      } else if (inst.op == Op::Load && target(inst) != 0 && !of(inst.srcs[0]).differsByWarp()) {
        events.push_back({.index = index, .loads = target(inst)});
      }
      const Value result = resultOf(inst);
      for (const Operand& dst : inst.dsts) values_[dst.id()] = result;
    }
    return events;
  }

 private:
  Value of(const Operand& operand) const {
    return operand.isReg ? values_[operand.id()] : Value{.objects = variableAt(operand.bits)};
  }

  Objects target(const Inst& access) const {
    if (access.mods.space == Space::Shared) return kSharedMemory;
    return access.mods.space > Space::Shared ? 0 : of(access.srcs[0]).objects;
  }

  Value resultOf(const Inst& inst) const {
    Value all;
    for (const Operand& src : inst.srcs) {
      all.sameBits = std::min(all.sameBits, of(src).sameBits);
      all.objects |= of(src).objects;
    }
    const u32 allOrNone = all.differsByWarp() ? 0 : Value::kAllBits;
    switch (inst.op) {
      case Op::Special: return {sameBitsOf(inst.mods.as<Special>())};
      case Op::Load:
        if (inst.mods.space == Space::Const && !inst.srcs[0].isReg)
          return {.objects = parameterAt(inst.srcs[0].bits + inst.srcs[1].bits)};
        return {inst.mods.space == Space::Local ? 0 : allOrNone, kLoadedPointer};
      case Op::Atomic: return {0};
      case Op::Mov:
      case Op::Extend:
      case Op::Add:
      case Op::Sub:
      case Op::Pack: return all;
      case Op::Select: return {allOrNone, of(inst.srcs[1]).objects | of(inst.srcs[2]).objects};
      default: break;
    }
    const bool byConstant = all.differsByWarp() && inst.srcs.size() == 2 && !inst.srcs[1].isReg;
    return {byConstant ? sameBitsAfter(inst.op, all.sameBits, inst.srcs[1].bits) : allOrNone};
  }

  std::vector<Value> values_;
};

class LoadYields {
 public:
  explicit LoadYields(Kernel& kernel)
      : kernel_(kernel), storesAhead_(kernel.blocks.size()), entries_(kernel.blocks.size()) {
    EventFinder finder(kernel);
    for (const Block& block : kernel.blocks) {
      const std::vector<Event>& events = events_.emplace_back(finder.eventsOf(block));
      barriersBefore_.push_back(barriersBefore_.back() + static_cast<size_t>(std::ranges::count(
                                                             events, true, &Event::isBarrier)));
    }
  }

  void run() {
    // The second sweep carries stores round back edges.
    for (u32 sweep = 0; sweep < 2; ++sweep) {
      for (auto id = static_cast<BlockId>(events_.size()); id-- > 0;) findStoresAhead(id);
    }
    for (BlockId id = 0; id < events_.size(); ++id) place(id);
  }

 private:
  struct State {
    Objects loaded = 0;  ///< Since the last barrier or yield point.
    u8 yields = 0;
  };

  Objects storesAfter(BlockId id) const {
    Objects stores = 0;
    for (const BlockId next : kernel_.blocks[id].end.successors()) stores |= storesAhead_[next];
    return stores;
  }

  void findStoresAhead(BlockId id) {
    Objects stores = storesAfter(id);
    for (const Event& event : events_[id] | std::views::reverse)
      stores = event.isBarrier ? 0 : stores | event.stores;
    storesAhead_[id] = stores;
  }

  /// Warps are not in step there on a GPU either, so a yield waits for the loop's end.
  bool inLoopWithoutBarrier(BlockId id) const {
    if (kernel_.loopOf[id] == kNone) return false;
    const Loop& loop = kernel_.loops[kernel_.loopOf[id]];
    return barriersBefore_[loop.latch] == barriersBefore_[loop.header];
  }

  void place(BlockId id) {
    State state = entries_[id];
    std::vector<size_t> places;
    size_t afterLoads = 0;
    const bool mayYield = !inLoopWithoutBarrier(id);
    const auto precede = [&](Objects stores) {
      if (!mayYield || (state.loaded & stores) == 0) return;
      if (state.yields < kMostYieldsBetweenBarriers) places.push_back(afterLoads);
      state = {0, std::min<u8>(state.yields + 1, kMostYieldsBetweenBarriers)};
    };
    for (const Event& event : events_[id]) {
      precede(event.stores);
      if (event.isBarrier) state = {};
      state.loaded |= event.loads;
      if (event.loads != 0) afterLoads = event.index + 1;
    }
    precede(storesAfter(id));
    for (const BlockId next : kernel_.blocks[id].end.successors()) {
      entries_[next].loaded |= mayYield ? 0 : state.loaded;
      entries_[next].yields = std::max(entries_[next].yields, state.yields);
    }
    insert(kernel_.blocks[id], places);
  }

  static void insert(Block& block, std::span<const size_t> places) {
    if (places.empty()) return;
    std::vector<Inst> old = std::exchange(block.insts, {});
    for (size_t index = 0; index <= old.size(); ++index) {
      if (std::ranges::binary_search(places, index)) {
        block.insts.push_back(
            yieldPoint(YieldReason::SharedLoad, index == 0 ? kNone : block.insts.back().origin));
      }
      if (index < old.size()) block.insts.push_back(std::move(old[index]));
    }
  }

  Kernel& kernel_;
  std::vector<std::vector<Event>> events_;
  std::vector<size_t> barriersBefore_{0};
  std::vector<Objects> storesAhead_;  ///< From the start of each block to the next barrier.
  std::vector<State> entries_;
};

bool arrives(const Inst& inst) {
  return inst.op == Op::MBarrier && inst.mods.as<MBarrierMode>() >= MBarrierMode::Arrive;
}

/// Machine code initialises and invalidates a barrier with a plain store.
bool takesNoTime(const Inst& inst) {
  if (inst.op == Op::Store) return inst.mods.space != Space::Shared || bitsOf(inst.mods.type) < 64;
  return info(inst.op).kind == OpKind::Pure || inst.op == Op::Special ||
         (inst.op == Op::Load && inst.mods.space == Space::Const);
}

/// A waiter polls, and must see its phase before the thread that completed it reuses the barrier.
/// But waking takes a GPU longer than the few instructions that follow an arrival.
void addPhaseYields(Block& block) {
  constexpr u32 kWakingInstructions = 16;
  if (std::ranges::none_of(block.insts, arrives)) return;
  bool waking = false;
  u32 sinceArrival = 0;
  const auto wake = [&] {
    block.insts.push_back(yieldPoint(YieldReason::NewPhase, block.insts.back().origin));
    waking = false;
  };
  for (const Inst& inst : std::exchange(block.insts, {})) {
    if (waking && inst.origin != block.insts.back().origin) ++sinceArrival;
    if (waking && (sinceArrival > kWakingInstructions || !takesNoTime(inst))) wake();
    block.insts.push_back(inst);
    if (!arrives(inst)) continue;
    waking = true;
    sinceArrival = 0;
  }
  if (waking) wake();
}

}  // namespace

void addYieldPoints(Kernel& kernel) {
  const auto isPreemptible = [](const Block& block) {
    return std::ranges::any_of(block.insts, isPreemptionPoint);
  };
  if (std::ranges::any_of(kernel.blocks, isPreemptible)) return;
  LoadYields(kernel).run();
  std::ranges::for_each(kernel.blocks, addPhaseYields);
}

}  // namespace margay::ir
