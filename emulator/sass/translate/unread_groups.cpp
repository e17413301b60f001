// Liveness of the masks, in which an op that only computes a dead mask reads nothing. The current
// group flows through calls and returns; the other masks belong to one function.
#include "emulator/sass/translate/unread_groups.h"

#include <algorithm>

#include "emulator/ir/analysis/live_registers.h"
#include "emulator/ir/analysis/shared_sets.h"

namespace margay::sass {
namespace {

using ir::BlockId;
using ir::Inst;
using ir::Op;
using Live = ir::SharedSets::Set;

size_t mostRegisters(std::span<const ir::Function> functions) {
  size_t most = 0;
  for (const ir::Function& function : functions) most = std::max(most, function.registers.size());
  return most;
}

/// A NOP keeps a group's accesses in step, so one that follows no access has nothing to do.
void dropRepeatedWaits(ir::Block& block) {
  bool inStep = false;
  std::erase_if(block.insts, [&](const Inst& inst) {
    if (inst.op == Op::WarpSync) return std::exchange(inStep, true) && inst.mods.has(ir::kImplicit);
    if ((ir::info(inst.op).traits & (ir::kReads | ir::kWrites)) != 0)
      inStep &= inst.mods.space == ir::Space::Const;
    return false;
  });
}

class Pruner {
 public:
  Pruner(std::span<ir::Function> functions, std::span<const std::vector<ir::RegId>> masks)
      : functions_(functions),
        masks_(masks),
        facts_(functions.size()),
        sets_(mostRegisters(functions)) {
    for (u32 index = 0; index < functions.size(); ++index) {
      Facts& facts = facts_[index];
      facts.isMask.resize(functions[index].registers.size());
      for (const ir::RegId mask : masks[index]) facts.isMask[mask] = true;
      facts.predecessors = ir::predecessors(functions[index]);
      facts.liveIn.resize(functions[index].blocks.size());
      for (BlockId id = 0; !masks[index].empty() && id < facts.liveIn.size(); ++id) {
        ir::Block& block = functions[index].blocks[id];
        dropRepeatedWaits(block);
        open_.push_back({index, id});
        if (block.end.kind == ir::Terminator::Kind::Return) facts.returns.push_back({index, id});
        for (const Inst& inst : block.insts) {
          if (inst.op == Op::Call) facts_[inst.mods.aux].calls.push_back({index, id});
        }
      }
    }
  }

  void run() {
    while (!open_.empty()) {
      const BlockRef place = open_.back();
      open_.pop_back();
      update(place);
    }
    for (u32 index = 0; index < functions_.size(); ++index) {
      for (BlockId id = 0; !masks_[index].empty() && id < facts_[index].liveIn.size(); ++id)
        prune({index, id});
    }
  }

 private:
  struct BlockRef {
    u32 function;
    BlockId block;
  };

  struct Facts {
    std::vector<bool> isMask;
    std::vector<std::vector<BlockId>> predecessors;
    std::vector<Live> liveIn;
    std::vector<BlockRef> calls, returns;
    bool readOnEntry = false, readOnReturn = false;  ///< Of the current group.
  };

  ir::Block& blockAt(BlockRef place) const {
    return functions_[place.function].blocks[place.block];
  }
  ir::RegId groupOf(u32 function) const { return masks_[function][0]; }

  void note(bool& fact, const std::vector<BlockRef>& affected) {
    if (!std::exchange(fact, true)) open_.insert(open_.end(), affected.begin(), affected.end());
  }

  void insert(Live& live, ir::RegId mask) {
    if (!sets_.contains(live, mask)) live = sets_.unite(live, sets_.of(mask));
  }

  /// Returns whether it was there.
  bool erase(Live& live, ir::RegId mask) {
    if (!sets_.contains(live, mask)) return false;
    live = sets_.subtract(live, sets_.of(mask));
    return true;
  }

  Live liveOut(BlockRef place) {
    const Facts& facts = facts_[place.function];
    const ir::Terminator& end = blockAt(place).end;
    Live live = Live::Empty;
    for (const BlockId next : end.successors()) live = sets_.unite(live, facts.liveIn[next]);
    if (end.kind == ir::Terminator::Kind::Return && facts.readOnReturn)
      insert(live, groupOf(place.function));
    return live;
  }

  /// Takes `live` from after an instruction to before it. Returns whether it writes a dead mask.
  bool stepBack(u32 function, const Inst& inst, Live& live) {
    const std::vector<bool>& isMask = facts_[function].isMask;
    if (inst.op == Op::Call) {
      Facts& callee = facts_[inst.mods.aux];
      if (erase(live, groupOf(function))) note(callee.readOnReturn, callee.returns);
      if (callee.readOnEntry) insert(live, groupOf(function));
    }
    const bool dead =
        !inst.dsts.empty() && isMask[inst.dsts[0].id()] && !erase(live, inst.dsts[0].id());
    for (const ir::Operand& src : inst.srcs) {
      if ((!dead || inst.op == Op::WarpSync) && src.isReg && isMask[src.id()])
        insert(live, src.id());
    }
    return dead;
  }

  void update(BlockRef place) {
    Facts& facts = facts_[place.function];
    Live live = liveOut(place);
    const std::vector<Inst>& insts = blockAt(place).insts;
    for (auto inst = insts.rbegin(); inst != insts.rend(); ++inst)
      stepBack(place.function, *inst, live);
    live = sets_.unite(facts.liveIn[place.block], live);
    if (live == facts.liveIn[place.block]) return;
    if (place.block == 0 && sets_.contains(live, groupOf(place.function)))
      note(facts.readOnEntry, facts.calls);
    facts.liveIn[place.block] = live;
    for (const BlockId before : facts.predecessors[place.block])
      open_.push_back({place.function, before});
  }

  void prune(BlockRef place) {
    Live live = liveOut(place);
    std::vector<Inst> kept;
    std::vector<Inst>& insts = blockAt(place).insts;
    for (size_t index = insts.size(); index-- > 0;) {
      Inst& inst = insts[index];
      if (stepBack(place.function, inst, live)) {
        if (inst.op != Op::WarpSync) continue;
        inst.dsts.clear();
      }
      kept.push_back(std::move(inst));
    }
    std::ranges::reverse(kept);
    insts = std::move(kept);
  }

  std::span<ir::Function> functions_;
  std::span<const std::vector<ir::RegId>> masks_;
  std::vector<Facts> facts_;
  ir::SharedSets sets_;
  std::vector<BlockRef> open_;
};

}  // namespace

void dropUnreadGroups(std::span<ir::Function> functions,
                      std::span<const std::vector<ir::RegId>> masks) {
  Pruner(functions, masks).run();
}

}  // namespace margay::sass
