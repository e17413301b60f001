// Instructions that exchange values between the lanes of a warp.
#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/recipes/lanes.h"

namespace margay::ptx {
namespace {

using ir::Op;
using namespace ir::recipes;

/// Without `.sync`, the members are the lanes that happen to run together.
ir::Operand readMembers(Context& context, size_t index) {
  return context.take("sync") ? context.read(index, Type::B32)
                              : activeMask(context.builder()).operand();
}

ir::Operand requireMembers(Context& context, size_t index) {
  context.require("sync");
  return context.read(index, Type::B32);
}

/// Writes `d` or `d|p`.
void writeWithPredicate(Context& context, const std::pair<Expr, Expr>& results) {
  const auto [first, second] = context.pair(0);
  context.write(*first, Type::B32, results.first.operand());
  if (second) context.write(*second, Type::Pred, results.second.operand());
}

void lowerShuffle(Context& context) {
  static constexpr Choice<ir::ShuffleMode> kModes[] = {{"idx", ir::ShuffleMode::Index},
                                                       {"up", ir::ShuffleMode::Up},
                                                       {"down", ir::ShuffleMode::Down},
                                                       {"bfly", ir::ShuffleMode::Butterfly}};
  const ir::ShuffleMode mode = context.require(kModes, "a mode");
  const Type type = context.takeType({Type::B32});
  const ir::Operand members = readMembers(context, 4), value = context.read(1, type),
                    lane = context.read(2, type), clamp = context.read(3, type);
  writeWithPredicate(context, shuffle(context.builder(), members, mode, value, lane, clamp));
}

void lowerVote(Context& context) {
  static constexpr Choice<std::optional<Vote>> kModes[] = {
      {"ballot", std::nullopt}, {"any", Vote::Any}, {"all", Vote::All}, {"uni", Vote::Same}};
  ir::Builder& builder = context.builder();
  const std::optional<Vote> mode = context.require(kModes, "a mode");
  const Type type = context.takeType({mode ? Type::Pred : Type::B32});
  ir::Operand members = readMembers(context, 2);
  // Lanes that a constant mask wrongly leaves out still vote on the GPU.
  if (!members.isReg && members.bits != kAllLanes) {
    context.function().origin().voteMask = static_cast<LaneMask>(members.bits);
    members = (activeMask(builder) | members).operand();
  }
  const ir::Operand vote = context.read(1, Type::Pred);
  const ir::Operand ayes =
      mode == Vote::All ? ir::imm32(0) : ballot(builder, members, vote).operand();
  context.write(0, type, mode ? outcome(builder, members, *mode, vote, ayes).operand() : ayes);
}

void lowerMatch(Context& context) {
  static constexpr Choice<bool> kModes[] = {{"any", false}, {"all", true}};
  const bool all = context.require(kModes, "a mode");
  const Type type = context.takeType({Type::B32, Type::B64});
  const ir::Operand members = requireMembers(context, 2), value = context.read(1, type);
  if (all) return writeWithPredicate(context, matchAll(context.builder(), members, value));
  context.write(0, Type::B32, matchAny(context.builder(), members, value).operand(), Fit::Wider);
}

void lowerFloatRedux(Context& context, bool least) {
  const Type type = context.takeType({Type::F32});
  const ir::Operand members = requireMembers(context, 2);
  const Expr value(context.builder(), ir::Type::F32, context.read(1, type));
  const Expr best =
      floatExtremum(context.builder(), members, context.take("abs") ? abs(value) : value, least,
                    context.take("NaN"));
  context.write(0, type, best.operand());
}

void lowerRedux(Context& context) {
  using ir::AtomicOp;
  static constexpr Choice<AtomicOp> kOperations[] = {
      {"add", AtomicOp::Add}, {"min", AtomicOp::Min}, {"max", AtomicOp::Max},
      {"and", AtomicOp::And}, {"or", AtomicOp::Or},   {"xor", AtomicOp::Xor}};
  const AtomicOp op = context.require(kOperations, "an operation");
  if ((op == AtomicOp::Min || op == AtomicOp::Max) && context.peekType() == Type::F32)
    return lowerFloatRedux(context, op == AtomicOp::Min);
  const Type type =
      context.takeType(op >= AtomicOp::And ? TypeSet{Type::B32} : TypeSet{Type::U32, Type::S32});
  context.write(
      0, type,
      context.builder().value(Op::Redux, {.type = irType(type), .aux = static_cast<u32>(op)},
                              {requireMembers(context, 2), context.read(1, type)}));
}

void lowerElect(Context& context) {
  ir::Builder& builder = context.builder();
  if (!context.pair(0).second)
    context.fail(context.operand(0), "expected two results, as in 'd|p'");
  writeWithPredicate(context, elect(builder, ballot(builder, requireMembers(context, 1))));
}

void lowerActiveMask(Context& context) {
  context.write(0, context.takeType({Type::B32}), activeMask(context.builder()).operand());
}

constexpr Opcode kOpcodes[] = {
    {"shfl", lowerShuffle}, {"vote", lowerVote},   {"match", lowerMatch},
    {"redux", lowerRedux},  {"elect", lowerElect}, {"activemask", lowerActiveMask},
};

}  // namespace

std::span<const Opcode> warpOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
