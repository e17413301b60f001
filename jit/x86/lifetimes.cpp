#include "jit/x86/lifetimes.h"

#include <numeric>

namespace margay::jit::x86 {

Lifetimes::Lifetimes(const Function& function)
    : intervals_(function.regs.size()),
      firstNeed_(function.regs.size() + 2),
      cold_(function.code.size()),
      labels_(function.labels, kNone),
      loopAt_(function.code.size(), kNone) {
  findLoops(function);
  std::vector<bool> readFirst(intervals_.size());
  for (u32 place = 0; place < function.code.size(); ++place) {
    const Inst& inst = function.code[place];
    const auto mention = [&](Reg reg, u32 at) {
      intervals_[reg] = {std::min(intervals_[reg].start, at), std::max(intervals_[reg].end, at)};
    };
    function.forEachSource(inst, [&](Reg reg) {
      if (intervals_[reg].start == kNone) readFirst[reg] = true;
      mention(reg, place);
      if (!cold_[place]) ++firstNeed_[reg + 2];
    });
    if (inst.dst != kNone) mention(inst.dst, place);
    if (inst.code != Code::LoopJump) continue;
    for (const PhiMove& move : function.phiMoves[static_cast<size_t>(inst.imm)])
      mention(move.phi, labels_[inst.label]);
  }
  for (Reg reg = 0; reg < intervals_.size(); ++reg) {
    if (intervals_[reg].start == kNone) continue;
    const RegInfo& info = function.regs[reg];
    if (info.home != RegInfo::Home::None && !info.changes) intervals_[reg].start = 0;
    stretchOverLoops(intervals_[reg], readFirst[reg]);
  }

  std::partial_sum(firstNeed_.begin(), firstNeed_.end(), firstNeed_.begin());
  needs_.resize(firstNeed_.back());
  for (u32 place = 0; place < function.code.size(); ++place) {
    if (!cold_[place])
      function.forEachSource(function.code[place],
                             [&](Reg reg) { needs_[firstNeed_[reg + 1]++] = place; });
  }
}

void Lifetimes::findLoops(const Function& function) {
  bool cold = false;
  for (u32 place = 0; place < function.code.size(); ++place) {
    const Inst& inst = function.code[place];
    if (inst.code == Code::Mark) labels_[inst.label] = place;
    cold |= inst.code == Code::Mark && inst.flag;
    cold_[place] = cold;
    cold &= inst.code != Code::Jump;
  }
  u32 current = kNone;
  for (auto place = static_cast<u32>(function.code.size()); place-- > 0;) {
    const Inst& inst = function.code[place];
    if (inst.code == Code::LoopJump && labels_[inst.label] < place) {
      if (current != kNone) loops_[current].innermost = false;
      loops_.push_back({labels_[inst.label], place, current});
      current = static_cast<u32>(loops_.size() - 1);
    }
    loopAt_[place] = current;
    if (current != kNone && loops_[current].begin == place) current = loops_[current].parent;
  }
}

/// What a loop reads from outside lasts until the loop ends. What it blends into, for use after it,
/// must last from before it begins.
void Lifetimes::stretchOverLoops(Interval& interval, bool accumulates) const {
  for (u32 loop = loopAt_[interval.start];
       accumulates && loop != kNone && loops_[loop].end < interval.end;
       loop = loops_[loop].parent) {
    interval.start = loops_[loop].begin - 1;
  }
  for (u32 loop = loopAt_[interval.end]; loop != kNone && loops_[loop].begin > interval.start;
       loop = loops_[loop].parent) {
    interval.end = loops_[loop].end;
  }
}

std::span<const u32> Lifetimes::needs(Reg reg, u32 first, u32 last) const {
  const u32 *begin = needs_.data() + firstNeed_[reg], *end = needs_.data() + firstNeed_[reg + 1];
  return {std::lower_bound(begin, end, first), std::upper_bound(begin, end, last)};
}

u64 Lifetimes::distanceToNeed(Reg reg, u32 place) const {
  constexpr u64 kAfterLoop = u64{1} << 32, kNever = u64{1} << 40;
  const std::span<const u32> ahead = needs(reg, place, kNone);
  const Loop* loop = loopAt(place);
  if (!ahead.empty() && (loop == nullptr || ahead[0] <= loop->end)) return ahead[0] - place;
  if (loop != nullptr && intervals_[reg].start < loop->begin) {
    const std::span<const u32> again = needs(reg, loop->begin, place);
    if (!again.empty()) return loop->end - place + again[0] - loop->begin;
  }
  return ahead.empty() ? kNever : kAfterLoop + ahead[0];
}

}  // namespace margay::jit::x86
