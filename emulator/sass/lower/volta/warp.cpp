// Instructions that exchange values between the lanes of a warp.
#include "emulator/sass/lower/volta/warp.h"

#include "emulator/recipes/lanes.h"
#include "emulator/recipes/transfers.h"
#include "emulator/sass/lower/opcodes.h"

namespace margay::sass {
namespace {

using ir::Compare;
using ir::Op;
using namespace ir::recipes;

Expr ballot(Context& context, ir::Operand vote, u16 flags) {
  return ir::recipes::ballot(context.builder(), context.kernel().members(), vote, flags);
}

/// The members that the engine is running now. They suffice for a value that all members have.
Expr presentMembers(Context& context) {
  return activeMask(context.builder()) & context.kernel().members();
}

Expr implicitBallot(Context& context, ir::Operand members, ir::Operand vote) {
  return ir::recipes::ballot(context.builder(), members, vote, ir::kImplicit);
}

Expr readLane(Context& context, const Expr& word, const Expr& lane) {
  return word.like(
      context.builder().value(Op::ReadLane, Type::U32, {word.operand(), lane.operand()}));
}

/// Waits for the members that the engine is not running now, since the first may be among them.
Expr wordOfFirstMember(Context& context, const Expr& word) {
  ir::Builder& builder = context.builder();
  const ir::Operand members = context.kernel().members();
  const Expr lane = lowestLane(implicitBallot(context, members, ir::immPred(true)));
  const ir::Operand first = builder.reg(ir::RegClass::B32);
  builder.emit(Op::Shuffle,
               {.type = Type::U32, .flags = ir::kImplicit, .aux = u32(ir::ShuffleMode::Index)},
               {first, builder.reg(ir::RegClass::Pred)},
               {members, word.operand(), lane.operand(), ir::imm32(kWarpSize - 1)});
  return word.like(first);
}

void lowerShuffle(Context& context) {
  using enum ir::ShuffleMode;
  static constexpr Choice<ir::ShuffleMode> kModes[] = {
      {"IDX", Index}, {"UP", Up}, {"DOWN", Down}, {"BFLY", Butterfly}};
  const Operand &predicate = context.next(), &result = context.next();
  const Expr value = context.source(Type::U32), lane = context.source(Type::U32),
             clamp = context.source(Type::U32);
  const auto [moved, inRange] =
      shuffle(context.builder(), context.kernel().members(), context.require(kModes),
              value.operand(), lane.operand(), clamp.operand());
  context.write(predicate, inRange);
  context.write(result, moved);
}

/// The votes that ptxas adds for uniform registers are implicit: they order nothing.
template <u16 kFlags>
void lowerVote(Context& context) {
  static constexpr Choice<Vote> kModes[] = {
      {"ANY", Vote::Any}, {"ALL", Vote::All}, {"EQ", Vote::Same}};
  const Vote mode = context.require(kModes);
  const Operand mask =
      isRegister(context.peek().kind) ? context.next() : Operand{.number = kZeroRegister};
  const Operand& result = context.next();
  const ir::Operand vote = context.source(Type::Pred).operand();
  const ir::Operand ayes = mode == Vote::All && isDiscarded(mask)
                               ? ir::imm32(0)
                               : ballot(context, vote, kFlags).operand();
  context.write(mask, context.expr(Type::U32, ayes));
  if (isDiscarded(result)) return;
  context.write(result,
                outcome(context.builder(), context.kernel().members(), mode, vote, ayes, kFlags));
}

void lowerMatch(Context& context) {
  static constexpr Choice<bool> kAll[] = {{"ANY", false}, {"ALL", true}};
  const bool all = context.require(kAll);
  const Operand predicate = all ? context.nextPredicate() : Operand{};
  const Operand& result = context.next();
  const ir::Operand value = context.source(context.take("U64") ? Type::U64 : Type::U32).operand(),
                    members = context.kernel().members();
  if (!all) return context.write(result, matchAny(context.builder(), members, value));
  const auto [same, agree] = matchAll(context.builder(), members, value);
  context.write(predicate, agree);
  context.write(result, same);
}

void lowerFloatReduction(Context& context) {
  const bool magnitudes = context.has("MINABS") || context.has("MAXABS");
  static constexpr Choice<bool> kLeast[] = {
      {"MIN", true}, {"MINABS", true}, {"MAX", false}, {"MAXABS", false}};
  const Operand& result = context.next();
  const Expr value = context.source(Type::F32);
  context.write(result, floatExtremum(context.builder(), context.kernel().members(),
                                      magnitudes ? abs(value) : value, context.require(kLeast),
                                      context.take("NAN")));
}

void lowerReduction(Context& context) {
  if (context.take("F32")) return lowerFloatReduction(context);
  using enum ir::AtomicOp;
  static constexpr Choice<ir::AtomicOp> kOperations[] = {
      {"SUM", Add}, {"MIN", Min}, {"MAX", Max}, {"OR", Or}, {"XOR", Xor}};
  const auto op = static_cast<u32>(context.take(kOperations).value_or(And));
  const Operand& result = context.next();
  const Expr value = context.source(context.take("S32") ? Type::S32 : Type::U32);
  context.write(result,
                value.like(context.builder().value(Op::Redux, {.type = value.type(), .aux = op},
                                                   {context.kernel().members(), value.operand()})));
}

/// R2UR takes the first lane's value, and its predicate marks the lanes that hold another.
void lowerToUniform(Context& context) {
  context.ignore({"BROADCAST"});
  const Operand differs = context.nextPredicate();
  const bool accumulates = context.take("OR");
  const Operand& result = context.next();
  const Expr value = context.source(Type::U32);
  // Each lane takes back the copy that it has spilt.
  if (isDiscarded(differs) && context.take("FILL")) return context.write(result, value);
  // Without the predicate, the compiler knows that all lanes have the same value.
  const Expr first =
      isDiscarded(differs)
          ? readLane(context, value, lowestLane(presentMembers(context)) & (kWarpSize - 1))
          : wordOfFirstMember(context, value);
  const Expr other = value.compare(Compare::Ne, first);
  context.write(result, first);
  context.write(differs, accumulates ? other | context.read(differs, Type::Pred) : other);
}

/// The lowest of the lanes that stand is elected.
void lowerElect(Context& context) {
  const Operand &elected = context.next(), &result = context.next();
  context.ignore({"IGNOREKILL"});
  const Expr candidates =
      isRegister(context.peek().kind)
          ? context.source(Type::U32) & ballot(context, ir::immPred(true), ir::kImplicit)
          : ballot(context, context.source(Type::Pred).operand(), ir::kImplicit);
  const auto [leader, isLeader] = elect(context.builder(), candidates);
  context.write(elected, isLeader);
  context.write(result, leader);
}

constexpr Opcode kOpcodes[] = {
    {"SHFL", lowerShuffle},   {"VOTE", lowerVote<0>},    {"VOTEU", lowerVote<ir::kImplicit>},
    {"MATCH", lowerMatch},    {"REDUX", lowerReduction}, {"CREDUX", lowerReduction},
    {"R2UR", lowerToUniform}, {"ELECT", lowerElect},
};

}  // namespace

Expr isIssuingLane(Context& context) {
  const ir::Operand members = context.kernel().members();
  Expr lanes = implicitBallot(context, members, ir::immPred(true));
  if (const std::optional<ir::Operand> unserved = context.kernel().unserved()) {
    const Expr waiting = implicitBallot(context, members, *unserved);
    lanes = equal(waiting, 0).select(lanes, waiting);
  }
  return elect(context.builder(), lanes).second;
}

void spreadUniformResults(Context& context, ir::Operand ran) {
  const std::vector<Operand> results = context.uniformResults();
  if (results.empty()) return;
  KernelState& kernel = context.kernel();
  const Expr writers = implicitBallot(context, presentMembers(context).operand(), ran);
  emitIf(context.builder(), writers.compare(Compare::Ne, 0).operand(), [&] {
    for (const Operand& result : results) {
      const ir::Operand own = kernel.reg(result.kind, result.number);
      const bool predicate = isPredicate(result.kind);
      const Expr word =
          predicate ? context.expr(Type::Pred, own).select(writers.like(1), 0) : writers.like(own);
      const Expr first = readLane(context, word, lowestLane(writers));
      kernel.assign(result.kind, result.number, (predicate ? equal(first, 1) : first).operand());
    }
  });
}

std::span<const Opcode> warpOpcodes() { return kOpcodes; }

}  // namespace margay::sass
