// The texture and surface instructions, on texture and surface objects.
#include "emulator/ir/texture_mods.h"
#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/bits.h"
#include "emulator/ptx/lower/opcodes.h"

namespace margay::ptx {
namespace {

using ir::Geometry;
using ir::LevelMode;
using ir::Op;
using ir::SurfaceSources;
using ir::TextureSources;
using Values = std::vector<ir::Operand>;

constexpr Choice<Geometry> kGeometries[] = {
    {"1d", Geometry::Line},          {"2d", Geometry::Plane},
    {"3d", Geometry::Volume},        {"cube", Geometry::Cube},
    {"a1d", Geometry::LayeredLine},  {"a2d", Geometry::LayeredPlane},
    {"acube", Geometry::LayeredCube}};

Geometry takeGeometry(Context& context) {
  if (context.has("2dms") || context.has("a2dms")) context.unsupported("a multisample texture");
  return context.require(kGeometries, "a geometry");
}

Values newWords(Context& context, size_t count, ir::RegClass cls = ir::RegClass::B32) {
  Values words;
  for (size_t i = 0; i < count; ++i) words.push_back(context.builder().reg(cls));
  return words;
}

/// A vector of `count` elements. It may be padded to two or four, and three have to be.
std::vector<Operand> padded(const Context& context, const Operand& vector, size_t count) {
  const size_t given = vector.elements.size();
  const size_t size = count > 2 || given == 4 ? 4 : given == 2 ? 2 : count;
  std::vector<Operand> elements = context.elements(vector, size);
  elements.resize(count);
  return elements;
}

void readInto(Context& context, std::span<const Operand> from, Type type, ir::Operand* to) {
  for (const Operand& element : from) *to++ = context.read(element, type);
}

/// The parts of `[object]` or `[object, {coordinates}]`.
std::span<const Operand> bracketed(Context& context, size_t index, size_t count) {
  const Operand& operand = context.operand(index);
  const bool isAddress = operand.kind == Operand::Kind::Address;
  if (isAddress && count == 2 && operand.elements.size() == 3)
    context.unsupported("a separate sampler");
  if (!isAddress || operand.elements.size() != count)
    context.fail(operand,
                 count == 1 ? "expected `[object]`" : "expected `[object, {coordinates}]`");
  return operand.elements;
}

/// The sources of an op: the handle, layer and position that an operand names, and zeros.
template <class Sources>
Values readPlace(Context& context, size_t index, Geometry geometry, Type coordinate) {
  const std::span<const Operand> parts = bracketed(context, index, 2);
  Values srcs(Sources::kCount, ir::imm32(0));
  srcs[Sources::kHandle] = context.read(parts[0], Type::B64);
  const size_t layers = ir::isLayered(geometry) ? 1 : 0;
  const std::vector<Operand> elements = padded(context, parts[1], layers + ir::axesOf(geometry));
  // The layer is an integer, though it may be in a float vector's register.
  readInto(context, std::span(elements).first(layers), Type::B32, &srcs[Sources::kLayer]);
  readInto(context, std::span(elements).subspan(layers), coordinate, &srcs[Sources::kPosition]);
  return srcs;
}

/// The offsets and the depth reference, which may each follow from operand `next`.
void readOptions(Context& context, size_t next, Geometry geometry, Values& srcs) {
  const auto isOffset = [&](const Operand& operand) {
    return operand.kind == Operand::Kind::Vector || next + 1 < context.operandCount();
  };
  if (next < context.operandCount() && isOffset(context.operand(next))) {
    if (ir::isCube(geometry)) context.fail(context.operand(next), "a cubemap takes no offsets");
    ir::Operand* offsets = &srcs[TextureSources::kOffset];
    readInto(context, padded(context, context.operand(next++), ir::axesOf(geometry)), Type::S32,
             offsets);
  }
  // No texture object can turn the comparison on, so the hardware ignores the reference.
  if (next < context.operandCount()) context.read(next, Type::F32);
}

void writeTexel(Context& context, Type type, Values texel) {
  ir::Builder& builder = context.builder();
  if (type == Type::F16 || type == Type::F16x2) {
    for (ir::Operand& value : texel)
      value = builder.value(Op::Convert, {.type = ir::Type::F16, .from = ir::Type::F32}, {value});
  }
  if (type == Type::F16x2) {
    texel = {packFields(builder, std::span(texel).first(2), 16),
             packFields(builder, std::span(texel).last(2), 16)};
  }
  const auto [result, resident] = context.pair(0);
  const std::vector<Operand> elements = context.elements(*result, texel.size());
  for (size_t i = 0; i < texel.size(); ++i) context.write(elements[i], type, texel[i]);
  // There are no sparse textures.
  if (resident != nullptr) context.write(*resident, Type::Pred, ir::immPred(true));
}

void emitTexture(Context& context, Op op, ir::TextureMods mods, Type result, Values srcs) {
  const Values texel = newWords(context, 4);
  context.builder().emit(op, {.aux = ir::toAux(mods)}, texel, std::move(srcs));
  writeTexel(context, result, texel);
}

void lowerTex(Context& context) {
  static constexpr Choice<LevelMode> kLevelModes[] = {
      {"base", LevelMode::Base}, {"level", LevelMode::Explicit}, {"grad", LevelMode::Gradients}};
  const LevelMode level = context.take(kLevelModes).value_or(LevelMode::Base);
  const Geometry geometry = takeGeometry(context);
  const Type result = context.takeType({Type::U32, Type::S32, Type::F32, Type::F16, Type::F16x2});
  context.require(result == Type::F16x2 ? "v2" : "v4");
  const Type coordinate =
      context.takeType(ir::isCube(geometry) ? TypeSet{Type::F32} : TypeSet{Type::F32, Type::S32});

  Values srcs = readPlace<TextureSources>(context, 1, geometry, coordinate);
  size_t next = 2;
  if (level == LevelMode::Explicit) {
    srcs[TextureSources::kLevel] = context.read(next++, coordinate);
  } else if (level == LevelMode::Gradients) {
    if (coordinate == Type::S32) context.unsupported("gradients with integer coordinates");
    for (const u32 first : {TextureSources::kGradientX, TextureSources::kGradientY}) {
      readInto(context, padded(context, context.operand(next++), ir::axesOf(geometry)), Type::F32,
               &srcs[first]);
    }
  }
  readOptions(context, next, geometry, srcs);
  if (geometry == Geometry::Line && coordinate == Type::F32) {
    // ptxas samples a line as a plane, and lets the offset's upper bits spill into the y offset.
    srcs[TextureSources::kOffset + 1] = context.builder().value(
        Op::Shr, ir::Type::S32, {srcs[TextureSources::kOffset], ir::imm32(4)});
  }
  emitTexture(context, coordinate == Type::F32 ? Op::TextureSample : Op::TextureFetch,
              {geometry, level}, result, std::move(srcs));
}

void lowerGather(Context& context) {
  static constexpr Choice<u8> kChannels[] = {{"r", 0}, {"g", 1}, {"b", 2}, {"a", 3}};
  const u8 channel = context.require(kChannels, "a channel");
  const Geometry geometry = takeGeometry(context);
  if (ir::axesOf(geometry) != 2 && !ir::isCube(geometry))
    context.fail("only planes and cubemaps can be gathered from");
  context.require("v4");
  const Type result = context.takeType({Type::U32, Type::S32, Type::F32});
  Values srcs = readPlace<TextureSources>(context, 1, geometry, context.takeType({Type::F32}));
  readOptions(context, 2, geometry, srcs);
  emitTexture(context, Op::TextureGather, {geometry, LevelMode::Base, channel}, result,
              std::move(srcs));
}

/// A driver refuses to load a kernel that asks an object any of the `others`.
void lowerQuery(Context& context, Op op, std::initializer_list<std::string_view> others) {
  static constexpr Choice<size_t> kSizes[] = {{"width", 0}, {"height", 1}, {"depth", 2}};
  if (const std::string_view other = context.takeAny(others); !other.empty())
    context.unsupported("the query ." + std::string(other));
  const bool levelled = op == Op::TextureSize && context.take("level");
  const size_t axis = context.require(kSizes, "a query");
  const Type type = context.takeType({Type::B32});
  const Values size = newWords(context, 3);
  context.builder().emit(op, {}, size,
                         {context.read(bracketed(context, 1, 1)[0], Type::B64),
                          levelled ? context.read(2, Type::S32) : ir::imm32(0)});
  context.write(0, type, size[axis]);
}

void lowerTextureQuery(Context& context) {
  lowerQuery(context, Op::TextureSize,
             {"channel_data_type", "channel_order", "normalized_coords", "array_size",
              "num_mipmap_levels", "num_samples", "force_unnormalized_coords", "filter_mode",
              "addr_mode_0", "addr_mode_1", "addr_mode_2"});
}

void lowerSurfaceQuery(Context& context) {
  lowerQuery(context, Op::SurfaceSize,
             {"channel_data_type", "channel_order", "array_size", "memory_layout"});
}

/// An object's handle is none of the opaque types, and there is no other way to come by one.
void lowerIsType(Context& context) {
  if (context.takeAny({"texref", "samplerref", "surfref"}).empty())
    context.failMissing("an opaque type");
  context.read(1, Type::B64);
  context.write(0, Type::Pred, ir::immPred(false));
}

ir::SurfaceMods takeSurfaceMods(Context& context) {
  static constexpr Choice<bool> kFormatted[] = {{"b", false}, {"p", true}};
  static constexpr Choice<ir::Boundary> kBoundaries[] = {
      {"trap", ir::Boundary::Trap}, {"clamp", ir::Boundary::Clamp}, {"zero", ir::Boundary::Zero}};
  const bool formatted = context.require(kFormatted, ".b or .p");
  const Geometry geometry = takeGeometry(context);
  if (ir::isCube(geometry)) context.fail("a cubemap's surface is addressed as .a2d");
  return {geometry, context.require(kBoundaries, "a boundary mode"), formatted};
}

struct SurfaceData {
  Type type;
  u32 lanes;
};

SurfaceData takeSurfaceData(Context& context, bool formatted) {
  const u32 lanes = takeLanes(context);
  const Type type = context.takeType(
      formatted ? TypeSet{Type::B32} : TypeSet{Type::B8, Type::B16, Type::B32, Type::B64});
  if (lanes > 4 || lanes * bitsOf(type) > 128) context.fail("the vector is too wide");
  return {type, lanes};
}

void lowerSurfaceLoad(Context& context) {
  const ir::SurfaceMods mods = takeSurfaceMods(context);
  if (mods.formatted) context.fail("only .b loads exist");
  context.takeAny({"ca", "cg", "cs", "cv"});
  const auto [type, lanes] = takeSurfaceData(context, false);
  const Values values = newWords(context, lanes, ir::classOf(irType(type)));
  context.builder().emit(Op::SurfaceLoad, {.type = irType(type), .aux = ir::toAux(mods)}, values,
                         readPlace<SurfaceSources>(context, 1, mods.geometry, Type::S32));
  const std::vector<Operand> elements = context.elements(context.operand(0), lanes);
  for (u32 i = 0; i < lanes; ++i) context.write(elements[i], type, values[i], Fit::Wider);
}

void emitSurfaceWrite(Context& context, Op op, ir::SurfaceMods mods, SurfaceData data) {
  Values srcs = readPlace<SurfaceSources>(context, 0, mods.geometry, Type::S32);
  for (const Operand& element : context.elements(context.operand(1), data.lanes))
    srcs.push_back(context.read(element, data.type, Fit::Wider));
  context.builder().emit(op, {.type = irType(data.type), .aux = ir::toAux(mods)}, {},
                         std::move(srcs));
}

void lowerSurfaceStore(Context& context) {
  const ir::SurfaceMods mods = takeSurfaceMods(context);
  context.takeAny({"wb", "cg", "cs", "wt"});
  emitSurfaceWrite(context, Op::SurfaceStore, mods, takeSurfaceData(context, mods.formatted));
}

void lowerSurfaceReduction(Context& context) {
  struct Reduction {
    ir::AtomicOp op;
    TypeSet types;
    TypeSet formattedTypes = {Type::B32};
  };
  static constexpr TypeSet kOrdered = {Type::U32, Type::S32, Type::U64, Type::S64};
  static constexpr Choice<Reduction> kReductions[] = {
      {"add", {ir::AtomicOp::Add, {Type::U32, Type::S32, Type::U64}}},
      {"min", {ir::AtomicOp::Min, kOrdered, {Type::B32, Type::B64}}},
      {"max", {ir::AtomicOp::Max, kOrdered, {Type::B32, Type::B64}}},
      {"and", {ir::AtomicOp::And, {Type::B32}}},
      {"or", {ir::AtomicOp::Or, {Type::B32}}},
      {"xor", {ir::AtomicOp::Xor, {Type::B32}}}};
  ir::SurfaceMods mods = takeSurfaceMods(context);
  if (ir::isLayered(mods.geometry)) context.fail("a layered surface cannot be reduced to");
  const Reduction reduction = context.require(kReductions, "an operation");
  mods.reduction = reduction.op;
  const Type type = context.takeType(mods.formatted ? reduction.formattedTypes : reduction.types);
  emitSurfaceWrite(context, Op::SurfaceReduce, mods, {type, 1});
}

constexpr Opcode kOpcodes[] = {
    {"tex", lowerTex},          {"tld4", lowerGather},       {"txq", lowerTextureQuery},
    {"suld", lowerSurfaceLoad}, {"sust", lowerSurfaceStore}, {"sured", lowerSurfaceReduction},
    {"suq", lowerSurfaceQuery}, {"istypep", lowerIsType},
};

}  // namespace

std::span<const Opcode> textureOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
