// Two things are proved of a loop that has no loop or barrier in it. Its exits do not depend on a
// clock or a counter, though its back-off may. And a path that goes round again writes only fixed
// values to fixed places, though a path that leaves, such as a lock's critical section, may do
// more.
#include "emulator/machine/schedule/wait_loops.h"

#include <algorithm>
#include <map>
#include <set>

#include "emulator/ir/tmem.h"
#include "emulator/semantics/evaluate.h"

namespace margay::ir {
namespace {

constexpr size_t kMaxInstructions = 1024;
constexpr u32 kMaxBranches = 256;
/// Laps within which the values that decide an exit must have settled.
constexpr u32 kSettlingLaps = 3;

using Registers = std::set<RegId>;

std::span<const Block> blocksOf(const Kernel& kernel, const Loop& loop) {
  return std::span(kernel.blocks).subspan(loop.header, loop.latch - loop.header + 1);
}

bool changesMemory(const Inst& inst) {
  if (inst.op == Op::Fence || inst.op == Op::Sleep || inst.op == Op::YieldPoint) return false;
  if (inst.op == Op::WarpSync || inst.op == Op::Reconverge) return false;
  if (inst.op == Op::MBarrier) return inst.mods.as<MBarrierMode>() != MBarrierMode::Read;
  // An allocation is retried only while it fails.
  if (inst.op == Op::TmemAllocate) return inst.mods.as<TmemRequest>() > TmemRequest::AwaitPair;
  return (info(inst.op).traits & kWrites) != 0;
}

bool readsMemory(const Inst& inst) {
  if (inst.op == Op::WarpSync || inst.op == Op::Reconverge) return false;
  return (info(inst.op).traits & kReads) != 0 && !inst.dsts.empty();
}

/// Follows the registers that may differ from lap to lap while memory stays the same.
class Drift {
 public:
  Drift(const Kernel& kernel, const Loop& loop) : kernel_(kernel), loop_(loop) {}

  bool leavesExitsAlone() {
    Registers drifting = writtenButForFlags();
    for (u32 lap = 0; lap < kSettlingLaps; ++lap) {
      harmless_ = true;
      entries_ = {{loop_.header, {std::move(drifting)}}};
      for (BlockId id = loop_.header; id < loop_.latch; ++id) visit(id);
      drifting = entries_[loop_.latch].drifting;
    }
    return harmless_;
  }

 private:
  struct Entry {
    Registers drifting;
    bool erratic = false;  ///< The block may run on some laps and not on others.
  };

  /// A register that the loop only ever sets to one constant changes at most once.
  Registers writtenButForFlags() const {
    Registers any, others;
    for (const Block& block : blocksOf(kernel_, loop_)) {
      for (const Inst& inst : block.insts) {
        const bool sets = inst.op == Op::Mov && !inst.srcs[0].isReg;
        for (const Operand& dst : inst.dsts) {
          if (!any.insert(dst.id()).second || !sets) others.insert(dst.id());
        }
      }
    }
    return others;
  }

  void visit(BlockId id) {
    const Block& block = kernel_.blocks[id];
    Entry state = std::move(entries_.extract(id).mapped());
    // No edge passes over this block, so every lap runs it.
    if (entries_.empty()) state.erratic = false;
    const auto drifts = [&](const Operand& source) {
      return source.isReg && state.drifting.contains(source.id());
    };
    for (const Inst& inst : block.insts) {
      harmless_ &= !(state.erratic && changesMemory(inst));
      const bool varies =
          state.erratic || inst.op == Op::Clock || std::ranges::any_of(inst.srcs, drifts);
      for (const Operand& dst : inst.dsts) {
        state.drifting.erase(dst.id());
        if (varies) state.drifting.insert(dst.id());
      }
    }
    state.erratic |= block.end.kind == Terminator::Kind::Branch && drifts(block.end.condition);
    harmless_ &= !(state.erratic && block.end.kind == Terminator::Kind::Exit);
    for (const BlockId target : block.end.successors()) {
      if (!loop_.contains(target)) {
        harmless_ &= !state.erratic;
        continue;
      }
      entries_[target].drifting.insert(state.drifting.begin(), state.drifting.end());
      entries_[target].erratic |= state.erratic;
    }
  }

  const Kernel& kernel_;
  const Loop& loop_;
  std::map<BlockId, Entry> entries_;  ///< Of the blocks that an edge from a visited one leads to.
  bool harmless_ = true;
};

/// What one path through a lap knows of its values, so as to rule out the branches it cannot take.
class Path {
 public:
  explicit Path(const Registers& written) : written_(&written) {}

  bool wrote() const { return wrote_; }

  void execute(const Inst& inst) {
    std::vector<Value> sources;
    for (const Operand& source : inst.srcs) sources.push_back(read(source));
    wrote_ |= changesMemory(inst) && !isIdempotent(inst, sources);
    for (const Operand& dst : inst.dsts) {
      registers_[dst.id()] = info(inst.op).kind == OpKind::Pure
                                 ? compute(inst, sources)
                                 : fresh(isLaunchValue(inst, sources));
    }
  }

  /// Returns false if the path already knows otherwise.
  bool assume(const Operand& condition, bool holds) {
    const Value value = read(condition);
    if (value.number == kConstant) return (value.bits != 0) == holds;
    const bool plain = holds != (value.bits != 0);
    return truths_.try_emplace(value.number, plain).first->second == plain;
  }

 private:
  static constexpr u32 kConstant = 0;

  /// An unknown with a number, or zero, exclusive-ored with `bits`.
  struct Value {
    u32 number = kConstant;
    u64 bits = 0;
    bool fixed = true;  ///< It is the same on every lap, whatever memory holds.
  };

  static bool allFixed(std::span<const Value> values) {
    return std::ranges::all_of(values, &Value::fixed);
  }

