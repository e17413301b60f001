// Instructions that exchange values between the lanes of a warp.
#include "emulator/ptx/lower/opcodes.h"

namespace margay::ptx {
namespace {

using ir::Compare;
using ir::imm32;
using ir::Op;

ir::Operand activeMask(ir::Builder& builder) {
  return builder.value(Op::ActiveMask, ir::Type::U32, {});
}

/// Without `.sync`, the members are the lanes that happen to run together.
ir::Operand readMembers(Context& context, size_t index) {
  return context.take("sync") ? context.read(index, Type::B32) : activeMask(context.builder());
}

ir::Operand requireMembers(Context& context, size_t index) {
  context.require("sync");
  return context.read(index, Type::B32);
}

ir::Operand ballot(ir::Builder& builder, ir::Operand members, ir::Operand predicate) {
  return builder.value(Op::Ballot, ir::Type::U32, {members, predicate});
}

/// Writes `d` or `d|p`.
void writeWithPredicate(Context& context, ir::Operand value, ir::Operand predicate) {
  const auto [first, second] = context.pair(0);
  context.write(*first, Type::B32, value);
  if (second) context.write(*second, Type::Pred, predicate);
}

void lowerShuffle(Context& context) {
  static constexpr Choice<ir::ShuffleMode> kModes[] = {{"idx", ir::ShuffleMode::Index},
                                                       {"up", ir::ShuffleMode::Up},
                                                       {"down", ir::ShuffleMode::Down},
                                                       {"bfly", ir::ShuffleMode::Butterfly}};
  ir::Builder& builder = context.builder();
  const ir::ShuffleMode mode = context.require(kModes, "a mode");
  const Type type = context.takeType({Type::B32});
  const ir::Operand value = builder.reg(ir::RegClass::B32),
                    inRange = builder.reg(ir::RegClass::Pred);
  builder.emit(Op::Shuffle, {.type = ir::Type::U32, .aux = static_cast<u32>(mode)},
               {value, inRange},
               {readMembers(context, 4), context.read(1, type), context.read(2, type),
                context.read(3, type)});
  writeWithPredicate(context, value, inRange);
}

void lowerVote(Context& context) {
  enum class Mode : u8 { Ballot, Any, All, Uniform };
  static constexpr Choice<Mode> kModes[] = {
      {"ballot", Mode::Ballot}, {"any", Mode::Any}, {"all", Mode::All}, {"uni", Mode::Uniform}};
  ir::Builder& builder = context.builder();
  const Mode mode = context.require(kModes, "a mode");
  const Type type = context.takeType({mode == Mode::Ballot ? Type::B32 : Type::Pred});
  ir::Operand members = readMembers(context, 2);
  // Lanes that a constant mask wrongly leaves out still vote on the GPU.
  if (!members.isReg && members.bits != kAllLanes) {
    members = builder.value(Op::Or, ir::Type::U32, {members, activeMask(builder)});
  }
  const ir::Operand predicate = context.read(1, Type::Pred);
  const auto test = [&](Compare how, ir::Operand vote) {
    return builder.compare(how, ir::Type::U32, ballot(builder, members, vote), imm32(0));
  };
  switch (mode) {
    case Mode::Ballot: return context.write(0, type, ballot(builder, members, predicate));
    case Mode::Any: return context.write(0, type, test(Compare::Ne, predicate));
    case Mode::All: return context.write(0, type, test(Compare::Eq, builder.logicalNot(predicate)));
    case Mode::Uniform:
      return context.write(0, type,
                           builder.value(Op::Or, ir::Type::Pred,
                                         {test(Compare::Eq, predicate),
                                          test(Compare::Eq, builder.logicalNot(predicate))}));
  }
}

void lowerMatch(Context& context) {
  static constexpr Choice<bool> kModes[] = {{"any", false}, {"all", true}};
  ir::Builder& builder = context.builder();
  const bool all = context.require(kModes, "a mode");
  const Type type = context.takeType({Type::B32, Type::B64});
  const ir::Operand members = requireMembers(context, 2);
  const ir::Operand same = builder.reg(ir::RegClass::B32);
  builder.emit(Op::Match, {.type = irType(type)}, {same}, {members, context.read(1, type)});
  if (!all) return context.write(0, Type::B32, same, Fit::Wider);
  const ir::Operand agree = builder.compare(Compare::Eq, ir::Type::U32, same,
                                            ballot(builder, members, ir::immPred(true)));
  writeWithPredicate(context, builder.select(agree, same, imm32(0)), agree);
}

void lowerRedux(Context& context) {
  using ir::AtomicOp;
  static constexpr Choice<AtomicOp> kOperations[] = {
      {"add", AtomicOp::Add}, {"min", AtomicOp::Min}, {"max", AtomicOp::Max},
      {"and", AtomicOp::And}, {"or", AtomicOp::Or},   {"xor", AtomicOp::Xor}};
  if (context.peekType() == Type::F32) context.unsupported();
  const AtomicOp op = context.require(kOperations, "an operation");
  const Type type =
      context.takeType(op >= AtomicOp::And ? TypeSet{Type::B32} : TypeSet{Type::U32, Type::S32});
  context.write(
      0, type,
      context.builder().value(Op::Redux, {.type = irType(type), .aux = static_cast<u32>(op)},
                              {requireMembers(context, 2), context.read(1, type)}));
}

/// The lowest lane is elected.
void lowerElect(Context& context) {
  ir::Builder& builder = context.builder();
  if (!context.pair(0).second)
    context.fail(context.operand(0), "expected two results, as in 'd|p'");
  const ir::Operand live = ballot(builder, requireMembers(context, 1), ir::immPred(true));
  const ir::Operand leader =
      builder.value(Op::Clz, ir::Type::U32, {builder.value(Op::Brev, ir::Type::U32, {live})});
  writeWithPredicate(
      context, leader,
      builder.compare(Compare::Eq, ir::Type::U32, leader, builder.special(ir::Special::LaneId)));
}

void lowerActiveMask(Context& context) {
  context.write(0, context.takeType({Type::B32}), activeMask(context.builder()));
}

constexpr Opcode kOpcodes[] = {
    {"shfl", lowerShuffle}, {"vote", lowerVote},   {"match", lowerMatch},
    {"redux", lowerRedux},  {"elect", lowerElect}, {"activemask", lowerActiveMask},
};

}  // namespace

std::span<const Opcode> warpOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
