// Hints to the caches, and the policies that accesses may carry.
#include <bit>

#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/recipes/approximate.h"

namespace margay::ptx {
namespace {

using ir::recipes::Expr;

// There are no caches to give hints to, so these instructions only have their operands checked.

void lowerPrefetch(Context& context) {
  if (context.take("L1::32B")) {
    context.require("valid_addr");
  } else if (context.takeAny({"L1", "L2", "L2::evict_last", "L2::evict_normal", "tensormap"})
                 .empty()) {
    context.failMissing("a cache level");
  }
  readAddress(context, context.operand(0), takeSpace(context));
}

void checkCacheLine(Context& context) {
  constexpr u64 kLineBytes = 128;
  readAddress(context, context.operand(0), takeSpace(context));
  if (context.immediate(1) != kLineBytes) context.fail(context.operand(1), "the size must be 128");
}

void lowerApplyPriority(Context& context) {
  context.require("L2::evict_normal");
  checkCacheLine(context);
}

void lowerDiscard(Context& context) {
  context.require("L2");
  checkCacheLine(context);
}

// Nothing here reads a policy, but a program can. So it has the bits that ptxas gives it, which are
// all in the high word.

/// Bits 0 to 3 of that word's top byte.
u32 takePriorities(Context& context) {
  constexpr Choice<u32> kPrimaries[] = {{"L2::evict_unchanged", 0},
                                        {"L2::evict_first", 2},
                                        {"L2::evict_last", 4},
                                        {"L2::evict_normal", 6}};
  constexpr Choice<u32> kSecondaries[] = {{"L2::evict_unchanged", 0}, {"L2::evict_first", 1}};
  const u32 primary = context.require(kPrimaries, "an eviction priority");
  return primary | context.take(kSecondaries).value_or(0);
}

/// The fraction is counted in sixteenths, less one.
Expr fractionalPolicy(Context& context, u32 priorities) {
  constexpr double kScale = 15.99F;
  const Expr one(context.builder(), ir::Type::F32, ir::imm32(std::bit_cast<u32>(1.0F)));
  const Expr fraction = context.operandCount() > 1 ? one.like(context.read(1, Type::F32)) : one;
  const Expr sixteenths = (fraction * kScale).convert(ir::Type::U32, ir::Round::Zero);
  return ((sixteenths & 0xf) << 20) | ((0x10 | priorities) << 24);
}

/// The whole range is cut into up to 128 pieces of at least 4 KiB. The policy holds their size, the
/// low bits of the number of the first, and how many the primary range reaches into.
Expr rangePolicy(Context& context, u32 priorities) {
  constexpr u32 kPieceBits = 7, kLeastShift = 12, kMostPieces = 0x7f;
  ir::Builder& builder = context.builder();
  const Address address = readAddress(context, context.operand(1), takeSpace(context));
  const Expr start = (Expr(builder, ir::typeOf(address.base.cls), address.base) + address.offset)
                         .to(ir::Type::U64);
  const Expr primary(builder, ir::Type::U32, context.read(2, Type::U32));
  const Expr total(builder, ir::Type::U32, context.read(3, Type::U32));
  const Expr log = ir::recipes::approximateLog2(total.convert(ir::Type::F32), true)
                       .convert(ir::Type::U32, ir::Round::Up);
  const Expr shift = max(log, kLeastShift + kPieceBits) - kPieceBits;
  const Expr end = start + ((shift.like(1) << shift) - 1 + primary).to(ir::Type::U64);
  const Expr first = start.apply(ir::Op::Shr, {shift});
  const Expr pieces = min(end.apply(ir::Op::Shr, {shift}) - first, kMostPieces).to(ir::Type::U32);
  const Expr policy = (((shift - kLeastShift) & 0xf) << 20) |
                      ((first.to(ir::Type::U32) & kMostPieces) << 12) | (pieces << 5) |
                      ((0x18 | priorities) << 24);
  return equal(total, 0).select(total.like(0x18U << 24), policy);
}

void lowerCreatePolicy(Context& context) {
  const Type type = context.takeType({Type::B64});
  if (context.take("cvt")) {
    context.require("L2");
    return context.write(0, type, context.read(1, type));
  }
  const u32 priorities = takePriorities(context);
  const bool isRange = context.take("range");
  if (!isRange) context.require("fractional");
  const Expr high = (isRange ? rangePolicy : fractionalPolicy)(context, priorities);
  context.write(0, type, (high.to(ir::Type::U64) << 32).operand());
}

constexpr Opcode kOpcodes[] = {
    {"prefetch", lowerPrefetch},           {"prefetchu", lowerPrefetch},
    {"applypriority", lowerApplyPriority}, {"discard", lowerDiscard},
    {"createpolicy", lowerCreatePolicy},
};

}  // namespace

std::span<const Opcode> cacheHintOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
