// Blocks, edges and phis, under masks. See analysis/flow.h for the scheme.
#include "jit/analysis/emitters.h"
#include "jit/lower/calls.h"

namespace margay::jit {
namespace {

using x86::kActive;

struct Edge {
  BlockId target;
  Reg lanes;
};

class ControlLowering {
 public:
  explicit ControlLowering(Lowering& lowering)
      : l_(lowering),
        b_(lowering.b),
        graph_(lowering.graph),
        flow_(lowering.shapes.flow()),
        slots_(graph_.blocks.size()),
        bodies_(graph_.blocks.size(), kNone),
        neverEmpty_(graph_.blocks.size()),
        phiRegs_(graph_.nodes.size()) {
    size_t offset = sizeof(Frame);
    for (BlockId id = 0; id < graph_.blocks.size(); ++id) {
      if (flow_.gathers(id))
        slots_[id] = x86::inFrame(std::exchange(offset, offset + sizeof(LaneMask)));
    }
  }

  void run() {
    // Endings stay apart until the last, since a block before a loop gains hoisted code later.
    std::vector<std::vector<x86::Inst>> endings(graph_.blocks.size());
    for (BlockId id = 0; id < graph_.blocks.size(); ++id) {
      if (!graph_.blocks[id].reachable || flow_.onlyExits(id)) continue;
      l_.block = id;
      l_.values.moveTo(id);
      b_.appendTo(&l_.bodies[id]);
      begin(id);
      for (ValueId node : graph_.blocks[id].nodes) {
        if (!isFusedCondition(node) && !l_.speculation.isDeferred(node)) lowerNode(l_, node);
      }
      l_.restFloatMode();
      b_.appendTo(&endings[id]);
      end(id);
    }
    std::vector<x86::Inst>& code = b_.function().code;
    for (BlockId id = 0; id < graph_.blocks.size(); ++id) {
      code.insert(code.end(), l_.bodies[id].begin(), l_.bodies[id].end());
      code.insert(code.end(), endings[id].begin(), endings[id].end());
    }
    b_.appendTo(&code);
    b_.mark(l_.finish);
    b_.emit({.code = Code::Finish});
  }

 private:
  bool isFusedCondition(ValueId id) const {
    return id == graph_.blocks[l_.block].condition && graph_[id].block == l_.block &&
           graph_[id].uses == 1 && isScalarCompare(l_, id);
  }

  /// Whether running a block with no lanes costs less than a badly predicted jump over it.
  bool isCheapWhenEmpty(BlockId id) const {
    constexpr size_t kMostNodes = 3;
    const GraphBlock& block = graph_.blocks[id];
    if (block.end.kind != ir::Terminator::Kind::Jump ||
        block.end.targets[0] != flow_.firstWaiting(id))
      return false;
    return !block.nodes.empty() &&
           block.nodes.size() + graph_.blocks[block.end.targets[0]].phis.size() <= kMostNodes + 1 &&
           std::ranges::all_of(block.nodes, [&](ValueId n) {
             return graph_[n].kind == Node::Kind::Pure && hasEmitter(graph_[n]);
           });
  }

  void begin(BlockId id) {
    b_.mark(id);
    if (flow_.gathers(id)) {
      b_.move(kActive, b_.scalar(Code::Or, 4, b_.load(4, slots_[id]), kActive));
      b_.store(4, slots_[id], b_.constant(0));
    }
    if (flow_.mayBeEmpty(id) && !neverEmpty_[id] && !isCheapWhenEmpty(id))
      b_.branch(Condition::Disjoint, 4, kActive, kActive, l_.skipLabel());
    if (bodies_[id] != kNone) b_.mark(bodies_[id]);
  }

  void end(BlockId id) {
    const GraphBlock& block = graph_.blocks[id];
    if (block.end.kind == ir::Terminator::Kind::Exit) return flowOn({{kNone, kActive}});
    const BlockId first = block.end.targets[0], second = block.end.targets[1];
    if (block.end.kind == ir::Terminator::Kind::Jump)
      return graph_.isHeader(first) ? loopTo(first) : flowOn({{first, kActive}});
    if (l_.shapes[block.condition].isUniform()) return branchUniformly(block);
    const Reg bits = l_.values.bits(block.condition);
    if (branchMostlyAsOne(first, second, bits)) return;
    const Reg taken = b_.activeLanes(bits, true);
    flowOn({{first, taken}, {second, b_.activeLanes(bits, false)}});
  }

