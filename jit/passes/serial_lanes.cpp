#include "jit/passes/serial_lanes.h"

#include "emulator/ir/analysis/live_registers.h"
#include "emulator/ir/passes/passes.h"
#include "jit/passes/serial_costs.h"

namespace margay::jit {
namespace {

using ir::Compare;
using ir::imm32;
using ir::Op;
using ir::Operand;
using ir::Type;

/// Machine code notes which lanes are together, and later gathers them again. If that is all that
/// it does with those masks, a kernel without other collective ops cannot tell whether it happens.
bool onlyReconverges(const Graph& graph) {
  return std::ranges::none_of(graph.nodes, [&](const Node& node) {
    return node.uses != 0 && node.op != Op::Reconverge && node.kind != Node::Kind::Result &&
           std::ranges::any_of(node.args, [&](ValueId arg) {
             return graph[arg].op == Op::ActiveMask || graph[arg].op == Op::Reconverge;
           });
  });
}

bool isFasterSerial(const Graph& graph, const Shapes& shapes) {
  // A list is taken to have this many rounds, in which this many lanes are busy on average.
  constexpr u32 kRounds = 16, kBusyLanes = 14, kMostBlocks = 256;
  const std::vector<ir::Loop>& loops = graph.kernel.loops;
  if (loops.empty() || graph.blocks.size() > kMostBlocks) return false;
  std::vector<bool> innermost(loops.size(), true);
  for (const ir::Loop& loop : loops) {
    // A search is better off in vectors, where 32 dependent loads wait for memory at once.
    if (loop.polling != ir::Polling::No) return false;
    if (loop.parent != kNone) innermost[loop.parent] = false;
  }
  SerialCosts lists{.ignoresConvergence = onlyReconverges(graph)}, rest = lists;
  for (BlockId id = 0; id < graph.blocks.size(); ++id) {
    const u32 loop = graph.kernel.loopOf[id];
    const bool inList = loop != kNone && innermost[loop];
    if (inList && graph.isHeader(id) && !diverges(graph, shapes, loops[loop])) return false;
    if (!(inList ? lists : rest).add(graph, shapes, id)) return false;
  }
  return lists.walks && kRounds * kBusyLanes * lists.scalar + kWarpSize * rest.scalar <
                            kRounds * lists.vector + rest.vector;
}

}  // namespace

Operand pickLane(ir::Builder& b, const Operand& left, BlockId chosen, BlockId others) {
  const Operand below = b.value(Op::Add, Type::U32, {left, imm32(~0U)});
  const Operand upTo = b.value(Op::Xor, Type::U32, {left, below});
  const Operand count =
      b.value(Op::Add, Type::U32, {b.value(Op::Popc, Type::U32, {upTo}), imm32(~0U)});
  const Operand lane = b.value(Op::And, Type::U32, {count, imm32(kWarpSize - 1)});
  b.emit(Op::And, {.type = Type::U32}, {left}, {left, below});
  b.branch(b.compare(Compare::Eq, Type::U32, b.special(ir::Special::LaneId), lane), chosen, others);
  return lane;
}

std::optional<ir::Kernel> serialiseLanes(const Graph& graph, const Shapes& shapes) {
  if (!isFasterSerial(graph, shapes)) return std::nullopt;
  const ir::Kernel& kernel = graph.kernel;
  ir::Program program = static_cast<const ir::Program&>(kernel);
  ir::Builder b(program);
  const BlockId pick = b.newBlock(), enter = b.newBlock(), next = b.newBlock(), done = b.newBlock();
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) program.blocks[id].insts.clear();

  b.moveTo(0);
  const Operand left = b.value(Op::ActiveMask, Type::U32, {});
  b.jump(pick);
  b.moveTo(pick);
  const Operand lane = pickLane(b, left, enter, next);
  b.moveTo(next);
  b.branch(b.compare(Compare::Ne, Type::U32, left, imm32(0)), pick, done);

  b.moveTo(enter);
  const std::vector<ir::RegId> unset = ir::LiveRegisters(kernel).at(0);
  for (ir::RegId reg : unset) {
    const ir::RegClass cls = kernel.registers[reg].cls;
    b.assign(Operand::reg(cls, reg), Operand::imm(cls, 0));
  }
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    const BlockId place = id == 0 ? enter : id;  // Nothing jumps to the first block.
    b.moveTo(place);
    for (const ir::Inst& inst : kernel.blocks[id].insts) {
      b.setOrigin(inst.origin);
      if (inst.op == Op::Reconverge || inst.op == Op::ActiveMask) continue;
      if (inst.op != Op::Special) {
        b.emit(inst.op, inst.mods, inst.dsts, inst.srcs);
        continue;
      }
      const Operand lanes = b.reg(inst.dsts[0].cls);
      b.emit(inst.op, inst.mods, {lanes}, {});
      b.emit(Op::ReadLane, {.type = ir::typeOf(lanes.cls)}, inst.dsts, {lanes, lane});
    }
    program.blocks[place].end = kernel.blocks[id].end;
    if (kernel.blocks[id].end.kind == ir::Terminator::Kind::Exit) b.jump(next);
  }
  return ir::restructure(std::move(program));
}

}  // namespace margay::jit
