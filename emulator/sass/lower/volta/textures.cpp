// The texture and surface instructions, on texture and surface objects.
#include "emulator/ir/texture_mods.h"
#include "emulator/recipes/bits.h"
#include "emulator/sass/lower/opcodes.h"
#include "emulator/sass/lower/volta/atomics.h"
#include "emulator/sass/lower/volta/quads.h"

namespace margay::sass {
namespace {

using ir::Geometry;
using ir::LevelMode;
using ir::Op;
using ir::SurfaceSources;
using ir::TextureSources;
using Values = std::vector<ir::Operand>;

constexpr u32 kChannelCount = 4;

/// Hands out the registers of a run, in order.
class Run {
 public:
  Run(Context& context, Operand first) : context_(context), first_(std::move(first)) {}

  Expr next() {
    return context_.expr(Type::U32, context_.readVector(first_, Type::U32, ++taken_).back());
  }

 private:
  Context& context_;
  Operand first_;
  u32 taken_ = 0;
};

/// A handle that is not among the sources: a bank and the number of a word in it, or a register.
/// A uniform one may be followed by an offset.
Expr nextHandle(Context& context) {
  if (context.peek().kind == OperandKind::Integer) {
    const auto bank = static_cast<u32>(context.nextImmediate());
    const auto offset = static_cast<s64>(context.nextImmediate() * 4);
    return context.read({.kind = OperandKind::Constant, .number = bank, .value = offset},
                        Type::U32);
  }
  const Expr handle = context.source(Type::U32);
  const bool hasOffset = context.operandsLeft() != 0 && context.peek().kind == OperandKind::Integer;
  if (hasOffset && context.nextImmediate() != 0)
    context.fail("an offset from a handle is not supported");
  return handle;
}

/// The first two channels that the mask names go to one run of registers, and the rest to another.
class Results {
 public:
  explicit Results(Context& context)
      : context_(context),
        missing_(context.nextPredicate()),
        second_(context.next()),
        first_(context.next()) {
    context.ignore({"NODEP"});
  }

  void write(const Values& texel) const {
    const u64 mask =
        context_.operandsLeft() != 0 ? context_.nextImmediate() : lowBits(kChannelCount);
    Values chosen;
    for (u32 channel = 0; channel < kChannelCount; ++channel) {
      if ((mask >> channel & 1) == 0) continue;
      if (channel >= texel.size()) context_.fail("the count of levels is not supported");
      chosen.push_back(texel[channel]);
    }
    const bool halves = context_.take("F16");
    if (halves) chosen = packHalves(chosen);
    const size_t split = std::min<size_t>(chosen.size(), halves ? 1 : 2);
    context_.writeVector(first_, std::span(chosen).first(split));
    context_.writeVector(second_, std::span(chosen).subspan(split));
    // There are no sparse textures.
    context_.write(missing_, context_.constant(Type::Pred, 0));
  }

 private:
  Values packHalves(const Values& values) const {
    static constexpr Choice<ir::Round> kModes[] = {{"RN", ir::Round::Nearest},
                                                   {"RZ", ir::Round::Zero}};
    const ir::Round round = context_.require(kModes);
    Values pairs;
    for (size_t i = 0; i < values.size(); ++i) {
      const Expr half = context_.expr(Type::F32, values[i]).convert(Type::F16, round);
      if (i % 2 == 0) {
        pairs.push_back(half.operand());
      } else {
        pairs.back() = ir::recipes::packElements(half.like(pairs.back()), half, 16).operand();
      }
    }
    return pairs;
  }

