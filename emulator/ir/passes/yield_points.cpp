// The engines run a warp to its next barrier before they start the next. A GPU's warps leave a
// barrier together, and real programs depend on that without knowing: every warp loads one address,
// and one of them overwrites it a little later. So a warp yields after such a load.
//
// A yield point changes only the order of warps, and any order is a right one. So the analysis may
// guess.
#include <algorithm>

#include "emulator/ir/analysis/shared_loads.h"
#include "emulator/ir/builder.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/ir/passes/preemption.h"

namespace margay::ir {
namespace {

/// Warps drift apart, so a GPU wins only the races soon after a barrier.
constexpr u8 kMostYieldsBetweenBarriers = 8;
/// Each costs a comparison for each warp.
constexpr int kMostPairsOfParameters = 8;

/// A place for a yield point. If it has parameters, it yields only when one that was loaded through
/// equals one that is stored through, as in a call that works in place.
struct Candidate {
  size_t index;
  Objects loaded = 0, stored = 0;
};

class LoadYields {
 public:
  explicit LoadYields(Kernel& kernel)
      : kernel_(kernel),
        events_(findMemoryEvents(kernel)),
        storesAhead_(kernel.blocks.size()),
        entries_(kernel.blocks.size()) {
    for (const std::vector<MemoryEvent>& events : events_) {
      barriersBefore_.push_back(
          barriersBefore_.back() +
          static_cast<size_t>(std::ranges::count(events, true, &MemoryEvent::isBarrier)));
    }
  }

  void run() {
    // The second sweep carries stores round back edges.
    for (u32 sweep = 0; sweep < 2; ++sweep) {
      for (auto id = static_cast<BlockId>(events_.size()); id-- > 0;) findStoresAhead(id);
    }
    for (BlockId id = 0; id < events_.size(); ++id) insert(id, placesIn(id));
  }

 private:
  struct Stores {
    Objects any = 0;
    Objects thisTurn = 0;  ///< Without going round a loop or leaving it.
  };

  struct State {
    Objects loaded = 0;  ///< Since the last barrier or yield point.
    u8 yields = 0;
  };

  Stores storesAfter(BlockId id) const {
    Stores stores;
    for (const BlockId next : kernel_.blocks[id].end.successors()) {
      stores.any |= storesAhead_[next].any;
      const u32 loop = kernel_.loopOf[id];
      if (next > id && loop != kNone && kernel_.loops[loop].contains(next))
        stores.thisTurn |= storesAhead_[next].thisTurn;
    }
    return stores;
  }

  void findStoresAhead(BlockId id) {
    Stores stores = storesAfter(id);
    for (auto event = events_[id].rbegin(); event != events_[id].rend(); ++event) {
      stores = event->isBarrier
                   ? Stores{}
                   : Stores{stores.any | event->stores, stores.thisTurn | event->stores};
    }
    storesAhead_[id] = stores;
  }

  bool inLoopWithoutBarrier(BlockId id) const {
    if (kernel_.loopOf[id] == kNone) return false;
    const Loop& loop = kernel_.loops[kernel_.loopOf[id]];
    return barriersBefore_[loop.latch] == barriersBefore_[loop.header];
  }

