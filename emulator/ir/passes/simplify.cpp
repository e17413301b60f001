// Tidies what lowering leaves. Needs a verified body; keeps its meaning and its named registers.
#include <algorithm>
#include <utility>

#include "emulator/ir/passes/passes.h"

namespace margay::ir {
namespace {

/// Where a jump to `target` really goes.
BlockId skipEmptyBlocks(const Body& body, BlockId target) {
  constexpr u32 kMostHops = 16;  // A cycle of empty blocks is an endless loop, and must stay one.
  for (u32 hop = 0; hop < kMostHops; ++hop) {
    const Block& block = body.blocks[target];
    if (!block.insts.empty() || block.end.kind != Terminator::Kind::Jump) break;
    target = block.end.targets[0];
  }
  return target;
}

void shortenJumps(Body& body) {
  for (Block& block : body.blocks) {
    Terminator& end = block.end;
    for (BlockId& target : end.successors()) target = skipEmptyBlocks(body, target);
    if (end.kind != Terminator::Kind::Branch) continue;
    if (end.condition.isReg && end.targets[0] != end.targets[1]) continue;
    const BlockId target = end.targets[end.condition.bits != 0 ? 0 : 1];
    end = {Terminator::Kind::Jump, {}, {target, kNone}, end.origin};
  }
}

/// The others keep their order.
void dropUnentered(Body& body, std::span<const u32> edgesIn) {
  std::vector<BlockId> places(body.blocks.size());
  BlockId kept = 0;
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    if (edgesIn[id] != 0) std::swap(body.blocks[places[id] = kept++], body.blocks[id]);
  }
  body.blocks.resize(kept);
  for (Block& block : body.blocks) {
    for (BlockId& target : block.end.successors()) target = places[target];
  }
}

/// Drops unreachable blocks, and appends each block to a predecessor that alone jumps to it.
void joinBlocks(Body& body) {
  std::vector<u32> edgesIn(body.blocks.size());
  std::vector<BlockId> reached{0};
  edgesIn[0] = 1;
  for (size_t i = 0; i < reached.size(); ++i) {
    for (BlockId target : body.blocks[reached[i]].end.successors()) {
      if (edgesIn[target]++ == 0) reached.push_back(target);
    }
  }
  for (BlockId id : reached) {
    Block& block = body.blocks[id];
    while (block.end.kind == Terminator::Kind::Jump && edgesIn[block.end.targets[0]] == 1) {
      edgesIn[block.end.targets[0]] = 0;
      Block next = std::exchange(body.blocks[block.end.targets[0]], {});
      std::ranges::move(next.insts, std::back_inserter(block.insts));
      block.end = next.end;
    }
  }
  dropUnentered(body, edgesIn);
}

class TemporaryCleaner {
 public:
  explicit TemporaryCleaner(Body& body) : body_(body), facts_(body.registers.size()) {
    for (const Block& block : body.blocks) {
      for (const Inst& inst : block.insts) {
        for (const Operand& src : inst.srcs) {
          if (src.isReg) ++facts_[src.id()].uses;
        }
      }
      if (block.end.condition.isReg) ++facts_[block.end.condition.id()].uses;
    }
  }

  void clean(Block& block) {
    std::vector<bool> removed(block.insts.size());
    forwardResults(block, removed);
    dropUnused(block, removed);
    size_t index = 0;
    std::erase_if(block.insts, [&](const Inst&) { return removed[index++]; });
  }

 private:
  /// Times count instructions across all blocks, so that what an earlier block left is stale.
  struct Facts {
    u32 uses = 0;
    size_t written = 0;
    size_t read = 0;
  };

  bool isTemporary(const Operand& v) const {
    return v.isReg && body_.registers[v.id()].name.empty();
  }

  /// Turns `t = op; r = t` into `r = op`.
  void forwardResults(Block& block, std::vector<bool>& removed) {
    const size_t start = now_ + 1;
    for (Inst& inst : block.insts) {
      ++now_;
      if (inst.op == Op::Mov && isTemporary(inst.srcs[0])) {
        const Facts& from = facts_[inst.srcs[0].id()];
        Facts& to = facts_[inst.dsts[0].id()];
        if (from.uses == 1 && from.written >= start && to.written < from.written &&
            to.read <= from.written) {
          std::ranges::replace(block.insts[from.written - start].dsts, inst.srcs[0], inst.dsts[0]);
          to.written = from.written;
          removed[now_ - start] = true;
          continue;
        }
      }
      for (const Operand& src : inst.srcs) {
        if (src.isReg) facts_[src.id()].read = now_;
      }
      for (const Operand& dst : inst.dsts) facts_[dst.id()].written = now_;
    }
  }

  void dropUnused(Block& block, std::vector<bool>& removed) {
    const auto unused = [&](const Operand& v) {
      return isTemporary(v) && facts_[v.id()].uses == 0;
    };
    for (size_t i = block.insts.size(); i-- > 0;) {
      const Inst& inst = block.insts[i];
      if (removed[i] || info(inst.op).kind != OpKind::Pure || !unused(inst.dsts[0])) continue;
      removed[i] = true;
      for (const Operand& src : inst.srcs) {
        if (src.isReg) --facts_[src.id()].uses;
      }
    }
  }

  Body& body_;
  std::vector<Facts> facts_;
  size_t now_ = 0;
};

}  // namespace

void simplify(Body& body) {
  shortenJumps(body);
  joinBlocks(body);
  TemporaryCleaner cleaner(body);
  for (Block& block : body.blocks) cleaner.clean(block);
}

}  // namespace margay::ir
