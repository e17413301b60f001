// tcgen05: the instructions on Blackwell's tensor memory.
#include <fmt/core.h>

#include "emulator/ptx/lower/opcodes.h"
#include "emulator/ptx/lower/tensor/matrix_operands.h"
#include "emulator/ptx/lower/tensor/shared_address.h"
#include "emulator/recipes/specials.h"
#include "emulator/recipes/tmem.h"

namespace margay::ptx {
namespace {

namespace recipes = ir::recipes;
using ir::Op;
using ir::TmemMmaKind;
using ir::TmemRequest;
using ir::TmemShape;
using recipes::Expr;
using Sources = ir::TmemMmaSources;

/// Whether the instruction is for a pair of blocks.
bool takeGroup(Context& context) {
  static constexpr Choice<bool> kGroups[] = {{"cta_group::1", false}, {"cta_group::2", true}};
  return context.require(kGroups, "'.cta_group::1' or '.cta_group::2'");
}

/// `[reg+4]`. It is a number in a space of its own, and no variable is there.
Expr readTmemAddress(Context& context, size_t index) {
  const Operand& place = context.operand(index);
  if (place.kind != Operand::Kind::Address || place.elements.size() != 1)
    context.failExpected(place, "an address in tensor memory, in brackets");
  Operand inner = place.elements[0];
  const s64 offset = std::exchange(inner.offset, std::nullopt).value_or(0);
  return Expr(context.builder(), ir::Type::U32, context.read(inner, Type::B32, Fit::Wider)) +
         offset;
}

void meetWarp(Context& context) {
  takeSyncAligned(context);
  context.builder().emit(Op::WarpSync, {}, {}, {kWholeWarp});
}

// ---- Allocation ----

/// The first block of a pair allocates for both.
Expr tryToAllocate(ir::Builder& builder, ir::Operand columns, bool paired) {
  if (!paired) return recipes::requestTmem(builder, TmemRequest::Allocate, columns);
  const Expr column(builder, ir::Type::U32, builder.reg(ir::RegClass::B32));
  const Expr isFirst = equal(recipes::clusterRank(builder) & 1, 0);
  for (const TmemRequest request : {TmemRequest::AllocatePair, TmemRequest::AwaitPair}) {
    recipes::emitIf(builder, (request == TmemRequest::AwaitPair ? ~isFirst : isFirst).operand(),
                    [&] {
                      builder.assign(column.operand(),
                                     recipes::requestTmem(builder, request, columns).operand());
                    });
  }
  return column;
}

void lowerAllocation(Context& context) {
  ir::Builder& builder = context.builder();
  const bool paired = takeGroup(context);
  const Address result = readSharedAddress(context, 0, takeOwnShared(context));
  context.takeType({Type::B32});
  const ir::Operand columns = context.read(1, Type::B32);
  meetWarp(context);
  recipes::emitIf(builder, equal(recipes::special(builder, ir::Special::LaneId), 0).operand(), [&] {
    const ir::BlockId again = builder.newBlock(), done = builder.newBlock();
    builder.jump(again);
    builder.moveTo(again);
    const Expr column = tryToAllocate(builder, columns, paired);
    builder.branch(equal(column, ir::kNone).operand(), again, done);
    builder.moveTo(done);
    builder.emit(Op::Store, {.type = ir::Type::U32, .space = result.memory.space}, {},
                 {result.base, result.offset, column.operand()});
  });
  builder.emit(Op::WarpSync, {}, {}, {kWholeWarp});
}

void lowerFree(Context& context) {
  takeGroup(context);
  context.takeType({Type::B32});
  const ir::Operand address = context.read(0, Type::B32), columns = context.read(1, Type::B32);
  meetWarp(context);
  recipes::requestTmem(context.builder(), TmemRequest::Free, columns, address);
}

void lowerPermit(Context& context) {
  takeGroup(context);
  meetWarp(context);
  recipes::requestTmem(context.builder(), TmemRequest::GiveUpPermit);
}

// ---- Loads and stores ----

struct Move {
  ir::TmemMove move;
  u32 count;