  /// In a loop with no barrier, a yield on every turn is worth its cost only in an outermost one
  /// that updates global memory in place. Any other waits for the loop's end.
  std::vector<Candidate> placesIn(BlockId id) {
    const bool runsFree = inLoopWithoutBarrier(id);
    const Objects urgent = !runsFree ? ~Objects{0}
                           : kernel_.loops[kernel_.loopOf[id]].parent == kNone
                               ? kParameters | kVariable
                               : 0;
    State state = entries_[id];
    std::vector<Candidate> places;
    size_t afterLoads = 0;
    const auto precede = [&](Objects stores) {
      if ((state.loaded & stores & urgent) == 0 || state.yields == kMostYieldsBetweenBarriers)
        return;
      places.push_back({afterLoads});
      state = {0, static_cast<u8>(state.yields + 1)};
    };
    Candidate inPlace{0};
    const auto mayPrecede = [&](Objects stores) {
      if (runsFree || (state.loaded & kParameters) == 0 || (stores & kParameters) == 0) return;
      if (inPlace.loaded == 0) inPlace = {afterLoads, state.loaded & kParameters};
      inPlace.stored |= stores & kParameters;
    };
    for (const MemoryEvent& event : events_[id]) {
      precede(event.stores);
      mayPrecede(event.stores);
      if (event.isBarrier) state = {};
      state.loaded |= event.loads;
      if (event.loads != 0) afterLoads = event.index + 1;
    }
    precede(runsFree ? storesAfter(id).thisTurn : storesAfter(id).any);
    mayPrecede(storesAfter(id).any);
    const int pairs = std::popcount(inPlace.loaded) * std::popcount(inPlace.stored);
    if (pairs != 0 && pairs <= kMostPairsOfParameters &&
        state.yields < kMostYieldsBetweenBarriers) {
      places.insert(std::ranges::upper_bound(places, inPlace.index, {}, &Candidate::index),
                    inPlace);
      ++state.yields;
    }
    for (const BlockId next : kernel_.blocks[id].end.successors()) {
      entries_[next].loaded |= runsFree ? state.loaded : 0;
      entries_[next].yields = std::max(entries_[next].yields, state.yields);
    }
    return places;
  }

  /// Pointers into one buffer that are equal in their low words are equal.
  static Operand anyEqual(Builder& builder, const Candidate& place) {
    const auto lowWord = [&](Objects parameters) {
      return builder.value(Op::Load, {.type = Type::U32, .space = Space::Const, .aux = kParamBank},
                           {imm32(parameterOffset(parameters)), imm32(0)});
    };
    Operand any = immPred(false);
    for (Objects loaded = place.loaded; loaded != 0; loaded &= loaded - 1) {
      for (Objects stored = place.stored; stored != 0; stored &= stored - 1) {
        if (parameterOffset(loaded) == parameterOffset(stored)) continue;
        const Operand first = lowWord(loaded), second = lowWord(stored);
        any = builder.value(Op::Or, Type::Pred,
                            {any, builder.compare(Compare::Eq, Type::U32, first, second)});
      }
    }
    return any;
  }

  void insert(BlockId id, std::span<const Candidate> places) {
    if (places.empty()) return;
    Builder builder(kernel_);
    builder.moveTo(id);
    std::vector<Inst>& insts = kernel_.blocks[id].insts;
    std::vector<Inst> old = std::exchange(insts, {});
    for (size_t index = 0; index <= old.size(); ++index) {
      for (; !places.empty() && places[0].index == index; places = places.subspan(1)) {
        Inst yield =
            yieldPoint(YieldReason::SharedLoad, index == 0 ? kNone : old[index - 1].origin);
        if (places[0].loaded != 0) yield.srcs = {anyEqual(builder, places[0])};
        insts.push_back(std::move(yield));
      }
      if (index < old.size()) insts.push_back(std::move(old[index]));
    }
  }

  Kernel& kernel_;
  std::vector<std::vector<MemoryEvent>> events_;
  std::vector<size_t> barriersBefore_{0};
  std::vector<Stores> storesAhead_;  ///< From the start of each block to the next barrier.
  std::vector<State> entries_;
};

bool arrives(const Inst& inst) {
  return inst.op == Op::MBarrier && inst.mods.as<MBarrierMode>() >= MBarrierMode::Arrive;
}

/// Machine code initialises and invalidates a barrier with a plain store.
bool takesNoTime(const Inst& inst) {
  if (inst.op == Op::Store) return inst.mods.space != Space::Shared || bitsOf(inst.mods.type) < 64;
  return isInert(inst.op) || inst.op == Op::Special ||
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
