// Guesses which loops wait for other threads. Nothing in the guest marks them. The guess only sets
// how soon a loop yields, except that a loop that never branches on memory keeps its warp whole.
#include <algorithm>

#include "emulator/ir/passes/passes.h"

namespace margay::ir {
namespace {

Polling strengthOf(const Inst& inst) {
  if (inst.op == Op::WarpSync || inst.op == Op::Reconverge) return Polling::No;
  if (inst.op == Op::Atomic && inst.dsts.empty()) return Polling::No;
  if (inst.op == Op::Atomic) {
    const bool takesTicket =
        inst.mods.as<AtomicOp>() == AtomicOp::Add && !inst.srcs[2].isReg && inst.srcs[2].bits != 0;
    if (takesTicket) return Polling::Possibly;
  }
  const u32 traits = info(inst.op).traits;
  if ((traits & kObserves) != 0) return Polling::Probably;
  if ((traits & kReads) == 0 || inst.dsts.empty() || inst.mods.space == Space::Const)
    return Polling::No;
  return inst.mods.ordering.isStrong() ? Polling::Probably : Polling::Possibly;
}

/// For each register, the strongest observation inside one loop that flows into it there.
class Taint {
 public:
  explicit Taint(const Kernel& kernel)
      : readers_(kernel.registers.size()), levels_(kernel.registers.size()) {
    for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
      if (kernel.loopOf[id] == kNone) continue;
      for (const Inst& inst : kernel.blocks[id].insts) {
        if (strengthOf(inst) != Polling::No) observations_.push_back({id, &inst});
        for (const Operand& src : inst.srcs) {
          if (src.isReg) readers_[src.id()].push_back({id, &inst});
        }
      }
    }
  }

  Polling operator[](RegId reg) const { return levels_[reg]; }

  /// Returns whether the loop observes anything.
  bool follow(const Loop& loop) {
    for (const RegId reg : raised_) levels_[reg] = Polling::No;
    raised_.clear();
    for (const Placed& source : within(loop, observations_))
      raise(*source.inst, strengthOf(*source.inst));
    for (size_t next = 0; next != raised_.size();) {
      const RegId reg = raised_[next++];
      for (const Placed& reader : within(loop, readers_[reg])) raise(*reader.inst, levels_[reg]);
    }
    return !raised_.empty();
  }

 private:
  struct Placed {
    BlockId block;
    const Inst* inst;
  };

  static std::span<const Placed> within(const Loop& loop, std::span<const Placed> all) {
    return {std::ranges::lower_bound(all, loop.header, {}, &Placed::block),
            std::ranges::upper_bound(all, loop.latch, {}, &Placed::block)};
  }

  void raise(const Inst& inst, Polling to) {
    for (const Operand& dst : inst.dsts) {
      if (levels_[dst.id()] >= to) continue;
      levels_[dst.id()] = to;
      raised_.push_back(dst.id());
    }
  }

  std::vector<Placed> observations_;
  std::vector<std::vector<Placed>> readers_;
  std::vector<Polling> levels_;
  std::vector<RegId> raised_;
};

}  // namespace

void findPolling(Kernel& kernel) {
  if (kernel.loops.empty()) return;
  Taint level(kernel);
  std::vector<BlockId> sleeping;
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    if (std::ranges::count(kernel.blocks[id].insts, Op::Sleep, &Inst::op) != 0)
      sleeping.push_back(id);
  }
  for (Loop& loop : kernel.loops) {
    const auto sleeper = std::ranges::lower_bound(sleeping, loop.header);
    if (sleeper != sleeping.end() && loop.contains(*sleeper)) loop.polling = Polling::Probably;
    if (!level.follow(loop)) continue;
    for (BlockId id = loop.header; id <= loop.latch; ++id) {
      const Terminator& end = kernel.blocks[id].end;
      if (end.kind != Terminator::Kind::Branch) continue;
      const bool leaves = !loop.contains(end.targets[0]) || !loop.contains(end.targets[1]);
      const Polling condition = level[end.condition.id()];
      loop.polling =
          std::max(loop.polling, leaves ? condition : std::min(condition, Polling::Possibly));
    }
  }
}

}  // namespace margay::ir
