#include "jit/passes/guard_regions.h"

#include <algorithm>
#include <set>

#include "emulator/ir/analysis/live_registers.h"
#include "emulator/ir/passes/passes.h"

namespace margay::jit {
namespace {

using ir::Block;
using ir::BlockId;
using ir::Inst;
using ir::Op;
using ir::Operand;
using ir::RegId;
using Kind = ir::Terminator::Kind;

/// A predicate register, or its negation.
struct Guard {
  RegId reg = ir::kNone;
  bool negated = false;

  bool operator==(const Guard&) const = default;
};

bool writes(const Inst& inst, RegId reg) {
  return std::ranges::any_of(inst.dsts, [&](const Operand& dst) { return dst.id() == reg; });
}

/// What a condition stands for after some instructions.
Guard guardOf(const Operand& condition, std::span<const Inst> before) {
  if (!condition.isReg) return {};
  for (size_t i = before.size(); i-- > 0;) {
    const Inst& inst = before[i];
    if (!writes(inst, condition.id())) continue;
    const auto rewritten = [&](const Inst& later) { return writes(later, inst.srcs[0].id()); };
    const bool negates = inst.op == Op::Xor && inst.srcs[0].isReg &&
                         inst.srcs[1] == ir::immPred(true) &&
                         std::ranges::none_of(before.subspan(i), rewritten);
    if (negates) return {inst.srcs[0].id(), true};
    break;
  }
  return {condition.id(), false};
}

/// The guarded instructions so far, and the others, which go before them.
struct Region {
  void include(const Inst& inst) {
    inside.push_back(inst);
    for (const Operand& dst : inst.dsts) written.insert(dst.id());
    for (const Operand& src : inst.srcs) {
      if (src.isReg) read.insert(src.id());
    }
  }

  bool mayPrecede(const Inst& inst) const {
    const auto isWritten = [&](const Operand& v) { return v.isReg && written.contains(v.id()); };
    const auto isUsed = [&](const Operand& v) { return isWritten(v) || read.contains(v.id()); };
    return std::ranges::none_of(inst.srcs, isWritten) && std::ranges::none_of(inst.dsts, isUsed);
  }

  std::vector<Inst> before, inside;
  std::set<RegId> read, written;
};

class Joiner {
 public:
  explicit Joiner(const ir::Kernel& kernel) : kernel_(kernel), sources_(ir::predecessors(kernel)) {}

  std::optional<ir::Kernel> run() {
    for (BlockId id = 0; id < kernel_.blocks.size();) id = std::max(id + 1, joinFrom(id));
    return program_ ? std::optional(ir::restructure(std::move(*program_))) : std::nullopt;
  }

 private:
  /// Whether it ends by branching around one block, to another that nothing else leads to.
  bool skipsOneBlock(BlockId id) const {
    const ir::Terminator& end = kernel_.blocks[id].end;
    if (end.kind != Kind::Branch) return false;
    const ir::Terminator& guarded = kernel_.blocks[end.targets[0]].end;
    const auto waits = [](const Inst& inst) {
      return ir::info(inst.op).kind > ir::OpKind::Local || inst.op == Op::ActiveMask;
    };
    return guarded.kind == Kind::Jump && guarded.targets[0] == end.targets[1] &&
           sources_[end.targets[0]].size() == 1 && sources_[end.targets[1]].size() == 2 &&
           std::ranges::none_of(kernel_.blocks[end.targets[0]].insts, waits);
  }

  /// Sorts the instructions between two guarded blocks into the region. Returns false if one can
  /// go neither into it nor before it.
  bool absorb(Region& region, const Guard& guard, std::span<const Inst> between) {
    const auto isGuardedWrite = [&](size_t i) {
      const Inst& inst = between[i];
      return inst.op == Op::Select && inst.srcs[2] == inst.dsts[0] &&
             guardOf(inst.srcs[0], between.first(i)) == guard;
    };
    for (size_t i = 0; i < between.size(); ++i) {
      const Inst& inst = between[i];
      const bool pure =
          ir::info(inst.op).kind == ir::OpKind::Pure || inst.op == Op::Special ||
          (inst.op == Op::Load && inst.mods.space == ir::Space::Const && !inst.srcs[0].isReg);
      if (!pure || writes(inst, guard.reg)) return false;
      if (isGuardedWrite(i)) {
        region.include({Op::Mov, inst.mods, inst.dsts, {inst.srcs[1]}, inst.origin});
      } else if (region.mayPrecede(inst)) {
        region.before.push_back(inst);
      } else {
        region.include(inst);
        unguarded_.insert(unguarded_.end(), inst.dsts.begin(), inst.dsts.end());
      }
    }
    return true;
  }

  /// Joins what follows a block for as long as that is right. Returns the block after the last.
  BlockId joinFrom(BlockId first) {
    constexpr size_t kLongest = 64, kMostGuards = 64;
    if (!skipsOneBlock(first)) return first;
    const Block& head = kernel_.blocks[first];
    const Guard guard = guardOf(head.end.condition, head.insts);
    Region region, best;
    BlockId after = ir::kNone, bestAfter = ir::kNone;
    unguarded_.clear();
    for (BlockId id = first, guards = 0; guards <= kMostGuards; id = after, ++guards) {
      for (const Inst& inst : kernel_.blocks[kernel_.blocks[id].end.targets[0]].insts)
        region.include(inst);
      after = kernel_.blocks[id].end.targets[1];
      if (id != first && noneLive(after)) {
        best = region;
        bestAfter = after;
      }
      const Block& next = kernel_.blocks[after];
      if (region.written.contains(guard.reg) || !skipsOneBlock(after) ||
          region.inside.size() + next.insts.size() > kLongest ||
          guardOf(next.end.condition, next.insts) != guard || !absorb(region, guard, next.insts)) {
        break;
      }
    }
    if (bestAfter == ir::kNone) return first;
    rewrite(first, std::move(best), bestAfter);
    return bestAfter;
  }

  /// What had no guard may go under one only if nothing after the region reads it.
  bool noneLive(BlockId after) {
    if (!live_) live_.emplace(kernel_);
    return std::ranges::none_of(
        unguarded_, [&](const Operand& reg) { return live_->contains(after, reg.id()); });
  }

  void rewrite(BlockId first, Region region, BlockId after) {
    if (!program_) program_ = static_cast<const ir::Program&>(kernel_);
    Block& head = program_->blocks[first];
    // What now comes before the branch may overwrite its condition.
    const auto kept =
        Operand::reg(ir::RegClass::Pred, static_cast<RegId>(program_->registers.size()));
    program_->registers.push_back({ir::RegClass::Pred, "guard"});
    head.insts.push_back({Op::Mov, {.type = ir::Type::Pred}, {kept}, {head.end.condition}});
    std::ranges::move(region.before, std::back_inserter(head.insts));
    Block& guarded = program_->blocks[head.end.targets[0]];
    guarded.insts = std::move(region.inside);
    head.end.condition = kept;
    head.end.targets[1] = guarded.end.targets[0] = after;
  }

  const ir::Kernel& kernel_;
  const std::vector<std::vector<BlockId>> sources_;
  std::optional<ir::LiveRegisters> live_;
  std::vector<Operand> unguarded_;
  std::optional<ir::Program> program_;
};

}  // namespace

std::optional<ir::Kernel> joinGuardRegions(const ir::Kernel& kernel) {
  return Joiner(kernel).run();
}

}  // namespace margay::jit
