// Asynchronous copies, stores and reductions, and the barriers in shared memory that await them.
// Each is done at once, which is one of the timings that a GPU may have.
#include "emulator/recipes/cluster_launch.h"
#include "emulator/sass/lower/opcodes.h"
#include "emulator/sass/lower/volta/atomics.h"
#include "emulator/sass/lower/volta/warp.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;
using ir::imm32;
using ir::MBarrierMode;
using ir::Op;
using ir::Space;

/// With .ZFILL, the low bits of the source's address count the zeros that end the copy. Where the
/// predicate is false there are only zeros.
void lowerThreadCopy(Context& context) {
  context.ignore({"BYPASS"});
  takeOrdering(context);
  const u32 bytes = takeDataSize(context).bytes();
  if (bytes < 4 || bytes > recipes::kBulkPiece) context.fail("it copies 4, 8 or 16 bytes");
  const Address to = nextAddress(context, Space::Shared);
  Address from = nextAddress(context, Space::Global);
  context.require("E");
  Expr present = context.constant(Type::U32, bytes);
  if (context.take("ZFILL")) {
    const Expr address = context.expr(Type::U64, from.base) + from.offset;
    present = present - (lowWord(address) & (bytes - 1));
    from = {from.space, (address & -u64{bytes}).operand(), ir::imm64(0)};
  }
  present = context.read(context.nextPredicate(), Type::Pred).select(present, 0);
  recipes::copy(context.builder(), to, from, imm32(bytes), present.operand(), bytes);
}

/// What a thread's copies do to a barrier when they end.
void lowerCopyArrival(Context& context) {
  context.require("LDGSTSBAR");
  context.require("64");
  const Address barrier = nextAddress(context, Space::Shared);
  context.emit(Op::AsyncWait, {}, {});
  if (context.take("TRANSCNT")) return recipes::completeBytes(context.builder(), barrier, imm32(1));
  if (context.take("ARVCNT")) {
    recipes::updateBarrier(context.builder(), MBarrierMode::Arrive, barrier, imm32(1), imm32(0),
                           {ir::MemoryOrder::Release, ir::Scope::Block});
  } else {
    arriveAtAmpereBarrier(context, barrier);
  }
}

// ---- SYNCS ----

/// The modifier gives the arrivals (A) and the bytes to await (T): 0, 1, the register R, or for X
/// its negation. With .TMASK the low word of the result names the lanes whose arrivals the code
/// has yet to add to the high one; here each lane's state already counts those before it.
void lowerArrival(Context& context) {
  struct Amounts {
    s32 count, countFactor, bytes, bytesFactor;
  };
  static constexpr Choice<Amounts> kAmounts[] = {{"A1T0", {1, 0, 0, 0}},
                                                 {"A0T1", {0, 0, 1, 0}},
                                                 {"A0TR", {0, 0, 0, 1}},
                                                 {"A0TX", {0, 0, 0, -1}},
                                                 {"ART0", {0, 1, 0, 0}}};
  context.require("TRANS64");
  context.ignore({"RED"});
  const Amounts amounts = context.take(kAmounts).value_or(Amounts{1, 0, 0, 1});
  const MBarrierMode mode = context.take("OPTOUT") ? MBarrierMode::Drop : MBarrierMode::Arrive;
  const Operand& result = context.next();
  const Address barrier = nextClusterAddress(context);
  const Expr value = context.source(Type::U32);
  const auto amount = [&](s32 fixed, s32 factor) {
    return (factor == 0 ? value.like(fixed) : factor > 0 ? value : -value).operand();
  };
  const ir::Operand count = amount(amounts.count, amounts.countFactor);
  const Expr state =
      context.expr(Type::U64, recipes::updateBarrier(context.builder(), mode, barrier, count,
                                                     amount(amounts.bytes, amounts.bytesFactor)));
  context.write(result, context.take("TMASK") ? state & ~lowBits(32) : state);
}

Expr readBarrier(Context& context) {
  return context.expr(Type::U64, recipes::updateBarrier(context.builder(), MBarrierMode::Read,
                                                        nextClusterAddress(context)));
}

