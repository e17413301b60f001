#include "jit/x86/schedule.h"

#include <numeric>

namespace margay::jit::x86 {
namespace {

/// Within a run of movable instructions a register is read only after it is written, except that a
/// blend reads a phi and then writes it, for one slice. So keeping each after its sources is
/// enough.
class RunScheduler {
 public:
  explicit RunScheduler(Function& function) : function_(function), facts_(function.regs.size()) {}

  void schedule(std::span<Inst> run) {
    const auto comfortable =
        static_cast<u32>(std::popcount(allocatableVectors(function_.target)) - 1);
    u32 least = pressure(run);
    std::vector<Inst> best;
    for (u32 together = function_.target == Target::Avx512 ? 1 : 2;
         together >= 1 && least > comfortable; together /= 2) {
      std::vector<Inst> order = grouped(run, together);
      // One slice at a time leaves latency bare, so it has to save a good deal.
      const u32 needed = pressure(order) + (together == 1 ? 3 : 0);
      if (needed >= least) continue;
      least = needed;
      best = std::move(order);
    }
    std::ranges::copy(best, run.begin());
  }

 private:
  struct Facts {
    u32 visit = 0;
    u32 group = 0;
    u32 first = 0, last = 0;
  };

  std::vector<Inst> grouped(std::span<const Inst> run, u32 together) {
    ++visit_;
    std::array<std::vector<Inst>, kMaxSlices> groups;
    for (const Inst& inst : run) {
      u32 group = inst.slice / together;
      function_.forEachSource(inst, [&](Reg reg) {
        if (facts_[reg].visit == visit_) group = std::max(group, facts_[reg].group);
      });
      facts_[inst.dst] = {visit_, group};
      groups[group].push_back(inst);
    }
    for (u32 group = 1; group < kMaxSlices; ++group)
      groups[0].insert(groups[0].end(), groups[group].begin(), groups[group].end());
    return std::move(groups[0]);
  }

  /// The most vectors that are at once between their first and last mention in the run.
  u32 pressure(std::span<const Inst> run) {
    ++visit_;
    std::vector<Reg> seen;
    for (u32 at = 0; at < run.size(); ++at) {
      const auto mention = [&](Reg reg) {
        if (!function_.isVector(reg) || function_.regs[reg].home != RegInfo::Home::None) return;
        if (facts_[reg].visit != visit_) {
          facts_[reg] = {.visit = visit_, .first = at};
          seen.push_back(reg);
        }
        facts_[reg].last = at;
      };
      function_.forEachSource(run[at], mention);
      mention(run[at].dst);
    }
    std::vector<s32> live(run.size());
    for (Reg reg : seen) {
      ++live[facts_[reg].first];
      --live[facts_[reg].last];
    }
    std::partial_sum(live.begin(), live.end(), live.begin());
    return static_cast<u32>(std::ranges::max(live));
  }

  Function& function_;
  std::vector<Facts> facts_;
  u32 visit_ = 0;
};

}  // namespace

void removeDeadCode(Function& function) {
  std::vector<u32> uses(function.regs.size());
  for (const Inst& inst : function.code)
    function.forEachSource(inst, [&](Reg reg) { ++uses[reg]; });
  auto kept = function.code.rbegin();
  for (auto inst = kept; inst != function.code.rend(); ++inst) {
    if (isMovable(*inst) && uses[inst->dst] == 0) {
      function.forEachSource(*inst, [&](Reg reg) { --uses[reg]; });
    } else {
      *kept++ = *inst;
    }
  }
  function.code.erase(function.code.begin(), kept.base());
}

void scheduleSlices(Function& function) {
  // Longer runs would put a slice's work beyond the reach of the processor's own reordering.
  constexpr std::ptrdiff_t kShortest = 16, kLongest = 256;
  RunScheduler scheduler(function);
  for (auto first = function.code.begin(); first != function.code.end();) {
    const auto last =
        std::find_if_not(first, first + std::min(kLongest, function.code.end() - first), isMovable);
    if (last - first >= kShortest) scheduler.schedule({first, last});
    first = last == first ? first + 1 : last;
  }
}

}  // namespace margay::jit::x86
