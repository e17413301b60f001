// What each texture op returns to one thread. All of these may throw AccessError.
#pragma once

#include <optional>

#include "emulator/texture/cubemap.h"
#include "emulator/texture/level_of_detail.h"
#include "emulator/texture/object.h"

namespace margay::texture {

using Indices = std::array<s32, 3>;

/// Coordinates past those of the geometry are 0, here and in FetchRequest.
struct SampleRequest {
  Geometry geometry = Geometry::Line;
  u32 layer = 0;
  Vector position{};
  Indices offset{};
  ir::LevelMode levelMode = ir::LevelMode::Base;
  float level = 0;
  Vector gradientX{}, gradientY{};
  bool onCube = false;  ///< As in ir::TextureMods.
};

struct FetchRequest {
  Geometry geometry = Geometry::Line;
  u32 layer = 0;
  Indices position{};
  Indices offset{};
  std::optional<u32> level;
};

// An instruction's offsets are cut to these widths.
inline constexpr u32 kOffsetBits = 4, kGatherOffsetBits = 6;

/// An instruction reads zeros from storage of another family. A line is a plane of one row.
constexpr Geometry familyOf(Geometry geometry) {
  if (geometry == Geometry::LayeredLine) return geometry;
  return geometry == Geometry::Line ? Geometry::Plane : ir::layerOf(geometry);
}

inline bool canSample(const Storage& storage, Geometry geometry) {
  return !storage.isBuffer && familyOf(storage.geometry) == familyOf(geometry);
}

/// To a fetch, only linear memory and layered lines have one dimension.
inline bool canFetch(const Storage& storage, Geometry geometry) {
  if (ir::axesOf(geometry) != 1) return canSample(storage, geometry);
  return storage.isBuffer || storage.geometry == Geometry::LayeredLine;
}

/// Whether a sample goes through the filter, rather than being one texel decoded.
inline bool filters(const Object& texture) {
  const auto& [kind, storage, sampler] = texture;
  return !storage.format.isInteger() &&
         (sampler.linear || (sampler.linearBetweenLevels && storage.levels.size() > 1));
}

LevelChoice levelsOf(const Object& texture, const SampleRequest& request);

/// A filtered read at float coordinates.
Texel sample(const Object& texture, const SampleRequest& request);

/// One channel of the four texels that a linear filter would read: anticlockwise from the left of
/// the second row.
Texel gather(const Object& texture, const SampleRequest& request, u32 channel);

/// An unfiltered read at integer coordinates, which ignores the sampler. Out of range it is 0,
/// except that a request that names a level has its position clamped.
Texel fetch(const Storage& storage, const FetchRequest& request);

/// A level's width, height and depth, as a kernel is told them.
std::array<u32, 3> querySize(const Object& object, u32 level);

}  // namespace margay::texture