/// A phase is over when the barrier is in one of the other parity. No wait blocks: the code polls.
void lowerPhaseCheck(Context& context) {
  context.require("TRANS64");
  context.ignore({"TRYWAIT"});
  const Operand& result = context.next();
  const Expr phase = highWord(readBarrier(context)).asSigned();
  context.write(result, (phase ^ context.source(Type::S32)) < 0);
}

void lowerBarrierLoad(Context& context) {
  context.require("64");
  const Operand& result = context.next();
  context.write(result, readBarrier(context));
}

/// The compiler makes the word of a new barrier itself.
void lowerBarrierExchange(Context& context) {
  context.require("64");
  if (!isDiscarded(context.next())) context.fail("its result is not supported");
  const Address barrier = nextClusterAddress(context);
  const Expr word = context.source(Type::U64);
  oncePerWarp(context, [&] {
    context.emit(Op::Store, {.type = Type::U64, .space = Space::Shared},
                 {barrier.base, barrier.offset, word.operand()});
  });
}

void lowerBarrierCacheControl(Context& context) {
  if (context.take("IV")) {
    recipes::updateBarrier(context.builder(), MBarrierMode::Invalidate,
                           nextClusterAddress(context));
  } else if (context.take("WB")) {
    nextClusterAddress(context);
  } else {
    context.ignore({"IVALL", "WBALL"});
  }
}

void lowerBarrierOperation(Context& context) {
  static constexpr Choice<Lowering> kOperations[] = {{"ARRIVE", lowerArrival},
                                                     {"PHASECHK", lowerPhaseCheck},
                                                     {"LD", lowerBarrierLoad},
                                                     {"EXCH", lowerBarrierExchange},
                                                     {"CCTL", lowerBarrierCacheControl}};
  context.require(kOperations)(context);
}

// ---- Writes that signal a barrier ----

/// A pair of registers: an address in the cluster's shared memory, then that of a barrier there.
std::pair<Address, Address> nextSignalledAddress(Context& context) {
  const Operand& place = context.next();
  const bool uniform = place.uniform.value_or(kZeroRegister) != kZeroRegister;
  if (place.kind != OperandKind::Memory || uniform == place.base.has_value())
    context.fail("it needs an address in one pair of registers");
  const Expr pair =
      uniform ? context.readRegister(OperandKind::UniformRegister, *place.uniform, Type::U64)
              : context.readRegister(OperandKind::Register, *place.base, Type::U64);
  const Address target = clusterAddress(lowWord(pair), place.value);
  return {target, clusterAddress(highWord(pair))};
}

void lowerSignalledStore(Context& context) {
  const DataSize size = takeDataSize(context);
  const auto [to, barrier] = nextSignalledAddress(context);
  std::vector<ir::Operand> sources = context.readVector(context.next(), Type::U32, size.count);
  sources.insert(sources.begin(), {to.base, to.offset});
  context.emit(Op::Store, {.type = size.type, .space = to.space}, std::move(sources));
  recipes::completeBytes(context.builder(), barrier, imm32(size.bytes()));
}

void lowerSignalledReduction(Context& context) {
  const ir::AtomicOp op = takeReduction(context);
  const Type type = takeAtomicData(context).type;
  const auto [to, barrier] = nextSignalledAddress(context);
  recipes::reduce(context.builder(), op, type, to, context.source(type).operand());
  recipes::completeBytes(context.builder(), barrier, imm32(bitsOf(type) / 8));
}

// ---- Bulk operations ----

Address nextGlobalAddress(Context& context) {
  const Operand& place = context.next();
  if (place.kind != OperandKind::Memory || !place.uniform) context.fail("it needs an address");
  const Expr base = context.readRegister(OperandKind::UniformRegister, *place.uniform, Type::U64);
  return {Space::Global, base.operand(), base.like(place.value).operand()};
}

