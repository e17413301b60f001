// mma, and the instructions that move its 8×8 tiles.
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/ptx/lower/tensor/matrix_operands.h"
#include "emulator/ptx/lower/tensor/shared_address.h"
#include "emulator/recipes/lanes.h"

namespace margay::ptx {
namespace {

using ir::Op;

constexpr Choice<ir::MmaForm> kShapes[] = {
    {"m8n8k4", {8, 4}},       {"m8n8k16", {8, 16}},     {"m8n8k32", {8, 32}},
    {"m8n8k128", {8, 128}},   {"m16n8k4", {16, 4}},     {"m16n8k8", {16, 8}},
    {"m16n8k16", {16, 16}},   {"m16n8k32", {16, 32}},   {"m16n8k64", {16, 64}},
    {"m16n8k128", {16, 128}}, {"m16n8k256", {16, 256}},
};

/// Takes a `.kind`, with the scales that it has. Where they are E2M1s alone, A and B are packed.
void takeKind(Context& context, ir::MmaForm& form, ProductTypes& types) {
  const std::string_view kind =
      context.takeAny({"kind::f8f6f4", "kind::mxf8f6f4", "kind::mxf4", "kind::mxf4nvf4"});
  const bool packed = kind.starts_with("kind::mxf4");
  const bool ofBytes = types.a.bits() == 8 && ir::isFloat(types.a.factor.value());
  if (ofBytes && !packed && context.target().architecture >= ir::kFirstWithWideSums)
    form.byteSums = ir::ByteSums::Wide;
  if (!kind.starts_with("kind::mx")) return;
  context.require("block_scale");
  form.scales = ir::BlockScales::E8Per32;
  if (kind == "kind::mxf4nvf4" && context.take("scale_vec::4X")) {
    form.scales = context.take("ue4m3") ? ir::BlockScales::E4M3Per16 : ir::BlockScales::E8Per16;
  } else if (!context.take(packed ? "scale_vec::2X" : "scale_vec::1X") &&
             kind == "kind::mxf4nvf4") {
    context.failMissing("'.scale_vec::2X' or '.scale_vec::4X'");
  }
  if (form.scales != ir::BlockScales::E4M3Per16) context.require("ue8m0");
  if (!packed) return;
  if (types.a.factor != ir::Factor::E2M1 || types.b.factor != ir::Factor::E2M1)
    context.fail("the multiplicands must be .e2m1");
  types.a.factor = types.b.factor = ir::Factor::F4;
}

/// `scale-a-data, {byte-id-a, thread-id-a}, scale-b-data, {byte-id-b, thread-id-b}`
Registers readScales(Context& context, size_t first) {
  using Fields = ir::ScaleSelectors;
  const Registers ofA = readRegisters(context, first + 1, Type::U16, 2),
                  ofB = readRegisters(context, first + 3, Type::U16, 2);
  const auto field = [&](ir::Operand value, u32 mask, u32 shift) {
    return (ir::recipes::Expr(context.builder(), ir::Type::U32, value) & mask) << shift;
  };
  const ir::recipes::Expr selectors =
      field(ofA[0], 3, Fields::kByteA) | field(ofA[1], 1, Fields::kLanesA) |
      field(ofB[0], 3, Fields::kByteB) | field(ofB[1], 3, Fields::kLaneB);
  return {context.read(first, Type::B32), context.read(first + 2, Type::B32), selectors.operand()};
}

void lowerMma(Context& context) {
  constexpr size_t kMetadata = 4, kSelector = 5;
  takeSyncAligned(context);
  ir::MmaForm form = context.require(kShapes, "a shape");
  form.sparse = !context.takeAny({"sp", "sp::ordered_metadata"}).empty();
  form.aByColumns = takeLayout(context) == Layout::Column;
  form.bByRows = takeLayout(context) == Layout::Row;
  ProductTypes types{takeSumType(context), takeFactorType(context), takeFactorType(context),
                     takeSumType(context)};
  takeKind(context, form, types);
  ir::Mods mods = takeProduct(context, form, types);
  form = ir::MmaForm::of(mods);
  if (form.byQuadPairs() && mods.type == ir::Type::F16 && mods.from == ir::Type::F32)
    context.fail("the result must be .f32 when the addend is");

  const Registers a = readRegisters(context, 1, types.a.registerType, form.aCount());
  const Registers b = readRegisters(context, 2, types.b.registerType, form.bCount());
  const Registers c = readRegisters(context, 3, types.c.registerType, form.sumCount(mods.from));
  const Registers scales = form.scaleSources() != 0
                               ? readScales(context, form.sparse ? kSelector + 1 : kMetadata)
                               : Registers{};
  Registers metadata;
  if (form.sparse) {
    metadata.push_back(context.read(kMetadata, Type::B32));
    form.selector = readSelector(context, kSelector, form);
    mods.aux = form.encode();
  }
  writeRegisters(context, 0, types.d.registerType,
                 emitProduct(context.builder(), mods, {a, b, c, scales, metadata}));
}

void takeTile(Context& context) {
  takeSyncAligned(context);
  context.require("m8n8");
  context.takeType({Type::B16});
}

/// Blackwell's shapes are of bytes.
ir::MatrixMove takeMatrixMove(Context& context, bool loads) {
  const std::string_view shape =
      loads ? context.takeAny({"m16n16", "m8n16"}) : context.takeAny({"m16n8"});
  if (shape.empty()) {
    takeTile(context);
    return {.transposed = context.take("trans")};
  }
  takeSyncAligned(context);
  const ir::MatrixMove move{shape != "m8n16", true,
                            loads ? takePacking(context) : ir::Packing::None};
  if (move.packing == ir::Packing::None) context.require(move.transposed ? "b8" : "b8x16");
  if (move.transposed) context.require("trans");
  return move;
}

/// What ldmatrix and stmatrix share.
struct TileAccess {
  ir::Mods mods;
  u32 count = 0;
  Registers sources;
};

TileAccess takeTileAccess(Context& context, bool loads) {
  static constexpr Choice<u32> kCounts[] = {{"x1", 1}, {"x2", 2}, {"x4", 4}};
  const ir::MatrixMove move = takeMatrixMove(context, loads);
  const Address address = readSharedAddress(context, loads ? 1 : 0, takeOwnShared(context));
  const u32 count =
      context.require(kCounts, "'.x1', '.x2' or '.x4'") * (loads ? move.registersOfLoad() : 1);
  if (count > 4) context.fail("it loads at most two matrices of this shape");
  return {{.type = ir::Type::U16, .space = address.memory.space, .aux = toAux(move)},
          count,
          {kWholeWarp, address.base, address.offset}};
}

void lowerLoadMatrix(Context& context) {
  const TileAccess access = takeTileAccess(context, true);
  const Registers tiles = newRegisters(context.builder(), ir::RegClass::B32, access.count);
  context.builder().emit(Op::LoadMatrix, access.mods, tiles, access.sources);
  writeRegisters(context, 0, Type::B32, tiles);
}

void lowerStoreMatrix(Context& context) {
  TileAccess access = takeTileAccess(context, false);
  for (const ir::Operand tile : readRegisters(context, 1, Type::B32, access.count))
    access.sources.push_back(tile);
  context.builder().emit(Op::StoreMatrix, access.mods, {}, access.sources);
}

void lowerMoveMatrix(Context& context) {
  takeTile(context);
  context.require("trans");
  const ir::Operand tile = context.read(1, Type::B32);
  context.write(0, Type::B32, ir::recipes::transposeTile(context.builder(), tile).operand());
}

constexpr Opcode kOpcodes[] = {
    {"mma", lowerMma},
    {"ldmatrix", lowerLoadMatrix},
    {"stmatrix", lowerStoreMatrix},
    {"movmatrix", lowerMoveMatrix},
};

}  // namespace

std::span<const Opcode> mmaOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