  /// Most warps go one way at a branch that may diverge, such as a bounds guard or an `if` on the
  /// thread's number. If the later target is next in line, they need not touch its waiting lanes.
  bool branchMostlyAsOne(BlockId first, BlockId second, Reg bits) {
    const BlockId waiting = flow_.firstWaiting(l_.block);
    const bool firstIsNear = flow_.onlyExits(second) || (!flow_.onlyExits(first) && first < second);
    const BlockId near = firstIsNear ? first : second, far = firstIsNear ? second : first;
    const bool leaves = flow_.onlyExits(far);
    if (near == far || flow_.onlyExits(near) || graph_.blocks[near].predecessors.size() > 1 ||
        flow_.gathers(near) || !graph_.blocks[near].phis.empty() ||
        (leaves ? waiting != kNone : waiting <= far) || isCheapWhenEmpty(near)) {
      return false;
    }
    if (!leaves) {
      for (const x86::PhiMove& move : phiMoves(far)) b_.move(move.phi, move.source);
    }
    const Reg staying = b_.activeLanes(bits, firstIsNear);
    b_.branch(Condition::Disjoint, 4, staying, staying, leaves ? l_.finish : bodyOf(far));
    if (leaves) {
      const Label some = b_.newLabel();
      b_.branch(Condition::NotEqual, 4, staying, kActive, some);
      b_.mark(some, true);
      follow({kNone, b_.scalar(Code::Xor, 4, staying, kActive)}, near);
      b_.move(kActive, staying);
      b_.jump(near);
    } else {
      b_.store(4, slots_[far], b_.scalar(Code::Xor, 4, staying, kActive));
      b_.move(kActive, staying);
    }
    b_.jump(near);
    neverEmpty_[near] = true;
    return true;
  }

  /// Past the start of a block, where it takes in the lanes that wait for it.
  Label bodyOf(BlockId id) {
    if (bodies_[id] == kNone) bodies_[id] = b_.newLabel();
    return bodies_[id];
  }

  void branchUniformly(const GraphBlock& block) {
    const auto branchIf = [&](bool holds, Label label) {
      if (!isFusedCondition(block.condition)) {
        const Reg bits = l_.values.bits(block.condition);
        return b_.branch(holds ? Condition::Overlap : Condition::Disjoint, 4, bits, bits, label);
      }
      const Node& test = graph_[block.condition];
      const auto compare =
          static_cast<ir::Compare>(static_cast<u8>(test.mods.compare) ^ (holds ? 0 : 7));
      const Reg left = l_.values.base(test.args[0]);
      b_.branch(conditionOf(compare, ir::isSigned(test.mods.type)), l_.values.sizeOf(test.args[0]),
                left, l_.values.base(test.args[1]), label);
    };
    const auto [near, far] = std::minmax(block.end.targets[0], block.end.targets[1]);
    const bool farIfTrue = far == block.end.targets[0];
    if (!flow_.onlyExits(far) && graph_.blocks[far].phis.empty() &&
        far <= flow_.firstWaiting(l_.block)) {
      branchIf(farIfTrue, far);
    } else {
      const Label other = b_.newLabel();
      branchIf(!farIfTrue, other);
      const Values::Skippable arm(l_.values, false);
      flowOn({{far, kActive}});
      b_.mark(other);
    }
    const Values::Skippable arm(l_.values, false);
    flowOn({{near, kActive}});
  }

  bool exits(const Edge& edge) const {
    return edge.target == kNone || flow_.onlyExits(edge.target);
  }

  /// Sends the active lanes down their edges, and goes to the earliest block that has lanes.
  void flowOn(std::initializer_list<Edge> edges) {
    BlockId next = flow_.firstWaiting(l_.block);
    for (const Edge& edge : edges) next = exits(edge) ? next : std::min(next, edge.target);
    if (next == kNone) return b_.jump(l_.finish);
    Reg continuing = b_.constant(0);
    for (const Edge& edge : edges) {
      if (edge.target == next) continuing = edge.lanes;
      const bool leavesLoop = edges.size() > 1 && !graph_.inLoopsOf(l_.block, edge.target);
      if (!leavesLoop || exits(edge) || graph_.blocks[edge.target].phis.empty()) {
        follow(edge, next);
        continue;
      }
      const Label nobodyLeft = b_.newLabel();
      b_.branch(Condition::Disjoint, 4, edge.lanes, edge.lanes, nobodyLeft);
      const Values::Skippable arm(l_.values, false);
      follow(edge, next);
      b_.mark(nobodyLeft);
    }
    if (continuing != kActive) b_.move(kActive, continuing);
    b_.jump(next);
  }

  void follow(const Edge& edge, BlockId next) {
    if (exits(edge)) {
      for (size_t field : {offsetof(Frame, lanes), offsetof(Frame, live)}) {
        b_.store(4, x86::inFrame(field),
                 b_.scalar(Code::AndNot, 4, edge.lanes, b_.load(4, x86::inFrame(field))));
      }
      return;
    }
    if (flow_.waitsDuring(edge.target, l_.block)) {
      blendPhis(edge);
    } else {
      for (const x86::PhiMove& move : phiMoves(edge.target)) b_.move(move.phi, move.source);
    }
    if (edge.target == next) return;
    const Pointer slot = slots_[edge.target];
    b_.store(4, slot,
             flow_.waitsDuring(edge.target, l_.block)
                 ? b_.scalar(Code::Or, 4, b_.load(4, slot), edge.lanes)
                 : edge.lanes);
  }

