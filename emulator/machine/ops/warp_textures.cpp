// The texture and surface accesses for all the lanes that name one object at once.
#include <algorithm>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/textures.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/x86/avx2.h"
#include "emulator/machine/x86/host_features.h"
#include "emulator/machine/x86/texture_access.h"

namespace margay::machine {
namespace {

namespace warp = texture::warp;
using ir::SurfaceSources;
using ir::TextureSources;
using texture::Object;

/// The active lanes that agree with the first in `row`.
template <class T>
MARGAY_AVX2 LaneMask lanesLikeFirst(const T* row, LaneMask lanes) {
  return lanes & avx2::lanesHolding(row, row[firstLane(lanes)]);
}

using Singly = void (*)(const WarpOp&, LaneMask);
/// Returns the lanes that it leaves to be done singly.
using Together = LaneMask (*)(const WarpOp&, const Object&, LaneMask);

template <Singly singly>
void byLane(const WarpOp& op) {
  singly(op, op.mask());
}

template <Object::Kind kKind, Together together, Singly singly>
[[gnu::flatten]] MARGAY_AVX2 void byObject(const WarpOp& op) {
  const u64* handles = op.srcRow<u64>(0);
  for (LaneMask rest = op.mask(); rest != 0;) {
    const u32 lane = firstLane(rest);
    const LaneMask lanes = lanesLikeFirst(handles, rest);
    const Object& object = findObject(op, lane, handles[lane], kKind);
    const LaneMask left = object.kind == kKind ? together(op, object, lanes) : lanes;
    if (left != 0) singly(op, left);
    rest &= ~lanes;
  }
}

std::array<const u32*, 3> threeRows(const WarpOp& op, u32 first) {
  return {op.srcRow<u32>(first), op.srcRow<u32>(first + 1), op.srcRow<u32>(first + 2)};
}

// ---- Textures ----

ir::TextureMods textureMods(const WarpOp& op) { return ir::fromAux<ir::TextureMods>(op.mods()); }

warp::Request textureRequest(const WarpOp& op, LaneMask lanes) {
  return {textureMods(op).geometry, lanes, op.srcRow<u32>(TextureSources::kLayer),
          threeRows(op, TextureSources::kPosition), threeRows(op, TextureSources::kOffset)};
}

/// Makes `read(request, results)` the results of `lanes`. Returns them if it declines.
template <class Read>
LaneMask readInto(const WarpOp& op, LaneMask lanes, Read read) {
  warp::Results results;
  if (!read(textureRequest(op, lanes), results)) return lanes;
  for (u32 i = 0; i < results.channels.size(); ++i)
    commit(op.dstRow<u32>(i), results.channels[i].data(), lanes);
  return 0;
}

LaneMask sampleLevel(const WarpOp& op, const Object& object, LaneMask lanes, u32 level,
                     const u32* fractions) {
  return readInto(op, lanes, [&](const warp::Request& request, warp::Results& results) {
    return warp::unit().sample(object, request, level, fractions, results);
  });
}

MARGAY_AVX2 LaneMask sample(const WarpOp& op, const Object& object, LaneMask active) {
  const ir::LevelMode mode = textureMods(op).level;
  if (object.sampler.anisotropic && mode == ir::LevelMode::Gradients) return active;
  if (object.storage.levels.size() == 1) return sampleLevel(op, object, active, 0, nullptr);
  if (ir::isCube(object.storage.geometry)) return active;
  warp::Row levels{}, fractions{};
  texture::LevelChoice choice;
  const LaneMask known = mode == ir::LevelMode::Gradients
                             ? 0
                             : lanesLikeFirst(op.srcRow<u32>(TextureSources::kLevel), active);
  for (u32 lane : Lanes(active)) {
    if (known != active || lane == firstLane(known))
      choice = texture::levelsOf(object, sampleRequest(op, lane));
    levels[lane] = choice.level;
    fractions[lane] = choice.fraction;
  }
  const LaneMask between = ~avx2::lanesHolding(fractions.data(), 0);
  LaneMask left = 0;
  for (LaneMask rest = active; rest != 0;) {
    const LaneMask lanes = lanesLikeFirst(levels.data(), rest);
    left |= sampleLevel(op, object, lanes, levels[firstLane(lanes)],
                        (lanes & between) != 0 ? fractions.data() : nullptr);
    rest &= ~lanes;
  }
  return left;
}

LaneMask gather(const WarpOp& op, const Object& object, LaneMask active) {
  return readInto(op, active, [&](const warp::Request& request, warp::Results& results) {
    return warp::unit().gather(object, request, textureMods(op).channel, results);
  });
}

MARGAY_AVX2 LaneMask fetch(const WarpOp& op, const Object& object, LaneMask active) {
  const bool levelled = textureMods(op).level == ir::LevelMode::Explicit;
  const u32* levels = op.srcRow<u32>(TextureSources::kLevel);
  LaneMask left = 0;
  for (LaneMask rest = active; rest != 0;) {
    const LaneMask lanes = levelled ? lanesLikeFirst(levels, rest) : rest;
    const auto level = levelled ? std::optional(levels[firstLane(lanes)]) : std::nullopt;
    left |= readInto(op, lanes, [&](const warp::Request& request, warp::Results& results) {
      return warp::unit().fetch(object.storage, request, level, results);
    });
    rest &= ~lanes;
  }
  return left;
}

// ---- Surfaces, with elements of type T ----

template <class T>
using Register = std::conditional_t<sizeof(T) == 8, u64, u32>;

std::optional<LaneMask> locate(const WarpOp& op, const Object& surface, LaneMask active,
                               size_t bytes, warp::Row& offsets) {
  const auto mods = ir::fromAux<ir::SurfaceMods>(op.mods());
  return warp::unit().locate(surface.storage,
                             {mods.geometry, active, op.srcRow<u32>(SurfaceSources::kLayer),
                              threeRows(op, SurfaceSources::kPosition)},
                             mods.boundary, static_cast<u32>(bytes), offsets);
}

template <class T>
LaneMask load(const WarpOp& op, const Object& surface, LaneMask active) {
  warp::Row offsets;
  const std::optional<LaneMask> inside =
      locate(op, surface, active, sizeof(T) * op.dstCount(), offsets);
  if (!inside) return active;
  const std::byte* from = surface.storage.levels[0].bytes.data();
  for (u32 i = 0; i < op.dstCount(); ++i, from += sizeof(T)) {
    alignas(32) Register<T> values[kWarpSize] = {};
    for (u32 lane : Lanes(*inside)) {
      T value = 0;
      std::memcpy(&value, from + offsets[lane], sizeof value);
      values[lane] = value;
    }
    commit(op.dstRow<Register<T>>(i), values, active);
  }
  return 0;
}

template <class T>
LaneMask store(const WarpOp& op, const Object& surface, LaneMask active) {
  const u32 count = op.srcCount() - SurfaceSources::kCount;
  warp::Row offsets;
  const std::optional<LaneMask> inside = locate(op, surface, active, sizeof(T) * count, offsets);
  if (!inside) return active;
  std::byte* to = surface.storage.levels[0].bytes.data();
  for (u32 i = 0; i < count; ++i, to += sizeof(T)) {
    const auto* values = op.srcRow<Register<T>>(SurfaceSources::kCount + i);
    for (u32 lane : Lanes(*inside)) std::memcpy(to + offsets[lane], &values[lane], sizeof(T));
  }
  return 0;
}

template <class T>
Handler surfaceHandler(ir::Op op) {
  return op == ir::Op::SurfaceLoad ? byObject<Object::Kind::Surface, load<T>, loadSurface>
                                   : byObject<Object::Kind::Surface, store<T>, storeSurface>;
}

/// Whether the rows have the widths that the code above takes them to have.
bool hasUsualRows(const ir::Inst& inst, bool wideValues) {
  const auto hasWidth = [](std::span<const ir::Operand> operands, bool wide) {
    return std::ranges::all_of(operands, [&](const ir::Operand& operand) {
      return (operand.cls == ir::RegClass::B64) == wide;
    });
  };
  const std::span srcs(inst.srcs);
  return hasWidth(srcs.first(1), true) &&
         hasWidth(srcs.subspan(1, SurfaceSources::kCount - 1), false) &&
         hasWidth(srcs.subspan(SurfaceSources::kCount), wideValues) &&
         hasWidth(inst.dsts, wideValues);
}

Handler surfaceHandler(const ir::Inst& inst) {
  const u32 bits = ir::bitsOf(inst.mods.type);
  if (!hostHasAvx2() || !hasUsualRows(inst, bits == 64) ||
      ir::fromAux<ir::SurfaceMods>(inst.mods).formatted)
    return inst.op == ir::Op::SurfaceLoad ? byLane<loadSurface> : byLane<storeSurface>;
  switch (bits) {
    case 8: return surfaceHandler<u8>(inst.op);
    case 16: return surfaceHandler<u16>(inst.op);
    case 32: return surfaceHandler<u32>(inst.op);
    default: return surfaceHandler<u64>(inst.op);
  }
}

template <Together together, Singly singly>
Handler textureHandler(const ir::Inst& inst) {
  if (!hostHasAvx2() || !hasUsualRows(inst, false)) return byLane<singly>;
  return byObject<Object::Kind::Texture, together, singly>;
}

}  // namespace

Handler textureUnitHandler(const ir::Inst& inst) {
  switch (inst.op) {
    case ir::Op::TextureSample: return textureHandler<sample, sampleTexture>(inst);
    case ir::Op::TextureGather: return textureHandler<gather, gatherTexture>(inst);
    case ir::Op::TextureFetch: return textureHandler<fetch, fetchTexture>(inst);
    default: return surfaceHandler(inst);
  }
}

}  // namespace margay::machine