  Context& context_;
  Operand missing_, second_, first_;
};

/// The operands that TEX, TLD, TLD4 and TXD share, and the sources of the op that they become.
class Lookup {
 public:
  explicit Lookup(Context& context)
      : context_(context),
        results_(context),
        first_(context, context.next()),
        second_(context, context.peek().kind == OperandKind::Register
                             ? context.next()
                             : Operand{.number = kZeroRegister}),
        bindless_(context.take("B")),
        sources_(TextureSources::kCount, ir::imm32(0)) {
    static constexpr Choice<Geometry> kGeometries[] = {{"1D", Geometry::Line},
                                                       {"2D", Geometry::Plane},
                                                       {"3D", Geometry::Volume},
                                                       {"CUBE", Geometry::Cube},
                                                       {"ARRAY_1D", Geometry::LayeredLine},
                                                       {"ARRAY_2D", Geometry::LayeredPlane},
                                                       {"ARRAY_CUBE", Geometry::LayeredCube}};
    takeOrdering(context);
    if (!bindless_) setHandle(nextHandle(context));
    const auto* found =
        std::ranges::find(kGeometries, context.next().name, &Choice<Geometry>::name);
    if (found == std::end(kGeometries)) context.fail("its geometry is not supported");
    geometry_ = found->value;
  }

  void emit(Op op, LevelMode level, u8 channel = 0) {
    readSources(op, level);
    finish(op, level, channel);
  }

  /// The first run has the layer and the position, and the second the handle, the level, the
  /// offsets and the depth reference. With .SCR they are one list of at most four, cut in half.
  void readSources(Op op, LevelMode level) {
    const bool offsets = context_.take("AOFFI"), compares = context_.take("DC");
    const bool levelled = level == LevelMode::Explicit;
    u32 inFirst = u32{isLayered(geometry_)} + axesOf(geometry_);
    if (context_.take("SCR"))
      inFirst = (inFirst + bindless_ + levelled + offsets + compares + 1) / 2;
    u32 taken = 0;
    const auto next = [&] { return taken++ < inFirst ? first_.next() : second_.next(); };
    if (isLayered(geometry_)) sources_[TextureSources::kLayer] = (next() & lowBits(16)).operand();
    for (u32 axis = 0; axis < axesOf(geometry_); ++axis)
      sources_[TextureSources::kPosition + axis] = next().operand();
    if (bindless_) setHandle(next());
    if (levelled) sources_[TextureSources::kLevel] = next().operand();
    if (offsets) setOffsets(next(), op == Op::TextureGather ? 8 : 4);
    // No texture object can turn the comparison on, so the hardware ignores the reference.
  }

  void finish(Op op, LevelMode level, u8 channel) {
    const ir::TextureMods mods{geometry_, level, channel, isCube(geometry_)};
    results_.write(context_.emit(op, {.aux = toAux(mods)}, std::move(sources_), kChannelCount));
  }

  /// The first run has the handle, the position, and the offsets above the layer. The second has
  /// both gradients of each axis.
  void emitWithGradients() {
    if (axesOf(geometry_) > 2) context_.fail("gradients in three dimensions are not supported");
    if (bindless_) setHandle(first_.next());
    for (u32 axis = 0; axis < axesOf(geometry_); ++axis) {
      sources_[TextureSources::kPosition + axis] = first_.next().operand();
      sources_[TextureSources::kGradientX + axis] = second_.next().operand();
      sources_[TextureSources::kGradientY + axis] = second_.next().operand();
    }
    const Expr last = first_.next();
    if (isLayered(geometry_)) sources_[TextureSources::kLayer] = (last & lowBits(16)).operand();
    if (context_.take("AOFFI")) setOffsets(last >> 16, 4);
    finish(Op::TextureSample, LevelMode::Gradients, 0);
  }

