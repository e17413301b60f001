// Copies through a tensor map. Each takes a run of uniform registers: the address in shared memory,
// for a load that of its barrier, and then the coordinates.
#include "emulator/recipes/tensor_copies.h"

#include "emulator/sass/lower/opcodes.h"
#include "emulator/sass/lower/volta/atomics.h"
#include "emulator/sass/lower/volta/warp.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;
using ir::TensorAction;
using ir::TensorMode;

/// The number of the register in `[UR4]`.
u32 nextFirstRegister(Context& context) {
  const Operand& place = context.next();
  if (place.kind != OperandKind::Memory || !place.uniform || place.base || place.value != 0)
    context.fail("it needs a uniform register in brackets");
  return *place.uniform;
}

Address nextMap(Context& context) {
  const Expr address =
      context.readRegister(OperandKind::UniformRegister, nextFirstRegister(context), Type::U64);
  return {ir::Space::Generic, address.operand(), ir::imm64(0)};
}

template <TensorAction kAction>
void lowerTensorCopy(Context& context) {
  static constexpr Choice<u32> kRanks[] = {{"1D", 1}, {"2D", 2}, {"3D", 3}, {"4D", 4}, {"5D", 5}};
  static constexpr Choice<TensorMode> kModes[] = {{"IM2COL", TensorMode::Im2col},
                                                  {"W", TensorMode::Wide},
                                                  {"W128", TensorMode::Wide128},
                                                  {"GATHER4", TensorMode::FourRows},
                                                  {"SCATTER4", TensorMode::FourRows}};
  recipes::TensorTransfer transfer{{kAction, context.take(kModes).value_or(TensorMode::Tiled)}};
  ir::TensorForm& form = transfer.form;
  const u32 rank = context.require(kRanks);
  const bool fourRows = form.mode == TensorMode::FourRows;
  if (fourRows ? rank != 2 : form.isIm2col() && rank < 3)
    context.fail("its mode does not have this number of dimensions");
  if (kAction == TensorAction::Reduce) form.reduction = takeReduction(context);
  if (kAction == TensorAction::Prefetch) context.require("L2");

  const Operand first{.kind = OperandKind::UniformRegister, .number = nextFirstRegister(context)};
  const u32 addresses = kAction == TensorAction::Load ? 2 : form.writesTensor() ? 1 : 0;
  const std::vector<ir::Operand> words =
      context.readVector(first, Type::U32, addresses + (fourRows ? 5 : rank));
  const auto address = [&](u32 index) {
    return clusterAddress(context.expr(Type::U32, words[index]));
  };
  transfer.coordinates.assign(words.begin() + addresses, words.end());
  transfer.map = nextMap(context);
  if (addresses != 0) transfer.shared = address(0);
  if (kAction == TensorAction::Load) {
    transfer.barrier = address(1);
    transfer.paired = context.take("2CTA");
  }
  // The low half of this source has an im2col's offsets, and the high half a multicast's blocks.
  if (context.operandsLeft() != 0 && context.peek().kind != OperandKind::Memory) {
    const Expr halves = context.source(Type::U32);
    if (form.isIm2col()) transfer.offsets = (halves & lowBits(16)).operand();
    if (transfer.barrier && context.take("MULTICAST")) transfer.blocks = (halves >> 16).operand();
  }
  // A cache policy may follow.
  if (context.operandsLeft() != 0) context.next();
  oncePerWarp(context, [&] { recipes::transferTensor(context.builder(), transfer); });
}

/// No map is ever cached, so only tools care that one is invalidated.
void lowerMapCacheControl(Context& context) {
  if (context.take("IVALL")) return void(context.emit(ir::Op::AcquireTensorMap, {}, {}));
  const Address map = nextMap(context);
  if (context.take("PF")) return;
  context.require("IV");
  context.emit(ir::Op::AcquireTensorMap, {}, {map.base, map.offset});
}

constexpr Opcode kOpcodes[] = {
    {"UTMALDG", lowerTensorCopy<TensorAction::Load>},
    {"UTMASTG", lowerTensorCopy<TensorAction::Store>},
    {"UTMAREDG", lowerTensorCopy<TensorAction::Reduce>},
    {"UTMAPF", lowerTensorCopy<TensorAction::Prefetch>},
    {"UTMACCTL", lowerMapCacheControl},
};

}  // namespace

std::span<const Opcode> tensorCopyOpcodes() { return kOpcodes; }

}  // namespace margay::sass