/// The low half of the last source counts pieces, and the high half names the blocks of a
/// multicast or the bytes of a masked copy. A cache policy may follow.
Expr nextExtent(Context& context) {
  const Expr extent = context.source(Type::U32);
  if (context.operandsLeft() != 0 && context.peek().kind == OperandKind::Memory) context.next();
  return extent;
}

/// What bulk copies and reductions share. One into shared memory signals a barrier.
struct Transfer {
  Address to, from;
  std::optional<Address> barrier;
  ir::Operand bytes, blocks;
  ir::Scope scope = ir::Scope::Device;

  explicit Transfer(Context& context) {
    static constexpr Choice<bool> kShared[] = {{"S", true}, {"G", false}};
    const bool toShared = context.require(kShared), fromShared = context.require(kShared);
    scope = takeOrdering(context).scope;
    if (toShared) {
      std::tie(to, barrier) = nextSignalledAddress(context);
    } else {
      to = nextGlobalAddress(context);
    }
    from = fromShared ? nextAddress(context, Space::Shared) : nextGlobalAddress(context);
    const Expr extent = nextExtent(context);
    bytes = ((extent & lowBits(16)) * recipes::kBulkPiece).operand();
    blocks = (extent >> 16).operand();
  }
};

void lowerBulkCopy(Context& context) {
  ir::Builder& builder = context.builder();
  const Transfer copy(context);
  oncePerWarp(context, [&] {
    if (copy.barrier && context.take("MULTICAST"))
      return recipes::multicast(builder, copy.to, copy.from, copy.bytes, *copy.barrier,
                                copy.blocks);
    if (!copy.barrier && context.take("DST_G_BYTE_MASK"))
      return recipes::maskedCopy(builder, copy.to, copy.from, copy.bytes, copy.blocks);
    recipes::bulkCopy(builder, copy.to, copy.from, copy.bytes);
    if (copy.barrier) recipes::completeBytes(builder, *copy.barrier, copy.bytes);
  });
}

void lowerBulkReduction(Context& context) {
  ir::Builder& builder = context.builder();
  const Transfer transfer(context);
  const ir::AtomicOp op = takeReduction(context);
  if (context.has("FTZ")) context.fail(".FTZ is not supported");
  const Type type = takeAtomicData(context).type;
  oncePerWarp(context, [&] {
    recipes::reduceArray(builder, op, type, transfer.to, transfer.from, transfer.bytes,
                         transfer.scope);
    if (transfer.barrier) recipes::completeBytes(builder, *transfer.barrier, transfer.bytes);
  });
}

void lowerBulkPrefetch(Context& context) {
  context.require("L2");
  nextGlobalAddress(context);
  nextExtent(context);
}

/// The last source counts words of 64 bits.
void lowerClear(Context& context) {
  context.require("64");
  const Address place = nextAddress(context, Space::Shared);
  if (!isDiscarded(context.next())) context.fail("it stores only zeros");
  const Expr bytes = context.source(Type::U32) * sizeof(u64);
  oncePerWarp(context, [&] { recipes::clear(context.builder(), place, bytes.operand()); });
}

void lowerCancellation(Context& context) {
  static constexpr Choice<bool> kToAll[] = {{"SELFCAST", false}, {"BROADCAST", true}};
  const bool toAll = context.require(kToAll);
  const Address response = nextAddress(context, Space::Shared),
                barrier = nextAddress(context, Space::Shared);
  oncePerWarp(context, [&] { recipes::tryCancel(context.builder(), response, barrier, toAll); });
}

constexpr Opcode kOpcodes[] = {
    {"UMEMSETS", lowerClear},           {"UGETNEXTWORKID", lowerCancellation},
    {"LDGSTS", lowerThreadCopy},        {"ARRIVES", lowerCopyArrival},
    {"SYNCS", lowerBarrierOperation},   {"STAS", lowerSignalledStore},
    {"REDAS", lowerSignalledReduction}, {"UBLKCP", lowerBulkCopy},
    {"UBLKRED", lowerBulkReduction},    {"UBLKPF", lowerBulkPrefetch},
};

}  // namespace

std::span<const Opcode> asyncOpcodes() { return kOpcodes; }

}  // namespace margay::sass