  /// Lanes 1 and 2 of the quad are one step from lane 0, along x and along y.
  void emitAcrossQuad() {
    KernelState& kernel = context_.kernel();
    context_.require("NDV");
    const auto positionIn = [&](u32 lane) {
      viewQuadLane(kernel, lane);
      Context again(kernel, context_.instruction());
      Lookup other(again);
      other.readSources(Op::TextureSample, LevelMode::Gradients);
      Values position;
      for (u32 axis = 0; axis < axesOf(geometry_); ++axis) {
        position.push_back(kernel.builder().value(
            Op::Mov, Type::U32, {other.sources_[TextureSources::kPosition + axis]}));
      }
      return position;
    };
    const Values right = positionIn(1), below = positionIn(2), own = positionIn(0);
    readSources(Op::TextureSample, LevelMode::Gradients);
    for (u32 axis = 0; axis < axesOf(geometry_); ++axis) {
      const auto step = [&](const Values& to) {
        return (context_.expr(Type::F32, to[axis]) - own[axis]).operand();
      };
      sources_[TextureSources::kGradientX + axis] = step(right);
      sources_[TextureSources::kGradientY + axis] = step(below);
    }
    finish(Op::TextureSample, LevelMode::Gradients, 0);
  }

 private:
  void setHandle(const Expr& handle) {
    sources_[TextureSources::kHandle] = handle.to(Type::U64).operand();
  }

  void setOffsets(const Expr& packed, u32 bits) {
    for (u32 axis = 0; axis < axesOf(geometry_); ++axis) {
      sources_[TextureSources::kOffset + axis] =
          ir::recipes::extractElement(packed.asSigned(), axis, bits).operand();
    }
  }

