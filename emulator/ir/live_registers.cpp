#include "emulator/ir/live_registers.h"

#include <algorithm>
#include <utility>

#include "emulator/ir/sweeps.h"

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

Set setOf(SharedSets& sets, std::vector<RegId>& registers) {
  std::ranges::sort(registers);
  const Set set = sets.of(registers);
  registers.clear();
  return set;
}

}  // namespace

LiveRegisters::LiveRegisters(const Body& body, std::span<const Operand> returned)
    : sets_(body.registers.size()), live_(body.blocks.size()), crosses_(body.registers.size()) {
  const std::vector<BlockId> order = postorder(body);
  std::vector<u32> placeOf(body.blocks.size(), kNone);
  std::vector<Set> reads(body.blocks.size()), writes(body.blocks.size());
  std::vector<BlockId> seenIn(body.registers.size(), kNone);
  std::vector<RegId> found;
  for (u32 place = 0; const BlockId id : order) {
    placeOf[id] = place++;
    const auto read = [&](const Operand& v) {
      if (!v.isReg || std::exchange(seenIn[v.id()], id) == id) return;
      found.push_back(v.id());
      crosses_[v.id()] = true;
    };
    const Block& block = body.blocks[id];
    for (const Inst& inst : block.insts) {
      std::ranges::for_each(inst.srcs, read);
      for (const Operand& dst : inst.dsts) seenIn[dst.id()] = id;
    }
    read(block.end.condition);
    if (block.end.kind == Terminator::Kind::Return) std::ranges::for_each(returned, read);
    reads[id] = setOf(sets_, found);
  }
  for (const BlockId id : order) {
    for (const Inst& inst : body.blocks[id].insts) {
      for (const Operand& dst : inst.dsts) {
        if (crosses_[dst.id()]) found.push_back(dst.id());
      }
    }
    writes[id] = setOf(sets_, found);
  }

  const std::vector<std::vector<BlockId>> sources = predecessors(body);
  Sweeps sweeps(order.size());
  while (const std::optional<u32> place = sweeps.next()) {
    const BlockId id = order[*place];
    Set live = Set::Empty;
    for (BlockId target : body.blocks[id].end.successors()) live = sets_.unite(live, live_[target]);
    live = sets_.unite(live_[id], sets_.unite(sets_.subtract(live, writes[id]), reads[id]));
    if (std::exchange(live_[id], live) == live) continue;
    for (const BlockId source : sources[id]) {
      if (placeOf[source] != kNone) sweeps.mark(placeOf[source]);
    }
  }
}

std::vector<u32> LiveRegisters::firstLive(std::span<const BlockId> order) {
  std::vector<u32> firsts(crosses_.size(), kNone);
  Set seen = Set::Empty;
  for (u32 index = 0; index < order.size(); ++index) {
    const Set fresh = sets_.subtract(live_[order[index]], seen);
    for (const RegId reg : sets_.members(fresh)) firsts[reg] = index;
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