  void loopTo(BlockId header) {
    const bool repeats = header <= l_.block;
    if (repeats) checkBudget(graph_.loopOf(header)->polling);
    // Code that is hoisted here later goes before the ending, and may use the forms made now.
    std::vector<x86::Inst>* ending = repeats ? nullptr : b_.appendTo(&l_.bodies[l_.block]);
    std::vector<x86::PhiMove> moves = phiMoves(header);
    if (!repeats) b_.appendTo(ending);
    b_.emit({.code = Code::LoopJump, .imm = std::ssize(b_.function().phiMoves), .label = header});
    b_.function().phiMoves.push_back(std::move(moves));
  }

  void checkBudget(ir::Polling polling) {
    using machine::Budget;
    const bool polls = polling != ir::Polling::No;
    const Label spent = b_.newLabel(), again = b_.newLabel();
    b_.emit({.code = Code::CheckBudget,
             .src = {b_.constant(static_cast<u64>(Budget::cost(polling))), kNone, kNone, kNone},
             .imm = static_cast<s64>(offsetof(ExecutionContext, budget) +
                                     (polls ? offsetof(Budget, polls) : offsetof(Budget, loops))),
             .label = spent});
    b_.mark(spent, true);
    suspend(l_, polls ? machine::Stop::Kind::Poll : machine::Stop::Kind::Yield, kNone);
    b_.jump(again);
    b_.mark(again);
  }

  /// The registers of a phi, or of one of its arguments in the phi's form.
  std::vector<Reg> regsOf(ValueId phi, ValueId value) {
    std::vector<Reg> regs;
    if (graph_[phi].cls == ir::RegClass::Pred) return {l_.values.bits(value)};
    if (l_.shapes[phi].isLinear()) {
      for (u32 row = 0; row < l_.values.baseCount(phi); ++row)
        regs.push_back(l_.isFlatFloat(phi)
                           ? l_.values.slicesFor(phi, value)[l_.geometry.firstSliceOf(row)].low
                           : l_.values.base(value, row));
      return regs;
    }
    const Slices slices = l_.values.slicesFor(phi, value);
    for (u32 s = 0; s < l_.geometry.slices; ++s) {
      regs.push_back(slices[s].low);
      if (slices[s].isWide()) regs.push_back(slices[s].high);
    }
    return regs;
  }

  const std::vector<Reg>& phiRegs(ValueId phi) {
    std::vector<Reg>& regs = phiRegs_[phi];
    if (!regs.empty()) return regs;
    const auto fresh = [&](bool vector) {
      return regs.emplace_back(vector ? b_.newVector() : b_.newScalar());
    };
    if (graph_[phi].cls == ir::RegClass::Pred) {
      l_.values.defineBits(phi, fresh(false));
    } else if (l_.isFlatFloat(phi)) {
      for (u32 row = 0; row < l_.values.baseCount(phi); ++row) fresh(true);
      l_.values.defineSlices(phi, l_.flatSlices(phi, regs));
    } else if (l_.shapes[phi].isLinear()) {
      Bases bases{};
      for (u32 row = 0; row < l_.values.baseCount(phi); ++row) bases[row] = fresh(false);
      l_.values.defineBases(phi, bases);
    } else {
      l_.values.defineSlices(phi, l_.eachSlice([&](u32) {
        const Reg low = fresh(true);
        return Slice{low, l_.values.sizeOf(phi) == 8 ? fresh(true) : kNone};
      }));
    }
    return regs;
  }

  std::vector<x86::PhiMove> movesOf(ValueId phi) {
    const std::vector<BlockId>& sources = graph_.blocks[graph_[phi].block].predecessors;
    const auto edge =
        static_cast<size_t>(std::ranges::lower_bound(sources, l_.block) - sources.begin());
    std::vector<x86::PhiMove> moves;
    for (Reg source : regsOf(phi, graph_[phi].args[edge]))
      moves.push_back({phiRegs(phi)[moves.size()], source});
    return moves;
  }

  std::vector<x86::PhiMove> phiMoves(BlockId target) {
    std::vector<x86::PhiMove> moves;
    for (ValueId phi : graph_.blocks[target].phis)
      std::ranges::copy(movesOf(phi), std::back_inserter(moves));
    return moves;
  }

  void blendPhis(const Edge& edge) {
    const Slices masks =
        edge.lanes == kActive ? l_.values.active() : l_.values.predicateOf(edge.lanes);
    for (ValueId phi : graph_.blocks[edge.target].phis)
      blend(l_, phi, movesOf(phi), edge.lanes, masks);
  }

  Lowering& l_;
  Builder& b_;
  const Graph& graph_;
  const Flow& flow_;
  std::vector<Pointer>
      slots_;  ///< Where lanes wait for each block that gathers. Zero when none do.
  std::vector<Label> bodies_;
  std::vector<bool> neverEmpty_;  ///< Whether the only way into a block has tested for lanes.
  std::vector<std::vector<Reg>> phiRegs_;
};

}  // namespace

void lowerControl(Lowering& lowering) { ControlLowering(lowering).run(); }

}  // namespace margay::jit