  /// The shape .16x32bx2 is two moves, each for a half of the warp.
  bool isSplit() const { return move.shape == TmemShape::LowerHalf; }
  ir::TmemMove upperHalf() const { return {TmemShape::UpperHalf, move.packs}; }
};

Move takeMove(Context& context, std::string_view packing) {
  constexpr u32 kMostRegisters = 128;
  static constexpr Choice<TmemShape> kShapes[] = {{"32x32b", TmemShape::L32x32},
                                                  {"16x64b", TmemShape::L16x64},
                                                  {"16x128b", TmemShape::L16x128},
                                                  {"16x256b", TmemShape::L16x256},
                                                  {"16x32bx2", TmemShape::LowerHalf}};
  static constexpr Choice<u32> kRepeats[] = {{"x1", 1},   {"x2", 2},   {"x4", 4},   {"x8", 8},
                                             {"x16", 16}, {"x32", 32}, {"x64", 64}, {"x128", 128}};
  takeSyncAligned(context);
  const ir::TmemMove move{context.require(kShapes, "a shape"), context.take(packing)};
  const u32 count = move.registers() * context.require(kRepeats, "a count from '.x1' to '.x128'");
  if (count > kMostRegisters) context.fail("it moves at most 128 registers");
  return {move, count};
}

recipes::LoadReduction takeReduction(Context& context) {
  static constexpr Choice<bool> kGreatest[] = {{"min", false}, {"max", true}};
  recipes::LoadReduction how{irType(context.takeType({Type::F32, Type::U32, Type::S32})),
                             context.require(kGreatest, "'.min' or '.max'")};
  how.ofMagnitudes = isFloat(how.type) && context.take("abs");
  how.propagatesNan = isFloat(how.type) && context.take("NaN");
  return how;
}

void lowerLoad(Context& context) {
  ir::Builder& builder = context.builder();
  const bool reduces = context.take("red");
  const Move load = takeMove(context, reduces ? "" : "pack::16b");
  const size_t index = reduces ? 2 : 1;
  const Expr address = readTmemAddress(context, index);
  Registers values =
      recipes::loadTmem(builder, kWholeWarp, load.move, address.operand(), load.count);
  if (load.isSplit()) {
    const Expr upper = address + context.immediate(index + 1);
    values = recipes::joinHalves(
        builder, values,
        recipes::loadTmem(builder, kWholeWarp, load.upperHalf(), upper.operand(), load.count));
  }
  if (reduces) {
    context.write(1, Type::B32, recipes::reduceLoaded(builder, takeReduction(context), values));
  } else {
    context.takeType({Type::B32});
  }
  writeRegisters(context, 0, Type::B32, values);
}

void lowerStore(Context& context) {
  const Move store = takeMove(context, "unpack::16b");
  context.takeType({Type::B32});
  const Expr address = readTmemAddress(context, 0);
  const Registers values = readRegisters(context, store.isSplit() ? 2 : 1, Type::B32, store.count);
  recipes::storeTmem(context.builder(), kWholeWarp, store.move, address.operand(), values);
  if (store.isSplit())
    recipes::storeTmem(context.builder(), kWholeWarp, store.upperHalf(),
                       (address + context.immediate(1)).operand(), values);
}

void lowerCopy(Context& context) {
  using enum ir::TmemCopyShape;
  static constexpr Choice<ir::TmemCopyShape> kShapes[] = {{"128x256b", L128x256},
                                                          {"4x256b", L4x256},
                                                          {"128x128b", L128x128},
                                                          {"64x128b", L64Alternate},
                                                          {"32x128b", L32x128}};
  static constexpr Choice<ir::TmemCopyShape> kPairs[] = {{"warpx2::02_13", L64Alternate},
                                                         {"warpx2::01_23", L64Adjacent}};
  ir::TmemCopyForm form{context.require(kShapes, "a shape"), takePacking(context),
                        takeGroup(context)};
  if (form.shape == L64Alternate)
    form.shape = context.require(kPairs, "'.warpx2::02_13' or '.warpx2::01_23'");
  if (form.shape == L32x128) context.require("warpx4");
  context.builder().emit(
      Op::TmemCopy, {.space = ir::Space::Shared, .proxy = ir::Proxy::Async, .aux = toAux(form)}, {},
      {readTmemAddress(context, 0).operand(), context.read(1, Type::B64)});
}

void lowerShift(Context& context) {
  context.require("down");
  context.builder().emit(Op::TmemShift,
                         {.aux = toAux(ir::TmemCopyForm{.paired = takeGroup(context)})}, {},
                         {readTmemAddress(context, 0).operand()});
}

// ---- Products ----

TmemMmaKind takeKind(Context& context) {
  using enum TmemMmaKind;
  static constexpr Choice<TmemMmaKind> kKinds[] = {{"kind::f16", Half},
                                                   {"kind::tf32", Half},
                                                   {"kind::i8", Integer},
                                                   {"kind::f8f6f4", Byte},
                                                   {"kind::mxf8f6f4", ScaledByte},
                                                   {"kind::mxf4", NibblesBy32},
                                                   {"kind::mxf4nvf4", NibblesBy16}};
  const TmemMmaKind kind = context.require(kKinds, "a '.kind'");
  if (kind < ScaledByte) return kind;
  context.require("block_scale");
  const bool by32 =
      !context.takeAny({"block32", kind == ScaledByte ? "scale_vec::1X" : "scale_vec::2X"}).empty();
  if (kind != NibblesBy16) return kind;
  if (!by32 && context.takeAny({"block16", "scale_vec::4X"}).empty())
    context.failMissing("'.block16' or '.block32'");
  return by32 ? NibblesBy32 : NibblesBy16;
}

/// The tensor cores may always read a matrix again, so that its buffer changes nothing.
void takeCollector(Context& context, bool ofB) {
  for (const std::string_view buffer : {"a", "b0", "b1", "b2", "b3"}) {
    for (const std::string_view use : {"fill", "use", "lastuse", "discard"}) {
      if (ofB == (buffer != "a") && context.take(fmt::format("collector::{}::{}", buffer, use)))
        return;
    }
  }
}

void lowerProduct(Context& context) {
  ir::TmemMmaForm form{takeKind(context), takeGroup(context)};
  form.weightStationary = !form.paired && !form.isScaled() && context.take("ws");
  form.aInTmem = context.operand(1).kind == Operand::Kind::Address;
  form.shiftsA =
      form.aInTmem && !form.weightStationary && !form.isScaled() && context.take("ashift");
  takeCollector(context, form.weightStationary);

  recipes::TmemProduct product;
  size_t next = 0;
  const auto nextAddress = [&] { return readTmemAddress(context, next++); };
  product[Sources::kD] = nextAddress().operand();
  product[Sources::kA] =
      form.aInTmem ? nextAddress().to(ir::Type::U64).operand() : context.read(next++, Type::B64);
  product[Sources::kB] = context.read(next++, Type::B64);
  if (context.take("sp")) product[Sources::kMetadata] = nextAddress().operand();
  product[Sources::kDescriptor] = context.read(next++, Type::B32);
  if (form.isScaled()) {
    product[Sources::kScalesA] = nextAddress().operand();
    product[Sources::kScalesB] = nextAddress().operand();
  } else if (!form.weightStationary && context.operand(next).kind == Operand::Kind::Vector) {
    u32 source = Sources::kDisabledLanes;
    for (const ir::Operand word : readRegisters(context, next++, Type::B32, form.paired ? 8 : 4))
      product[source++] = word;
  }
  product[Sources::kAccumulates] = context.read(next++, Type::Pred);
  if (form.weightStationary && context.operandCount() > next) {
    product[Sources::kZeroColumns] = context.read(next, Type::B64);
  } else if (form.kind == TmemMmaKind::Half && context.operandCount() > next) {
    if (context.immediate(next) > 15)
      context.fail(context.operand(next), "the scale of D must be from 0 to 15");
    form.halvings = static_cast<u8>(context.immediate(next));
  }
  product.emit(context.builder(), form);
}

void lowerCommit(Context& context) {
  takeGroup(context);
  context.require("mbarrier::arrive::one");
  context.takeType({Type::B64});
  const Address barrier = readSharedAddress(context, 0, takeShared(context));
  std::optional<ir::Operand> blocks;
  if (context.take("multicast::cluster")) blocks = context.read(1, Type::B16);
  recipes::commitTmem(context.builder(), barrier, blocks);
}

/// Each instruction has ended before the next begins.
void lowerFence(Context& /*context*/) {}

void lowerTcgen05(Context& context) {
  static constexpr Choice<Lowering> kOperations[] = {{"alloc", lowerAllocation},
                                                     {"dealloc", lowerFree},
                                                     {"relinquish_alloc_permit", lowerPermit},
                                                     {"ld", lowerLoad},
                                                     {"st", lowerStore},
                                                     {"wait::ld", meetWarp},
                                                     {"wait::st", meetWarp},
                                                     {"cp", lowerCopy},
                                                     {"shift", lowerShift},
                                                     {"mma", lowerProduct},
                                                     {"commit", lowerCommit},
                                                     {"fence::before_thread_sync", lowerFence},
                                                     {"fence::after_thread_sync", lowerFence}};
  context.require(kOperations, "an operation")(context);
}

constexpr Opcode kOpcodes[] = {{"tcgen05", lowerTcgen05}};

}  // namespace

std::span<const Opcode> tmemOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