  static bool isLaunchValue(const Inst& inst, std::span<const Value> sources) {
    return inst.op == Op::Special ||
           (inst.op == Op::Load && inst.mods.space == Space::Const && allFixed(sources));
  }

  static bool isIdempotent(const Inst& inst, std::span<const Value> sources) {
    if (!allFixed(sources)) return false;
    if (inst.op != Op::Atomic) return inst.op == Op::Store;
    const auto op = inst.mods.as<AtomicOp>();
    if (op == AtomicOp::Inc || op == AtomicOp::Dec) return false;
    return (op != AtomicOp::Add && op != AtomicOp::Xor) ||
           (sources[2].number == kConstant && sources[2].bits == 0);
  }

  Value fresh(bool fixed) { return {++numbers_, 0, fixed}; }

  Value read(const Operand& source) {
    if (!source.isReg) return {.bits = source.bits};
    const auto [place, first] = registers_.try_emplace(source.id());
    if (first) place->second = fresh(!written_->contains(source.id()));
    const Value value = place->second;
    const auto truth = truths_.find(value.number);
    return truth == truths_.end() ? value : Value{.bits = value.bits ^ u64{truth->second}};
  }

  Value compute(const Inst& inst, std::vector<Value> sources) {
    const bool fixed = allFixed(sources);
    sources.resize(3);
    const Value &a = sources[0], &b = sources[1], &c = sources[2];
    if (a.number == kConstant && b.number == kConstant && c.number == kConstant) {
      return {.bits = semantics::evaluate(inst.op, inst.mods, a.bits, b.bits, c.bits)};
    }
    if (inst.op == Op::Mov) return a;
    if (inst.op == Op::Xor && b.number == kConstant) return {a.number, a.bits ^ b.bits, fixed};
    if (inst.op != Op::Compare || isFloat(inst.mods.type)) return fresh(fixed);
    // Of an integer comparison and its opposite, the one that holds for greater is the negation.
    const auto outcomes = static_cast<u64>(inst.mods.compare) & 7;
    const u64 negated = outcomes >> 2;
    const auto [place, first] = comparisons_.try_emplace({negated != 0 ? outcomes ^ 7 : outcomes,
                                                          static_cast<u64>(inst.mods.type),
                                                          a.number, a.bits, b.number, b.bits});
    if (first) place->second = ++numbers_;
    return {place->second, negated, fixed};
  }

  const Registers* written_;
  std::map<RegId, Value> registers_;
  std::map<std::array<u64, 6>, u32> comparisons_;
  std::map<u32, bool> truths_;
  u32 numbers_ = kConstant;
  bool wrote_ = false;
};

bool mayLapAfterWriting(const Kernel& kernel, const Loop& loop, const Registers& written) {
  std::vector<std::pair<BlockId, Path>> pending{{loop.header, Path(written)}};
  for (u32 branches = 0; !pending.empty();) {
    const BlockId id = pending.back().first;
    Path path = std::move(pending.back().second);
    pending.pop_back();
    if (id == loop.latch && path.wrote()) return true;
    if (id == loop.latch || !loop.contains(id)) continue;
    const Block& block = kernel.blocks[id];
    for (const Inst& inst : block.insts) path.execute(inst);
    if (block.end.kind == Terminator::Kind::Branch) {
      if (++branches > kMaxBranches) return true;
      Path other = path;
      if (other.assume(block.end.condition, false))
        pending.emplace_back(block.end.targets[1], std::move(other));
      if (!path.assume(block.end.condition, true)) continue;
    }
    pending.emplace_back(block.end.targets[0], std::move(path));
  }
  return false;
}

bool isInnermostOfPollingLoops(const Kernel& kernel, const Loop& loop) {
  for (u32 outer = loop.parent; outer != kNone; outer = kernel.loops[outer].parent) {
    if (kernel.loops[outer].polling == Polling::No) return false;
  }
  return std::ranges::none_of(kernel.loops, [&](const Loop& other) {
    return &other != &loop && loop.contains(other.header);
  });
}

}  // namespace

Wait classifyWait(const Kernel& kernel, const Loop& loop) {
  if (!isInnermostOfPollingLoops(kernel, loop)) return Wait::Unknown;
  Registers written;
  size_t size = 0;
  bool global = false, writes = false;
  for (const Block& block : blocksOf(kernel, loop)) {
    if ((size += block.insts.size() + 1) > kMaxInstructions) return Wait::Unknown;
    for (const Inst& inst : block.insts) {
      if (info(inst.op).kind == OpKind::Barrier && inst.op != Op::YieldPoint) return Wait::Unknown;
      for (const Operand& dst : inst.dsts) written.insert(dst.id());
      // The host can rewrite a bank of constants, other than the parameters.
      const bool own = inst.op == Op::MBarrier || inst.mods.space == Space::Shared ||
                       inst.mods.space == Space::Local ||
                       (inst.mods.space == Space::Const && inst.mods.aux == kParamBank);
      global |= !own && readsMemory(inst);
      writes |= changesMemory(inst);
    }
  }
  if (!Drift(kernel, loop).leavesExitsAlone()) return Wait::Unknown;
  if (writes && mayLapAfterWriting(kernel, loop, written)) return Wait::Unknown;
  return global ? Wait::OnGlobalMemory : Wait::OnCluster;
}

OriginId pollOf(const Kernel& kernel, const Loop& loop) {
  OriginId found = kNone;
  for (const Block& block : blocksOf(kernel, loop)) {
    for (const Inst& inst : block.insts) {
      if (readsMemory(inst) && inst.mods.space != Space::Const) return inst.origin;
      if (found == kNone) found = inst.origin;
    }
  }
  return found;
}

}  // namespace margay::ir
