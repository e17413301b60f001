// Finds the loops of any control-flow graph and gives each one entry, one latch and exits of its
// own. A cycle with several entries gets a new header, which dispatches on a register that each
// edge sets. That covers `goto`, and also calls that were not inlined, whose returns are jumps.
// Loops that nest very deeply become one loop in the same way, since every later pass takes time in
// proportion to the depth.
#include <algorithm>
#include <queue>

#include "emulator/ir/builder.h"
#include "emulator/ir/passes/passes.h"

namespace margay::ir {
namespace {

/// In blocks, once round.
constexpr u32 kShortLoop = 32;

class Structurer {
 public:
  explicit Structurer(Kernel& kernel) : kernel_(kernel), builder_(kernel) {}

  void run() {
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id) nodes_.push_back({.rank = id});
    entry_ = addJump(0, kNone, 0);
    std::vector<Level> levels{{kNone, 0, reachable()}};
    while (!levels.empty()) {
      const Level level = std::move(levels.back());
      levels.pop_back();
      for (std::vector<BlockId>& cycle : cyclesIn(level)) {
        const u32 loop = makeLoop(cycle, level);
        levels.push_back({loop, level.depth + 1, std::move(cycle)});
      }
    }
    splitExits();
    renumber(order());
  }

 private:
  struct Node {
    u32 rank = 0;  ///< Its place in the guest's order, which breaks ties.
    u32 loop = kNone;
    std::vector<BlockId> predecessors;  ///< May list blocks that no longer lead here.
    u32 visit = 0, lowest = 0;          ///< For Tarjan's algorithm; 0 is unvisited.
    u32 depth = 0, finish = 0;          ///< In that search.
  };

  /// A block that a dispatcher leads to, and the blocks that must go through that to reach it.
  struct Case {
    BlockId target;
    std::vector<BlockId> sources;
  };

  /// The blocks of one loop, or of the whole kernel, whose inner loops are still to be found.
  struct Level {
    u32 loop;
    u32 depth;
    std::vector<BlockId> blocks;
  };

  std::span<BlockId> successors(BlockId id) { return kernel_.blocks[id].end.successors(); }

  BlockId addJump(BlockId target, u32 loop, u32 rank) {
    const BlockId id = builder_.newBlock();
    builder_.moveTo(id);
    builder_.jump(target);
    nodes_.push_back({.rank = rank, .loop = loop});
    nodes_[target].predecessors.push_back(id);
    return id;
  }

  void redirect(BlockId from, BlockId oldTarget, BlockId newTarget) {
    std::ranges::replace(successors(from), oldTarget, newTarget);
    nodes_[newTarget].predecessors.push_back(from);
  }

  std::vector<BlockId> predecessors(BlockId id) {
    std::vector<BlockId> result = nodes_[id].predecessors;
    std::erase_if(result,
                  [&](BlockId from) { return std::ranges::count(successors(from), id) == 0; });
    return result;
  }

  std::vector<BlockId> reachable() {
    std::vector<BlockId> found{entry_, 0};
    for (size_t i = 1; i < found.size(); ++i) {
      for (BlockId target : successors(found[i])) {
        if (nodes_[target].predecessors.empty()) found.push_back(target);
        nodes_[target].predecessors.push_back(found[i]);
      }
    }
    return found;
  }

