#include "jit/passes/serial_loops.h"

#include <map>
#include <set>

#include "emulator/ir/analysis/live_registers.h"
#include "emulator/ir/builder.h"
#include "emulator/ir/passes/passes.h"
#include "jit/passes/serial_costs.h"
#include "jit/passes/serial_lanes.h"

namespace margay::jit {
namespace {

using ir::Compare;
using ir::imm32;
using ir::Op;
using ir::Operand;
using ir::RegClass;
using ir::Type;

/// The most lanes for which the scalar form of a loop is the faster.
struct BreakEven {
  u32 once = 0;   ///< If each has one round left.
  u32 often = 0;  ///< If they have many. Zero if the loop should have no such form.
};

BreakEven breakEven(const Graph& graph, const Shapes& shapes, const ir::Loop& loop) {
  constexpr u32 kPickLane = 160, kLongest = 256, kMostLanes = 24;
  SerialCosts costs;
  for (BlockId id = loop.header; id <= loop.latch; ++id) {
    if (graph.loopOf(id) != &loop || !costs.add(graph, shapes, id) || costs.nodes > kLongest)
      return {};
  }
  if (!costs.scatters || !diverges(graph, shapes, loop)) return {};
  return {std::min(costs.vector / (costs.scalar + kPickLane), kMostLanes),
          std::min(costs.vector / costs.scalar, kMostLanes)};
}

class SerialCopy {
 public:
  SerialCopy(const ir::Kernel& kernel, const ir::LiveRegisters& live, const ir::Loop& loop,
             ir::Program& program)
      : kernel_(kernel), live_(live), loop_(loop), b_(program) {}

  void add(BreakEven most) {
    const BlockId setUp = b_.newBlock(), pick = b_.newBlock(), enter = b_.newBlock();
    next_ = b_.newBlock();
    way_ = b_.reg(RegClass::B32);
    leaveWhenFew(most, setUp);

    b_.moveTo(setUp);
    const Operand left = b_.value(Op::ActiveMask, Type::U32, {});
    b_.assign(way_, imm32(0));
    b_.jump(pick);

    b_.moveTo(pick);
    lane_ = pickLane(b_, left, enter, next_);
    copyLoop(setUp, enter);

    const BlockId done = b_.newBlock();
    b_.moveTo(next_);
    b_.branch(b_.compare(Compare::Ne, Type::U32, left, imm32(0)), pick, done);
    b_.moveTo(done);
    const BlockId last = exits_.back().second;
    exits_.pop_back();
    exits_.empty() ? b_.jump(last) : b_.dispatch(way_, exits_, last);
  }

 private:
  /// Only a loop that has run a few rounds is taken to have many more: the remainder of an unrolled
  /// one never does.
  void leaveWhenFew(BreakEven most, BlockId serial) {
    constexpr u32 kFirstRounds = 3;
    const auto goOnAbove = [&](Operand limit) {
      const Operand active = b_.value(Op::ActiveMask, Type::U32, {});
      b_.branch(b_.compare(Compare::Gt, Type::U32, b_.value(Op::Popc, Type::U32, {active}), limit),
                loop_.header, serial);
    };
    const Operand rounds = b_.reg(RegClass::B32);
    b_.moveTo(loop_.header - 1);
    b_.assign(rounds, imm32(0));
    goOnAbove(imm32(most.once));
    b_.moveTo(loop_.latch);
    b_.emit(Op::Add, {.type = Type::U32}, {rounds}, {rounds, imm32(1)});
    goOnAbove(b_.select(b_.compare(Compare::Lt, Type::U32, rounds, imm32(kFirstRounds)),
                        imm32(most.once), imm32(most.often)));
  }

  Operand copyOf(const Operand& operand) {
    if (!operand.isReg) return operand;
    const auto [place, fresh] = copies_.try_emplace(operand.id());
    if (fresh) place->second = b_.reg(operand.cls);
    return place->second;
  }

