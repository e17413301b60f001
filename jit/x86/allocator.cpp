#include "jit/x86/allocator.h"

#include <numeric>
#include <utility>

namespace margay::jit::x86 {
namespace {

constexpr u8 kNoIndex = 0xff;

u64 bit(size_t index) { return u64{1} << index; }
size_t lowest(u64 set) { return static_cast<size_t>(std::countr_zero(set)); }

}  // namespace

Allocator::Allocator(const Function& function, const Lifetimes& lifetimes, Assembler& assembler,
                     u32 firstSlot)
    : function_(function),
      lifetimes_(lifetimes),
      as_(assembler),
      slots_(function.regs.size(), kNone),
      frameBytes_(firstSlot),
      becomes_(function.regs.size(), kNone),
      phiIndices_(function.regs.size(), kNoIndex),
      targets_(function.labels) {
  for (Target& target : targets_) target.asmLabel = as_.newAsmLabel();
  for (const std::vector<PhiMove>& moves : function.phiMoves) {
    for (const PhiMove& move : moves) becomes_[move.source] = move.phi;
  }
}

void Allocator::begin(u32 place) {
  place_ = place;
  locked_ = 0;
}

// ---- Places ----

Location Allocator::homeOf(Reg reg) {
  const RegInfo& info = function_.regs[reg];
  switch (info.home) {
    case RegInfo::Home::Immediate: return {Location::Kind::Immediate, info.file, info.value};
    case RegInfo::Home::Context: return {Location::Kind::Context, info.file, info.value};
    case RegInfo::Home::Frame: return {Location::Kind::Frame, info.file, info.value};
    case RegInfo::Home::None: break;
  }
  if (slots_[reg] == kNone) {
    auto& pool = slotsByEnd_[function_.isVector(reg) ? 1 : 0];
    if (auto after = pool.lower_bound(lifetimes_[reg].start); after != pool.begin()) {
      slots_[reg] = (--after)->second;
      pool.erase(after);
    } else {
      const u32 size = function_.isVector(reg) ? as_.vectorBytes() : 8;
      slots_[reg] = alignUp(frameBytes_, size);
      frameBytes_ = slots_[reg] + size;
    }
    pool.emplace(lifetimes_[reg].end, slots_[reg]);
  }
  return {Location::Kind::Frame, info.file, slots_[reg]};
}

size_t Allocator::indexIn(const State& state, Reg reg) const {
  const auto file = static_cast<size_t>(function_.regs[reg].file);
  for (size_t index = kFirstOfFile[file]; index < kFirstOfFile[file + 1]; ++index) {
    if (state.holds[index] == reg) return index;
  }
  return kHostRegs;
}

Location Allocator::placeIn(const State& state, Reg reg) {
  constexpr int kPinned[kPinnedCount] = {Assembler::kActiveNumber, Assembler::kFrameNumber,
                                         Assembler::kContextNumber, Assembler::kContextNumber};
  if (reg < kPinnedCount) return hostPlace(static_cast<size_t>(kPinned[reg]));
  const size_t index = indexIn(state, reg);
  return isHeld(index) ? hostPlace(index) : homeOf(reg);
}

// ---- Within an instruction ----

void Allocator::writeBack(size_t index) {
  if ((state_.dirty & bit(index)) == 0 || isFree(index)) return;
  as_.transfer(homeOf(state_.holds[index]), hostPlace(index));
  state_.dirty &= ~bit(index);
}

size_t Allocator::acquire(File file) {
  size_t victim = 0;
  u64 latest = 0;
  for (Set left = allocatable(file) & ~locked_; left != 0; left &= left - 1) {
    const size_t index = lowest(left);
    if (isFree(index)) return index;
  }
  for (Set left = allocatable(file) & ~locked_; left != 0; left &= left - 1) {
    const size_t index = lowest(left);
    const u64 distance = lifetimes_.distanceToNeed(state_.holds[index], place_) *
                         ((state_.dirty & bit(index)) != 0 ? 1 : 2);
    if (distance < latest) continue;
    latest = distance;
    victim = index;
  }
  const Lifetimes::Loop* loop = lifetimes_.loopAt(place_);
  if (file == File::Vector && (state_.dirty & bit(victim)) != 0 && loop != nullptr &&
      loop->innermost && !lifetimes_.isCold(place_))
    ++innerLoopSpills_;
  writeBack(victim);
  return victim;
}

int Allocator::occupy(size_t index, Reg reg, bool dirty) {
  state_.holds[index] = reg;
  state_.dirty = dirty ? state_.dirty | bit(index) : state_.dirty & ~bit(index);
  locked_ |= bit(index);
  return hostPlace(index).number();
}

Location Allocator::find(Reg reg) {
  const Location place = placeIn(state_, reg);
  if (place.isRegister()) locked_ |= bit(place.value + firstOf(place.file));
  return place;
}

int Allocator::use(Reg reg) {
  const Location place = find(reg);
  if (place.isRegister()) return place.number();
  const size_t index = acquire(place.file);
  as_.transfer(hostPlace(index), place);
  return occupy(index, reg, false);
}

int Allocator::define(Reg reg, std::initializer_list<Reg> reusable) {
  if (reg == kActive) return Assembler::kActiveNumber;
  const File file = function_.regs[reg].file;
  if (const size_t index = indexIn(state_, reg); isHeld(index)) return occupy(index, reg, true);
  for (Reg source : reusable) {
    if (source == kNone || !dies(source) || function_.regs[source].file != file) continue;
    if (const size_t index = indexIn(state_, source); isHeld(index))
      return occupy(index, reg, true);
  }
  const u8 wanted = becomes_[reg] != kNone ? phiIndices_[becomes_[reg]] : kNoIndex;
  const bool available = wanted != kNoIndex && isFree(wanted) && (locked_ & bit(wanted)) == 0;
  return occupy(available ? wanted : acquire(file), reg, true);
}

void Allocator::flush(bool scalars) {
  for (size_t index = scalars ? 0 : firstOf(File::Vector); index < kHostRegs; ++index) {
    writeBack(index);
    state_.holds[index] = kNone;
    state_.dirty &= ~bit(index);
  }
}

// ---- Edges ----

std::vector<Transfer> Allocator::transfersTo(Label label, const State& from, u32 fromPlace,
                                             std::span<const PhiMove> phis) {
  const State& to = *targets_[label].state;
  const u32 place = lifetimes_.placeOf(label);
  const auto carried = [&](Reg reg) {
    return reg != kNone && lifetimes_.isLive(reg, place) && lifetimes_[reg].start < place;
  };
  std::vector<Transfer> transfers;
  for (size_t index = 0; index < to.holds.size(); ++index) {
    const Reg wanted = to.holds[index], held = from.holds[index];
    if (carried(wanted) && lifetimes_[wanted].start <= fromPlace && wanted != held)
      transfers.push_back({hostPlace(index), placeIn(from, wanted)});
    if ((from.dirty & bit(index)) == 0 || !carried(held)) continue;
    const size_t there = indexIn(to, held);
    if (!isHeld(there) || (to.dirty & bit(there)) == 0)
      transfers.push_back({homeOf(held), hostPlace(index)});
  }
  for (const PhiMove& move : phis)
    transfers.push_back({placeIn(to, move.phi), placeIn(from, move.source)});
  return transfers;
}

AsmLabel Allocator::edgeTo(Label label) {
  Target& target = targets_[label];
  if (!target.state)
    return target.edges.emplace_back(Edge{state_, place_, as_.newAsmLabel()}).asmLabel;
  std::vector<Transfer> transfers = transfersTo(label, state_, place_);
  if (transfers.empty()) return target.asmLabel;
  return stubs_.emplace_back(Stub{as_.newAsmLabel(), std::move(transfers), label}).asmLabel;
}

void Allocator::jump(Label label, bool fallsThrough) {
  if (fallsThrough) return;
  if (targets_[label].state) {
    as_.transferAll(transfersTo(label, state_, place_));
    as_.jumpTo(targets_[label].asmLabel);
  } else {
    as_.jumpTo(edgeTo(label));
  }
  stop();
}

void Allocator::mark(Label label) {
  Target& target = targets_[label];
  if (!target.state) {
    if (!reachable_) state_ = target.edges.empty() ? State{} : target.edges.back().state;
    for (size_t index = 0; index < state_.holds.size(); ++index) {
      if (isFree(index)) occupy(index, kNone, false);
    }
    for (const Edge& edge : target.edges) {
      for (Set left = edge.state.dirty; left != 0; left &= left - 1) {
        const size_t here = indexIn(state_, edge.state.holds[lowest(left)]);
        if (isHeld(here)) state_.dirty |= bit(here);
      }
    }
    target.state = state_;
  }
  reachable_ = true;
  as_.locate(target.asmLabel);
  for (const Edge& edge : std::exchange(target.edges, {})) {
    std::vector<Transfer> transfers = transfersTo(label, edge.state, edge.from);
    if (transfers.empty()) {
      as_.locate(edge.asmLabel);
    } else {
      stubs_.push_back({edge.asmLabel, std::move(transfers), label});
    }
  }
}

void Allocator::emitEdges() {
  for (Stub& stub : stubs_) {
    as_.locate(stub.asmLabel);
    as_.transferAll(std::move(stub.transfers));
    as_.jumpTo(targets_[stub.target].asmLabel);
  }
}

// ---- Loops ----

void Allocator::loopJump(const Inst& inst) {
  Target& header = targets_[inst.label];
  const bool enters = !header.state;
  if (enters) header.state = planLoop(inst);
  as_.transferAll(
      transfersTo(inst.label, state_, place_, function_.phiMoves[static_cast<size_t>(inst.imm)]));
  if (enters) {
    state_ = *header.state;
  } else {
    as_.jumpTo(header.asmLabel);
    stop();
  }
}

/// The values from outside an innermost loop that its own work leaves room for, the most used
/// first.
std::vector<Reg> Allocator::residentInvariants(const Lifetimes::Loop& loop, File file) const {
  if (!loop.innermost) return {};
  std::vector<Reg> regs;
  for (u32 place = loop.begin; place <= loop.end; ++place) {
    const Inst& inst = function_.code[place];
    if (lifetimes_.isCold(place)) continue;
    if (inst.code == Code::Suspend) return {};
    function_.forEachSource(inst, [&](Reg reg) {
      const RegInfo& info = function_.regs[reg];
      if (reg >= kPinnedCount && info.file == file && info.home != RegInfo::Home::Immediate)
        regs.push_back(reg);
    });
  }
  std::ranges::sort(regs);
  regs.erase(std::unique(regs.begin(), regs.end()), regs.end());
  std::vector<s32> live(loop.end - loop.begin + 1);
  std::erase_if(regs, [&](Reg reg) {
    const Lifetimes::Interval& interval = lifetimes_[reg];
    if (interval.start < loop.begin) return false;
    ++live[interval.start - loop.begin];
    --live[std::min(interval.end, loop.end) - loop.begin];
    return true;
  });
  std::partial_sum(live.begin(), live.end(), live.begin());
  const s32 room = std::popcount(allocatable(file)) - std::ranges::max(live) - 1;
  std::ranges::stable_sort(regs, std::greater<>{}, [&](Reg reg) {
    return lifetimes_.needs(reg, loop.begin, loop.end).size();
  });
  regs.resize(std::min(regs.size(), static_cast<size_t>(std::max(room, 0))));
  return regs;
}

/// Everything but phis and resident invariants waits in the frame while a loop runs.
Allocator::State Allocator::planLoop(const Inst& entry) {
  constexpr int kLeftForWork = 2;
  const u32 begin = lifetimes_.placeOf(entry.label);
  const Lifetimes::Loop* loop = lifetimes_.loopAt(begin);
  State plan;
  for (const File file : kFiles) {
    if (allocatable(file) == 0) continue;
    std::vector<PhiMove> residents;
    if (loop != nullptr && loop->begin == begin) {
      for (Reg reg : residentInvariants(*loop, file)) residents.push_back({reg, reg});
    }
    const size_t invariants = residents.size();
    for (const PhiMove& move : function_.phiMoves[static_cast<size_t>(entry.imm)]) {
      if (function_.regs[move.phi].file == file) residents.push_back(move);
    }
    Set open = allocatable(file);
    residents.resize(
        std::min(residents.size(), static_cast<size_t>(std::popcount(open) - kLeftForWork)));
    // First those that can stay where their value is, then the rest.
    for (bool stays : {true, false}) {
      for (size_t i = 0; i < residents.size(); ++i) {
        const size_t index = stays ? indexIn(state_, residents[i].source) : lowest(open);
        if (isHeld(indexIn(plan, residents[i].phi)) || !isHeld(index) || (open & bit(index)) == 0)
          continue;
        open &= ~bit(index);
        plan.holds[index] = residents[i].phi;
        if (i < invariants) continue;
        plan.dirty |= bit(index);
        phiIndices_[residents[i].phi] = static_cast<u8>(index);
      }
    }
  }
  return plan;
}

}  // namespace margay::jit::x86