  /// The strongly connected components that remain of a level once its back edge is cut.
  std::vector<std::vector<BlockId>> cyclesIn(const Level& level) {
    const BlockId header = level.loop == kNone ? kNone : kernel_.loops[level.loop].header;
    std::vector<std::vector<BlockId>> cycles;
    std::vector<BlockId> open;
    std::vector<std::pair<BlockId, u32>> path;
    u32 clock = 0;
    const auto enter = [&](BlockId id) {
      nodes_[id].visit = nodes_[id].lowest = ++clock;
      nodes_[id].depth = static_cast<u32>(path.size());
      open.push_back(id);
      path.emplace_back(id, 0);
    };
    for (BlockId id : level.blocks) nodes_[id].visit = 0;
    // Only a search from the header finds the guest's own back edges.
    if (level.depth >= kFaithfulDepth) enter(header);
    for (BlockId root : level.blocks) {
      if (path.empty() && nodes_[root].visit == 0) enter(root);
      while (!path.empty()) {
        const auto [id, edge] = path.back();
        Node& node = nodes_[id];
        if (edge < successors(id).size()) {
          ++path.back().second;
          const BlockId next = successors(id)[edge];
          if (next == header || nodes_[next].loop != level.loop) continue;
          if (nodes_[next].visit == 0) {
            enter(next);
          } else {
            node.lowest = std::min(node.lowest, nodes_[next].visit);
          }
          continue;
        }
        path.pop_back();
        node.finish = ++clock;
        if (node.lowest != node.visit) {
          u32& parent = nodes_[path.back().first].lowest;
          parent = std::min(parent, node.lowest);
          continue;
        }
        std::vector<BlockId> component;
        do {
          component.push_back(open.back());
          nodes_[open.back()].visit = kNone;
          open.pop_back();
        } while (component.back() != id);
        if (component.size() > 1 || std::ranges::count(successors(id), id) != 0) {
          cycles.push_back(std::move(component));
        }
      }
    }
    return cycles;
  }

  /// Whether an edge inside a cycle closes a loop that is too deep to be one of its own.
  bool closesDeepLoop(const Level& level, BlockId from, BlockId to) const {
    if (level.depth < kFaithfulDepth || nodes_[to].finish < nodes_[from].finish) return false;
    return level.depth >= 2 * kFaithfulDepth || nodes_[from].depth - nodes_[to].depth > kShortLoop;
  }

  /// Makes a loop of a cycle, and adds the blocks that this takes to the cycle.
  u32 makeLoop(std::vector<BlockId>& cycle, const Level& level) {
    const u32 loop = static_cast<u32>(kernel_.loops.size()), parent = level.loop;
    for (BlockId id : cycle) nodes_[id].loop = loop;
    const auto inside = [&](BlockId id) { return nodes_[id].loop == loop; };
    std::vector<Case> entries;
    for (BlockId id : cycle) {
      if (level.depth < kFaithfulDepth && std::ranges::all_of(nodes_[id].predecessors, inside))
        continue;
      std::vector<BlockId> sources = predecessors(id);
      if (std::ranges::all_of(sources, inside))
        std::erase_if(sources, [&](BlockId from) { return !closesDeepLoop(level, from, id); });
      if (!sources.empty()) entries.push_back({id, std::move(sources)});
    }
    const auto firstNew = static_cast<BlockId>(nodes_.size());
    const BlockId header =
        entries.size() == 1 ? entries[0].target : addDispatcher(entries, loop, parent);

    const std::vector<BlockId> sources = predecessors(header);
    const BlockId preheader = addJump(header, parent, nodes_[header].rank);
    const BlockId latch = addJump(header, loop, nodes_[header].rank);
    for (BlockId from : sources) {
      redirect(from, header, inside(from) ? latch : preheader);
      const OriginId origin = kernel_.blocks[from].end.origin;
      if (inside(from) && origin != kNone) kernel_.blocks[latch].end.origin = origin;
    }
    for (BlockId id = firstNew; id < nodes_.size(); ++id) {
      if (inside(id)) cycle.push_back(id);
    }
    kernel_.loops.push_back({header, latch, parent});
    return loop;
  }