  void readLane(const Operand& into, const Operand& from) {
    if (from.cls != RegClass::Pred)
      return b_.emit(Op::ReadLane, {.type = ir::typeOf(from.cls)}, {into}, {from, lane_});
    const Operand word =
        b_.value(Op::ReadLane, Type::U32, {b_.select(from, imm32(1), imm32(0)), lane_});
    b_.assign(into, b_.compare(Compare::Ne, Type::U32, word, imm32(0)));
  }

  void copyLoop(BlockId setUp, BlockId enter) {
    const auto first = static_cast<BlockId>(b_.body().blocks.size());
    for (BlockId id = loop_.header; id <= loop_.latch; ++id) b_.newBlock();
    for (BlockId id = loop_.header; id <= loop_.latch; ++id) {
      b_.moveTo(first + id - loop_.header);
      for (const ir::Inst& inst : kernel_.blocks[id].insts) copyInst(inst);
    }
    for (BlockId id = loop_.header; id <= loop_.latch; ++id) {
      ir::Terminator end = kernel_.blocks[id].end;
      end.condition = copyOf(end.condition);
      for (BlockId& target : end.successors())
        target = loop_.contains(target) ? first + target - loop_.header : exitTo(target);
      b_.body().blocks[first + id - loop_.header].end = end;
    }
    for (const auto& [reg, copy] : copies_) {
      if (!live_.contains(loop_.header, reg)) continue;
      // Kept apart from the register, which lanes that have finished write their results to.
      const Operand start = b_.reg(copy.cls);
      b_.moveTo(setUp);
      b_.assign(start, Operand::reg(start.cls, reg));
      b_.moveTo(enter);
      readLane(copy, start);
    }
    b_.moveTo(enter);
    b_.jump(first);
  }

  void copyInst(ir::Inst inst) {
    b_.setOrigin(inst.origin);
    for (const Operand& dst : inst.dsts) written_.insert(dst.id());
    if (inst.op == Op::Special)
      return readLane(copyOf(inst.dsts[0]), b_.special(inst.mods.as<ir::Special>()));
    for (auto* operands : {&inst.dsts, &inst.srcs}) {
      for (Operand& operand : *operands) operand = copyOf(operand);
    }
    b_.emit(inst.op, inst.mods, std::move(inst.dsts), std::move(inst.srcs));
  }

  /// A block that hands the lane its results, and notes which way it goes on.
  BlockId exitTo(BlockId target) {
    const BlockId block = b_.newBlock();
    b_.moveTo(block);
    for (ir::RegId reg : written_) {
      if (live_.contains(target, reg)) b_.assign(Operand::reg(copies_[reg].cls, reg), copies_[reg]);
    }
    b_.assign(way_, imm32(static_cast<u32>(exits_.size())));
    exits_.emplace_back(exits_.size(), target);
    b_.jump(next_);
    return block;
  }

  const ir::Kernel& kernel_;
  const ir::LiveRegisters& live_;
  const ir::Loop& loop_;
  ir::Builder b_;
  BlockId next_ = 0;
  Operand lane_, way_;
  std::map<ir::RegId, Operand> copies_;
  std::set<ir::RegId> written_;
  std::vector<std::pair<u64, BlockId>> exits_;
};

}  // namespace

std::optional<ir::Kernel> addSerialLoops(const Graph& graph, const Shapes& shapes) {
  const ir::Kernel& kernel = graph.kernel;
  std::optional<ir::Program> program;
  std::optional<ir::LiveRegisters> live;
  for (const ir::Loop& loop : kernel.loops) {
    const BreakEven most = breakEven(graph, shapes, loop);
    if (most.often == 0 || !graph.blocks[loop.latch].reachable) continue;
    if (!program) {
      program = static_cast<const ir::Program&>(kernel);
      live.emplace(kernel);
    }
    SerialCopy(kernel, *live, loop, *program).add(most);
  }
  return program ? std::optional(ir::restructure(std::move(*program))) : std::nullopt;
}

}  // namespace margay::jit
