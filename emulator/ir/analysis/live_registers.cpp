#include "emulator/ir/analysis/live_registers.h"

#include <algorithm>
#include <utility>

#include "emulator/ir/analysis/sweeps.h"

namespace margay::ir {
namespace {

using Set = SharedSets::Set;

/// The reachable blocks, each after those that it leads to, but for the edges that close cycles.
std::vector<BlockId> postorder(const Body& body) {
  std::vector<BlockId> order;
  std::vector<bool> seen(body.blocks.size());
  seen[0] = true;
  for (std::vector<std::pair<BlockId, u32>> path{{0, 0}}; !path.empty();) {
    const auto [id, edge] = path.back();
    const std::span<const BlockId> targets = body.blocks[id].end.successors();
    if (path.back().second++ == targets.size()) {
      order.push_back(id);
      path.pop_back();
    } else if (!seen[targets[edge]]) {
      seen[targets[edge]] = true;
      path.emplace_back(targets[edge], 0);
    }
  }
  return order;
}

/// The registers that each block reads before it writes them.
class FirstReads {
 public:
  FirstReads(const Body& body, std::span<const Operand> returned) : starts_{0} {
    std::vector<BlockId> seenIn(body.registers.size(), kNone);
    for (BlockId id = 0; id < body.blocks.size(); ++id) {
      const auto read = [&](const Operand& v) {
        if (v.isReg && std::exchange(seenIn[v.id()], id) != id) all_.push_back(v.id());
      };
      const Block& block = body.blocks[id];
      for (const Inst& inst : block.insts) {
        std::ranges::for_each(inst.srcs, read);
        for (const Operand& dst : inst.dsts) seenIn[dst.id()] = id;
      }
      read(block.end.condition);
      if (block.end.kind == Terminator::Kind::Return) std::ranges::for_each(returned, read);
      starts_.push_back(all_.size());
    }
  }

  std::span<const RegId> all() const { return all_; }
  std::span<const RegId> of(BlockId id) const {
    return all().subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }

 private:
  std::vector<RegId> all_;
  std::vector<size_t> starts_;
};

}  // namespace

LiveRegisters::LiveRegisters(const Body& body, std::span<const Operand> returned)
    : ranks_(body.registers.size() + 1), live_(body.blocks.size()) {
  const FirstReads firstReads(body, returned);
  for (const RegId reg : firstReads.all()) ranks_[reg + 1] = 1;
  for (RegId reg = 0; reg < body.registers.size(); ++reg) {
    if (ranks_[reg + 1] != 0) crossing_.push_back(reg);
    ranks_[reg + 1] += ranks_[reg];
  }
  sets_ = SharedSets(crossing_.size());

  struct Facts {
    Set reads = Set::Empty, writes = Set::Empty;
    u32 place = kNone;
  };
  std::vector<Facts> facts(body.blocks.size());
  std::vector<u32> found;
  const auto takeFound = [&] {
    std::ranges::sort(found);
    const Set set = sets_.of(found);
    found.clear();
    return set;
  };
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    for (const RegId reg : firstReads.of(id)) found.push_back(ranks_[reg]);
    facts[id].reads = takeFound();
    for (const Inst& inst : body.blocks[id].insts) {
      for (const Operand& dst : inst.dsts) {
        if (crossesBlocks(dst.id())) found.push_back(ranks_[dst.id()]);
      }
    }
    facts[id].writes = takeFound();
  }

  const std::vector<BlockId> order = postorder(body);
  for (u32 place = 0; place < order.size(); ++place) facts[order[place]].place = place;
  // The edges into each block are a list. An edge's number is twice its block's, plus its side.
  std::vector<u32> firstEdge(body.blocks.size(), kNone), nextEdge(2 * body.blocks.size());
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    if (facts[id].place == kNone) continue;
    for (u32 edge = 2 * id; const BlockId target : body.blocks[id].end.successors()) {
      nextEdge[edge] = std::exchange(firstEdge[target], edge);
      ++edge;
    }
  }
  std::vector<Set> atEnd(body.blocks.size());
  Sweeps sweeps(order.size());
  while (const std::optional<u32> place = sweeps.next()) {
    const BlockId id = order[*place];
    const Set passing = sets_.subtract(atEnd[id], facts[id].writes);
    const Set live = sets_.unite(live_[id], sets_.unite(passing, facts[id].reads));
    if (std::exchange(live_[id], live) == live) continue;
    for (u32 edge = firstEdge[id]; edge != kNone; edge = nextEdge[edge]) {
      const Set grown = sets_.unite(atEnd[edge / 2], live);
      if (std::exchange(atEnd[edge / 2], grown) != grown) sweeps.mark(facts[edge / 2].place);
    }
  }
}

std::vector<RegId> LiveRegisters::registersIn(Set set) const {
  std::vector<RegId> registers = sets_.members(set);
  for (RegId& member : registers) member = crossing_[member];
  return registers;
}

std::vector<u32> LiveRegisters::firstLive(std::span<const BlockId> order) {
  std::vector<u32> firsts(ranks_.size() - 1, kNone);
  Set seen = Set::Empty;
  for (u32 index = 0; index < order.size(); ++index) {
    const Set fresh = sets_.subtract(live_[order[index]], seen);
    for (const RegId reg : registersIn(fresh)) firsts[reg] = index;
    seen = sets_.unite(seen, fresh);
  }
  return firsts;
}

std::vector<std::vector<BlockId>> predecessors(const Body& body) {
  std::vector<std::vector<BlockId>> result(body.blocks.size());
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    for (BlockId target : body.blocks[id].end.successors()) result[target].push_back(id);
  }
  return result;
}

}  // namespace margay::ir