  Context& context_;
  Results results_;
  Run first_, second_;
  bool bindless_;
  Values sources_;
  Geometry geometry_ = Geometry::Line;
};

constexpr Choice<LevelMode> kLevelModes[] = {{"LZ", LevelMode::Base}, {"LL", LevelMode::Explicit}};

/// From sm_100 the compiler names no level for the first. Before that, a lookup without one takes
/// its gradients from neighbouring lanes.
void lowerSample(Context& context) {
  if (context.kernel().quad()) return Lookup(context).emitAcrossQuad();
  const LevelMode level = context.architecture() >= 100
                              ? context.take(kLevelModes).value_or(LevelMode::Base)
                              : context.require(kLevelModes);
  Lookup(context).emit(Op::TextureSample, level);
}

/// The compiler clamps exactly those fetches whose PTX names a level, and so does the op.
void lowerFetch(Context& context) {
  const LevelMode level = context.require(kLevelModes);
  if (level == LevelMode::Explicit) context.require("CL");
  const bool clampsAtZero = level == LevelMode::Base && context.take("CL");
  Lookup lookup(context);
  lookup.readSources(Op::TextureFetch, level);
  lookup.finish(Op::TextureFetch, clampsAtZero ? LevelMode::Explicit : level, 0);
}

void lowerGather(Context& context) {
  static constexpr Choice<u8> kChannels[] = {{"R", 0}, {"G", 1}, {"B", 2}, {"A", 3}};
  const u8 channel = context.require(kChannels);
  Lookup(context).emit(Op::TextureGather, LevelMode::Base, channel);
}

void lowerGradients(Context& context) { Lookup(context).emitWithGradients(); }

/// It serves surfaces too.
void lowerQuery(Context& context) {
  const Results results(context);
  Run sources(context, context.next());
  if (context.next().name != "TEX_HEADER_DIMENSION") context.fail("this query is not supported");
  const Expr handle = context.take("B") ? sources.next() : nextHandle(context);
  results.write(context.emit(Op::TextureSize, {.aux = ir::kTextureOrSurface},
                             {handle.to(Type::U64).operand(), sources.next().operand()}, 3));
}

// ---- Surfaces ----

/// Without .BA, x counts texels.
ir::SurfaceMods takeSurfaceMods(Context& context) {
  static constexpr Choice<Geometry> kGeometries[] = {{"1D", Geometry::Line},
                                                     {"1D_BUFFER", Geometry::Line},
                                                     {"2D", Geometry::Plane},
                                                     {"3D", Geometry::Volume},
                                                     {"1D_ARRAY", Geometry::LayeredLine},
                                                     {"2D_ARRAY", Geometry::LayeredPlane}};
  static constexpr Choice<ir::Boundary> kBoundaries[] = {{"TRAP", ir::Boundary::Trap},
                                                         {"IGN", ir::Boundary::Zero}};
  takeOrdering(context);
  return {context.require(kGeometries), context.take(kBoundaries).value_or(ir::Boundary::Clamp),
          !context.take("BA")};
}

/// The position and then the layer are in a run. `count` values to write may precede the handle.
Values nextSurfaceSources(Context& context, Geometry geometry, Type type = Type::U32,
                          u32 count = 0) {
  const Operand& place = context.next();
  if (place.kind != OperandKind::Memory || !place.base) context.fail("it needs a position");
  Run run(context, {.number = *place.base});
  Values sources(SurfaceSources::kCount, ir::imm32(0));
  for (u32 axis = 0; axis < axesOf(geometry); ++axis)
    sources[SurfaceSources::kPosition + axis] = run.next().operand();
  if (isLayered(geometry)) sources[SurfaceSources::kLayer] = run.next().operand();
  if (count != 0) {
    for (const ir::Operand value : context.readVector(context.next(), typeOf(classOf(type)), count))
      sources.push_back(value);
  }
  sources[SurfaceSources::kHandle] = nextHandle(context).to(Type::U64).operand();
  return sources;
}

DataSize takeRawSize(Context& context, const ir::SurfaceMods& mods) {
  context.require("D");
  if (mods.formatted) context.failMissing("BA");
  return takeDataSize(context);
}

void lowerSurfaceLoad(Context& context) {
  const ir::SurfaceMods mods = takeSurfaceMods(context);
  const DataSize size = takeRawSize(context, mods);
  context.write(context.nextPredicate(), context.constant(Type::Pred, 0));
  const Operand& result = context.next();
  Values values = context.emit(Op::SurfaceLoad, {.type = size.type, .aux = toAux(mods)},
                               nextSurfaceSources(context, mods.geometry), size.count);
  values[0] = context.expr(size.type, values[0]).promoted().operand();
  context.writeVector(result, values);
}

void lowerSurfaceStore(Context& context) {
  static constexpr Choice<u32> kCounts[] = {{"R", 1}, {"RG", 2}};
  const ir::SurfaceMods mods = takeSurfaceMods(context);
  const DataSize size = mods.formatted && context.take("P")
                            ? DataSize{Type::U32, context.take(kCounts).value_or(kChannelCount)}
                            : takeRawSize(context, mods);
  context.emit(Op::SurfaceStore, {.type = size.type, .aux = toAux(mods)},
               nextSurfaceSources(context, mods.geometry, size.type, size.count));
}

/// .SD32 and .SD64 have the sign of the surface's format, as the op has wherever x counts texels.
void lowerSurfaceReduction(Context& context) {
  static constexpr Choice<Type> kOwnSign[] = {{"SD32", Type::U32}, {"SD64", Type::U64}};
  ir::SurfaceMods mods = takeSurfaceMods(context);
  context.require("D");
  mods.reduction = takeReduction(context);
  const bool ordered = mods.reduction == ir::AtomicOp::Min || mods.reduction == ir::AtomicOp::Max;
  const Type type = mods.formatted && ordered                ? context.require(kOwnSign)
                    : mods.formatted && context.take("SD32") ? Type::U32
                                                             : takeAtomicData(context).type;
  if (isFloat(type)) context.fail("a reduction of floats is not supported");
  context.emit(Op::SurfaceReduce, {.type = type, .aux = toAux(mods)},
               nextSurfaceSources(context, mods.geometry, type, 1));
}

constexpr Opcode kOpcodes[] = {
    {"TEX", lowerSample},        {"TLD", lowerFetch},
    {"TLD4", lowerGather},       {"TXD", lowerGradients},
    {"TXQ", lowerQuery},         {"SULD", lowerSurfaceLoad},
    {"SUST", lowerSurfaceStore}, {"SURED", lowerSurfaceReduction},
};

}  // namespace

std::span<const Opcode> textureOpcodes() { return kOpcodes; }

}  // namespace margay::sass
