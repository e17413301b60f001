// Copies through a tensor map, and the instructions that change a map and publish it.
#include <fmt/core.h>

#include "emulator/ptx/lower/opcodes.h"
#include "emulator/ptx/lower/tensor/matrix_operands.h"
#include "emulator/ptx/lower/tensor/shared_address.h"
#include "emulator/ptx/lower/tensor/tensor_maps.h"
#include "emulator/recipes/specials.h"
#include "emulator/recipes/tensor_copies.h"
#include "emulator/tensor_map/layout.h"

namespace margay::ptx {
namespace {

namespace recipes = ir::recipes;
namespace layout = tensor_map;
using ir::imm32;
using ir::Op;
using ir::TensorAction;
using ir::TensorMode;
using recipes::Expr;
using recipes::MemoryOperand;

Expr word(Context& context, ir::Operand value) {
  return {context.builder(), ir::typeOf(value.cls), value};
}

/// A map is named by a generic address, or by a variable of any space.
MemoryOperand readMapAddress(Context& context, const Operand& operand) {
  const Address address = readAddress(context, operand, {});
  const u64 offset = address.offset.bits + windowOf(context, address.memory);
  return {ir::Space::Generic, word(context, address.base).to(ir::Type::U64).operand(),
          ir::imm64(offset)};
}

void readMapSize(Context& context, size_t index) {
  if (context.immediate(index) != layout::kBytes)
    context.fail(context.operand(index), "the size must be 128");
}

// ---- Copies ----

TensorMode takeMode(Context& context, TensorAction action) {
  static constexpr Choice<TensorMode> kReading[] = {{"tile", TensorMode::Tiled},
                                                    {"tile::gather4", TensorMode::FourRows},
                                                    {"im2col", TensorMode::Im2col},
                                                    {"im2col::w", TensorMode::Wide},
                                                    {"im2col::w::128", TensorMode::Wide128}};
  static constexpr Choice<TensorMode> kWriting[] = {{"tile", TensorMode::Tiled},
                                                    {"im2col_no_offs", TensorMode::Im2col}};
  if (action == TensorAction::Store && context.take("tile::scatter4")) return TensorMode::FourRows;
  const bool writes = ir::TensorForm{action}.writesTensor();
  return (writes ? context.take(kWriting) : context.take(kReading)).value_or(TensorMode::Tiled);
}

/// `[map, {x, y}]`
void readTensor(Context& context, size_t index, u32 count, recipes::TensorTransfer& transfer) {
  Operand place = context.operand(index);
  if (place.kind != Operand::Kind::Address || place.elements.size() != 2)
    context.fail(place, "expected a tensor map and its coordinates, as in [map, {x, y}]");
  for (const Operand& coordinate : context.elements(place.elements[1], count))
    transfer.coordinates.push_back(context.read(coordinate, Type::S32));
  place.elements.pop_back();
  transfer.map = readMapAddress(context, place);
}

/// Packs them as ptxas does, so that one which is too large spills as it does on a GPU.
ir::Operand readOffsets(Context& context, size_t index, u32 rank) {
  const u32 bits = ir::im2colBits(rank);
  Expr packed = word(context, imm32(0));
  u32 shift = 0;
  for (const Operand& each : context.elements(context.operand(index), rank - 2)) {
    const Expr offset = word(context, context.read(each, Type::U16));
    packed = packed + ((bits == 8 ? offset & lowBits(8) : offset) << shift);
    shift += bits;
  }
  return (packed & lowBits(16)).operand();
}

/// `{halo, offset}`
ir::Operand readHalo(Context& context, size_t index) {
  const Registers both = readRegisters(context, index, Type::U16, 2);
  return (((word(context, both[1]) << ir::TensorSources::kHaloBits) + both[0]) & lowBits(16))
      .operand();
}

// ---- tensormap ----

MemoryOperand advanced(MemoryOperand place, u32 bytes) {
  place.offset = ir::Operand::imm(place.offset.cls, place.offset.bits + bytes);
  return place;
}

ir::Operand loadWord(Context& context, const MemoryOperand& place) {
  return context.builder().value(Op::Load, {.type = ir::Type::U32, .space = place.space},
                                 {place.base, place.offset});
}

/// A field that fills no whole word shares one with others.
void storeField(Context& context, const MemoryOperand& map, layout::Field field, Expr value) {
  const MemoryOperand place = advanced(map, field.bit / 32 * 4);
  if (field.bits < 32) {
    const u64 mask = lowBits(field.bits) << field.bit % 32;
    value = (word(context, loadWord(context, place)) & ~mask) | (value << field.bit % 32 & mask);
  }
  context.builder().emit(Op::Store, {.type = value.type(), .space = place.space}, {},
                         {place.base, place.offset, value.operand()});
}

u32 readBelow(Context& context, size_t index, u32 limit) {
  const u64 value = context.immediate(index);
  if (value >= limit)
    context.fail(context.operand(index), fmt::format("the value must be below {}", limit));
  return static_cast<u32>(value);
}

void replaceStride(Context& context, const MemoryOperand& map) {
  context.takeType({Type::B64});
  const u32 dimension = readBelow(context, 1, ir::kMaxTensorRank);
  const Expr units = word(context, context.read(2, Type::B64)) >> layout::kStrideShift;
  // The fifth dimension has no stride after it.
  if (dimension == ir::kMaxTensorRank - 1) return;
  storeField(context, map, layout::strideLow(dimension), units.to(ir::Type::U32));
  storeField(context, map, layout::strideHigh(dimension), (units >> 32).to(ir::Type::U32));
}

/// The fields whose values are constants that stand for names.
void replaceChoice(Context& context, const MemoryOperand& map) {
  const auto store = [&](layout::Field field, u32 value) {
    storeField(context, map, field, word(context, imm32(value)));
  };
  if (context.take("elemtype")) {
    const layout::ElementType type = layout::kTypesOfPtx[readBelow(context, 1, 16)];
    store(layout::kFormat, static_cast<u32>(type.format));
    // Machine code never clears this bit, even for another type.
    if (type.tf32) store(layout::kRoundsToTf32, 1);
  } else if (context.take("swizzle_mode")) {
    const u32 mode = readBelow(context, 1, 5);
    store(layout::kSwizzle, mode % 4);
    store(layout::kSwizzle96, mode / 4);
  } else if (context.take("swizzle_atomicity")) {
    store(layout::kSwizzleAtom, readBelow(context, 1, 4));
  } else if (context.take("interleave_layout")) {
    store(layout::kInterleave, readBelow(context, 1, 3));
  } else if (context.take("fill_mode")) {
    store(layout::kFillsWithNan, readBelow(context, 1, 2));
  } else {
    context.failMissing("a field");
  }
}

void lowerReplacement(Context& context) {
  static constexpr Choice<layout::Field (*)(u32)> kCounts[] = {
      {"box_dim", layout::boxSize},
      {"global_dim", layout::tensorSize},
      {"element_stride", layout::elementStride}};
  context.require("tile");
  context.require("b1024");
  const SpaceQualifier space = takeSpace(context);
  if (space.cluster || (space.space != Space::Generic && space.space != Space::Global &&
                        space.space != Space::Shared))
    context.fail("the state space must be .global or .shared::cta");
  const MemoryOperand map = readAddress(context, context.operand(0), space);
  if (context.take("global_stride")) return replaceStride(context, map);
  if (context.take("global_address")) {
    context.takeType({Type::B64});
    return storeField(context, map, layout::kAddress, word(context, context.read(1, Type::B64)));
  }
  context.takeType({Type::B32});
  if (context.take("rank")) {
    storeField(context, map, layout::kRank, word(context, context.read(1, Type::B32)));
  } else if (const auto fieldOf = context.take(kCounts)) {
    const layout::Field field = (*fieldOf)(readBelow(context, 1, ir::kMaxTensorRank));
    storeField(context, map, field, word(context, context.read(2, Type::B32)) - 1);
  } else {
    replaceChoice(context, map);
  }
}

/// Each lane of the warp moves one word.
void lowerPublication(Context& context) {
  ir::Builder& builder = context.builder();
  for (const std::string_view name : {"global", "shared::cta", "tensormap::generic", "release"})
    context.require(name);
  const std::optional<ir::Scope> scope = takeScope(context);
  if (!scope) context.failMissing("a scope");
  takeSyncAligned(context);
  const Expr offset = recipes::special(builder, ir::Special::LaneId) * sizeof(u32);
  const auto laneAddress = [&](size_t index, Space space) {
    MemoryOperand place = readAddress(context, context.operand(index), {space});
    const Expr base = word(context, place.base);
    place.base = (base + offset.to(base.type())).operand();
    return place;
  };
  const MemoryOperand to = laneAddress(0, Space::Global), from = laneAddress(1, Space::Shared);
  readMapSize(context, 2);
  builder.emit(Op::WarpSync, {}, {}, {kWholeWarp});
  recipes::reduce(builder, ir::AtomicOp::Exchange, ir::Type::U32, to, loadWord(context, from),
                  *scope);
  builder.emit(Op::WarpSync, {}, {}, {kWholeWarp});
}

void lowerTensorMap(Context& context) {
  if (context.take("cp_fenceproxy")) return lowerPublication(context);
  context.require("replace");
  lowerReplacement(context);
}

constexpr Opcode kOpcodes[] = {{"tensormap", lowerTensorMap}};

/// Takes the spaces, and what goes with each direction.
TensorAction takeAction(Context& context, bool reduces, SpaceQualifier& shared) {
  if (!reduces && context.take("prefetch")) {
    context.require("L2");
    context.require("global");
    return TensorAction::Prefetch;
  }
  const SpaceQualifier to = takeSpace(context), from = takeSpace(context);
  if (to.space == Space::Shared && from.space == Space::Global && !reduces) {
    context.require("mbarrier::complete_tx::bytes");
    shared = to;
    return TensorAction::Load;
  }
  if (to.space != Space::Global || from.space != Space::Shared || from.cluster)
    context.fail("there is no tensor operation between these state spaces");
  context.require("bulk_group");
  shared = from;
  return reduces ? TensorAction::Reduce : TensorAction::Store;
}

}  // namespace

void lowerTensorCopy(Context& context, std::optional<ir::AtomicOp> reduction) {
  static constexpr Choice<u32> kRanks[] = {{"1d", 1}, {"2d", 2}, {"3d", 3}, {"4d", 4}, {"5d", 5}};
  const u32 rank = context.require(kRanks, "a number of dimensions");
  SpaceQualifier shared;
  const TensorAction action = takeAction(context, reduction.has_value(), shared);
  const ir::TensorForm form{action, takeMode(context, action),
                            reduction.value_or(ir::AtomicOp::Add)};
  const bool loads = action == TensorAction::Load, fourRows = form.mode == TensorMode::FourRows;
  if (fourRows && rank != 2) context.fail("four rows are copied only in .2d");
  if (form.isIm2col() && rank < 3) context.fail("an im2col mode needs at least .3d");

  recipes::TensorTransfer transfer{form};
  size_t next = 0;
  if (loads) transfer.shared = readAddress(context, context.operand(next++), shared);
  readTensor(context, next++, fourRows ? 5 : rank, transfer);
  if (form.writesTensor()) transfer.shared = readAddress(context, context.operand(next++), shared);
  if (loads) {
    transfer.barrier = readAddress(context, context.operand(next++), shared);
    transfer.paired = context.takeAny({"cta_group::1", "cta_group::2"}) == "cta_group::2";
  }
  if (form.isIm2col() && !form.writesTensor())
    transfer.offsets =
        form.isWide() ? readHalo(context, next++) : readOffsets(context, next++, rank);
  if (shared.cluster && context.take("multicast::cluster"))
    transfer.blocks = context.read(next++, Type::B16);
  takeCachePolicy(context, next);
  recipes::transferTensor(context.builder(), transfer);
}

void lowerTensorMapFence(Context& context, ir::MemoryOrder order) {
  const std::optional<ir::Scope> scope = takeScope(context);
  if (!scope) context.failMissing("a scope");
  if (order == ir::MemoryOrder::Release)
    return context.builder().emit(Op::Fence, {.ordering = {order, *scope}}, {}, {});
  if (order != ir::MemoryOrder::Acquire) context.failMissing("'.release' or '.acquire'");
  const MemoryOperand map = readMapAddress(context, context.operand(0));
  readMapSize(context, 1);
  context.builder().emit(Op::AcquireTensorMap, {}, {}, {map.base, map.offset});
}

std::span<const Opcode> tensorMapOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
