// The mbarrier instructions. No wait blocks: it reports the phase, and the guest's loop polls.
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/ptx/lower/tensor/shared_address.h"

namespace margay::ptx {
namespace {

namespace recipes = ir::recipes;
using ir::imm32;
using ir::MBarrierMode;
using ir::Op;
using enum ir::MemoryOrder;

ir::Ordering takeOrdering(Context& context, ir::MemoryOrder usual) {
  static constexpr Choice<ir::Scope> kScopes[] = {{"cta", ir::Scope::Block},
                                                  {"cluster", ir::Scope::Cluster}};
  const std::optional<ir::MemoryOrder> order = takeOrder(context, {Relaxed, usual});
  const std::optional<ir::Scope> scope = context.take(kScopes);
  if (order.has_value() != scope.has_value())
    context.failMissing(order ? "a scope" : "a memory order");
  return {order.value_or(usual), scope.value_or(ir::Scope::Block)};
}

ir::Operand fieldOf(ir::Builder& builder, ir::Operand word, u32 shift) {
  return builder.extend(ir::Type::U32, ir::Type::U32,
                        builder.value(Op::Shr, ir::Type::U64, {word, imm32(shift)}));
}

void lowerInit(Context& context) {
  const Address barrier = readSharedAddress(context, 0, takeOwnShared(context));
  recipes::updateBarrier(context.builder(), MBarrierMode::Init, barrier,
                         context.read(1, Type::U32));
}

void lowerInvalidate(Context& context) {
  recipes::updateBarrier(context.builder(), MBarrierMode::Invalidate,
                         readSharedAddress(context, 0, takeOwnShared(context)));
}

template <bool kCompletes>
void lowerTransaction(Context& context) {
  const ir::Ordering ordering = takeOrdering(context, Relaxed);
  const Address barrier = readSharedAddress(context, 0, takeShared(context));
  const ir::Operand bytes = context.read(1, Type::U32);
  if (kCompletes) return recipes::completeBytes(context.builder(), barrier, bytes);
  recipes::updateBarrier(context.builder(), MBarrierMode::Arrive, barrier, imm32(0), bytes,
                         ordering);
}

template <MBarrierMode kMode>
void lowerArrival(Context& context) {
  const ir::Ordering ordering = takeOrdering(context, Release);
  const std::string_view variant = context.takeAny({"expect_tx", "noComplete"});
  const SpaceQualifier space =
      variant == "noComplete" ? takeOwnShared(context) : takeShared(context);
  if (space.cluster && context.operand(0).kind != Operand::Kind::Sink)
    context.fail(context.operand(0), "a barrier in .shared::cluster gives no state: expected '_'");
  const Address barrier = readSharedAddress(context, 1, space);
  ir::Operand count = imm32(1), bytes = imm32(0);
  if (variant == "expect_tx") {
    bytes = context.read(2, Type::U32);
  } else if (!variant.empty() || context.operandCount() > 2) {
    count = context.read(2, Type::U32);
    if (count == imm32(0)) context.fail(context.operand(2), "the count must not be 0");
  }
  context.write(0, Type::B64,
                recipes::updateBarrier(context.builder(), kMode, barrier, count, bytes, ordering));
}

/// A phase is over when the barrier is in one of the other parity.
template <bool kTimed>
void lowerWait(Context& context) {
  ir::Builder& builder = context.builder();
  const ir::Ordering ordering = takeOrdering(context, Acquire);
  const Address barrier = readSharedAddress(context, 1, takeOwnShared(context));
  ir::Operand parity;
  if (context.take("parity")) {
    parity = context.read(2, Type::U32);
    if (!parity.isReg && parity.bits > 1) context.fail(context.operand(2), "a parity is 0 or 1");
    parity = builder.value(Op::And, ir::Type::U32, {parity, imm32(1)});
  } else {
    parity = fieldOf(builder, context.read(2, Type::B64), ir::kMBarrierPhaseShift);
  }
  if (kTimed && context.operandCount() > 3) context.read(3, Type::U32);
  const ir::Operand word =
      recipes::updateBarrier(builder, MBarrierMode::Read, barrier, imm32(0), imm32(0), ordering);
  const ir::Operand phase = fieldOf(builder, word, ir::kMBarrierPhaseShift);
  context.write(0, Type::Pred, builder.compare(ir::Compare::Ne, ir::Type::U32, phase, parity));
}

void lowerPendingCount(Context& context) {
  constexpr u32 kRange = 1U << ir::kMBarrierCountBits;
  ir::Builder& builder = context.builder();
  const ir::Operand field = fieldOf(builder, context.read(1, Type::B64), ir::kMBarrierPendingShift);
  const ir::Operand negated = builder.value(Op::And, ir::Type::U32, {field, imm32(kRange - 1)});
  context.write(0, Type::U32, builder.value(Op::Sub, ir::Type::U32, {imm32(kRange), negated}));
}

void lowerMBarrier(Context& context) {
  static constexpr Choice<Lowering> kActions[] = {
      {"init", lowerInit},
      {"inval", lowerInvalidate},
      {"expect_tx", lowerTransaction<false>},
      {"complete_tx", lowerTransaction<true>},
      {"arrive", lowerArrival<MBarrierMode::Arrive>},
      {"arrive_drop", lowerArrival<MBarrierMode::Drop>},
      {"test_wait", lowerWait<false>},
      {"try_wait", lowerWait<true>},
      {"pending_count", lowerPendingCount},
  };
  const Lowering lower = context.require(kActions, "an operation");
  context.takeType({Type::B64});
  lower(context);
}

constexpr Opcode kOpcodes[] = {{"mbarrier", lowerMBarrier}};

}  // namespace

std::span<const Opcode> mbarrierOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