  BlockId addDispatcher(const std::vector<Case>& entries, u32 loop, u32 parent) {
    const Operand choice = builder_.reg(RegClass::B32);
    const u32 rank = nodes_[entries[0].target].rank;
    const BlockId header = builder_.newBlock();
    nodes_.push_back({.rank = rank, .loop = loop});
    std::vector<std::pair<u64, BlockId>> cases;
    for (const auto& [entry, sources] : entries) {
      const auto key = static_cast<u32>(cases.size());
      for (BlockId from : sources) {
        const BlockId setter =
            addJump(header, nodes_[from].loop == loop ? loop : parent, nodes_[from].rank);
        builder_.assign(choice, imm32(key));
        redirect(from, entry, setter);
      }
      cases.emplace_back(key, entry);
    }
    cases.pop_back();
    const auto firstTest = static_cast<BlockId>(nodes_.size());
    builder_.moveTo(header);
    builder_.dispatch(choice, std::move(cases), entries.back().target);
    nodes_.resize(kernel_.blocks.size(), {.rank = rank, .loop = loop});
    for (BlockId target : successors(header)) nodes_[target].predecessors.push_back(header);
    for (BlockId test = firstTest; test < nodes_.size(); ++test) {
      for (BlockId target : successors(test)) nodes_[target].predecessors.push_back(test);
    }
    return header;
  }

  bool isHeader(BlockId id) const {
    return nodes_[id].loop != kNone && kernel_.loops[nodes_[id].loop].header == id;
  }

  void splitExits() {
    const auto count = static_cast<BlockId>(nodes_.size());
    for (BlockId from = 0; from < count; ++from) {
      if (nodes_[from].loop == kNone) continue;
      for (size_t edge = 0; edge < successors(from).size(); ++edge) {
        const BlockId target = successors(from)[edge];
        if (nodes_[target].loop == nodes_[from].loop || isHeader(target)) continue;
        const BlockId landing = addJump(target, nodes_[target].loop, nodes_[from].rank);
        successors(from)[edge] = landing;
      }
    }
  }

  /// A topological order that finishes each loop before it takes a block outside.
  std::vector<BlockId> order() {
    std::vector<u32> waiting(nodes_.size());
    std::vector<BlockId> result{entry_};
    for (size_t i = 0; i < result.size(); ++i) {
      for (BlockId target : successors(result[i])) {
        if (waiting[target]++ == 0) result.push_back(target);
      }
    }
    using Ranked = std::pair<u32, BlockId>;
    std::vector<std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>>> ready(
        kernel_.loops.size() + 1);
    const auto queue = [&](u32 loop) -> auto& { return ready[loop == kNone ? 0 : loop + 1]; };
    result.clear();
    queue(kNone).emplace(0, entry_);
    for (u32 loop = kNone; !queue(loop).empty();) {
      const BlockId id = queue(loop).top().second;
      queue(loop).pop();
      result.push_back(id);
      if (loop != kNone && kernel_.loops[loop].latch == id) {
        loop = kernel_.loops[loop].parent;
        continue;
      }
      for (BlockId target : successors(id)) {
        if (isHeader(target)) loop = nodes_[target].loop;
        if (isHeader(target) || --waiting[target] == 0) {
          queue(nodes_[target].loop).emplace(nodes_[target].rank, target);
        }
      }
    }
    return result;
  }

  void renumber(const std::vector<BlockId>& order) {
    std::vector<BlockId> place(nodes_.size(), kNone);
    std::vector<Block> blocks;
    for (BlockId id : order) {
      place[id] = static_cast<BlockId>(blocks.size());
      blocks.push_back(std::move(kernel_.blocks[id]));
      kernel_.loopOf.push_back(nodes_[id].loop);
    }
    for (Block& block : blocks) {
      for (BlockId& target : block.end.successors()) target = place[target];
    }
    for (Loop& loop : kernel_.loops) {
      loop.header = place[loop.header];
      loop.latch = place[loop.latch];
    }
    kernel_.blocks = std::move(blocks);
  }

  Kernel& kernel_;
  Builder builder_;
  std::vector<Node> nodes_;
  BlockId entry_ = 0;
};

}  // namespace

void structure(Kernel& kernel) { Structurer(kernel).run(); }

}  // namespace margay::ir
