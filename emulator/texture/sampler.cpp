#include "emulator/texture/sampler.h"

#include <algorithm>

#include "emulator/texture/addressing.h"
#include "emulator/texture/filter.h"

namespace margay::texture {
namespace {

Texel texelAt(const Storage& storage, const Level& level, s32 x, s32 y, s32 slice) {
  const u32 bytes = storage.format.bytes();
  return loadTexel(storage.format, level.at(static_cast<u64>(x) * bytes, static_cast<u64>(y),
                                            static_cast<u64>(slice), bytes));
}

/// A quad, which on a seamless cubemap may lack the texel past a corner.
struct Patch {
  Quad quad;
  std::optional<u32> corner = std::nullopt;
};

/// The three texels that meet at a corner share the weight of the fourth. What does not divide
/// goes to the one on the sample's own face, which so also fills the empty place.
Quad shareCorner(Patch patch) {
  auto& [quad, corner] = patch;
  if (!corner) return quad;
  const u32 third = (quad.weights[*corner] + 1) / 3;
  quad.weights[*corner ^ 1] += third;
  quad.weights[*corner ^ 2] += third;
  quad.weights[*corner] -= 2 * third;
  quad.texels[*corner] = quad.texels[*corner ^ 3];
  if (third != 0) quad.touched = 0b1111;
  return quad;
}

/// Finds the texels around one request's position, in any level.
class Lookup {
 public:
  Lookup(const Object& texture, const SampleRequest& request, u32 offsetBits)
      : texture_(texture),
        storage_(texture.storage),
        sampler_(texture.sampler),
        position_(request.position) {
    for (u32 i = 0; i < 3; ++i)
      offset_[i] = signExtend(static_cast<u32>(request.offset[i]), offsetBits);
    if (isVolume()) return;
    const u32 slices = isCube() ? kCubeFaces : 1;
    firstSlice_ = slices * std::min(request.layer, storage_.levels[0].size.z / slices - 1);
    if (isCube()) {
      const FacePoint point = project(request.onCube ? position_ : ontoCube(position_));
      face_ = point.face;
      position_ = {point.u, point.v, 0};
    }
  }

  Texel nearest(const Level& level) const {
    Indices index{0, 0, slice()};
    for (u32 i = 0; i < (isVolume() ? 3 : 2); ++i) {
      const Axis along = axisOf(texture_, level, i);
      index[i] = along.resolve(along.nearest(position_[i], offset_[i]));
    }
    return read(level, index[0], index[1], index[2]);
  }

  /// Adds the quads that the sampler's filter reads in a level, sharing `weight` among them.
  void collect(const Level& level, u32 weight, Footprint& footprint) const {
    if (!sampler_.linear) {
      footprint.add() = {{nearest(level)}, {weight}, 1};
    } else if (!isVolume()) {
      footprint.add() = shareCorner(patchIn(level, slice(), weight));
    } else {
      const Axis depth = axisOf(texture_, level, 2);
      const Axis::Span z = depth.around(position_[2], offset_[2]);
      const u32 front = shareOf(weight, kOne - z.fraction);
      footprint.add() = patchIn(level, depth.resolve(z.first), front).quad;
      if (z.fraction != 0)
        footprint.add() = patchIn(level, depth.resolve(z.first + 1), weight - front).quad;
    }
  }

  /// The quad that a gather reads, with all the weight on its texel `index`.
  Quad isolate(u32 index) const {
    Patch patch = patchIn(storage_.levels[0], slice(), 0);
    patch.quad.weights[index] = kOne;
    patch.quad.touched = 1U << index;
    return shareCorner(patch);
  }

 private:
  s32 slice() const { return static_cast<s32>(firstSlice_ + face_); }
  bool isSeamless() const { return isCube() && sampler_.seamless; }
  bool isVolume() const { return storage_.geometry == Geometry::Volume; }
  bool isCube() const { return ir::isCube(storage_.geometry); }

  Texel read(const Level& level, s32 x, s32 y, s32 slice) const {
    if (x == Axis::kBorder || y == Axis::kBorder || slice == Axis::kBorder) return sampler_.border;
    return texelAt(storage_, level, x, y, slice);
  }

  Patch patchIn(const Level& level, s32 slice, u32 weight) const {
    const Axis across = axisOf(texture_, level, 0), down = axisOf(texture_, level, 1);
    const Axis::Span x = across.around(position_[0], offset_[0]);
    const Axis::Span y = down.around(position_[1], offset_[1]);
    Patch patch{
        {{}, quadWeights(weight, x.fraction, y.fraction), quadTouched(x.fraction, y.fraction)}};
    for (u32 i = 0; i < 4; ++i) {
      const s32 column = x.first + static_cast<s32>(i % 2), row = y.first + static_cast<s32>(i / 2);
      const bool pastX = static_cast<u32>(column) >= across.size;
      const bool pastY = static_cast<u32>(row) >= down.size;
      if (!isSeamless() || (!pastX && !pastY)) {
        patch.quad.texels[i] = read(level, across.resolve(column), down.resolve(row), slice);
      } else if (pastX && pastY) {
        patch.corner = i;
      } else {
        const FaceTexel next = acrossEdge({face_, column, row}, across.size);
        patch.quad.texels[i] =
            read(level, next.x, next.y, static_cast<s32>(firstSlice_ + next.face));
      }
    }
    return patch;
  }

  const Object& texture_;
  const Storage& storage_;
  const Sampler& sampler_;
  Vector position_;
  Indices offset_{};
  u32 firstSlice_ = 0;
  u32 face_ = 0;
};

s32 detailOf(const Storage& storage, const SampleRequest& request) {
  if (request.levelMode == ir::LevelMode::Explicit) return explicitDetail(request.level);
  const Dim3 size = storage.levels[0].size;
  if (!ir::isCube(request.geometry))
    return gradientDetail(size, request.gradientX, request.gradientY);
  return gradientDetail(size, projectStep(request.position, request.gradientX),
                        projectStep(request.position, request.gradientY));
}

}  // namespace

LevelChoice levelsOf(const Object& texture, const SampleRequest& request) {
  const auto& [kind, storage, sampler] = texture;
  if (storage.levels.size() == 1) return {};
  const s32 detail =
      request.levelMode == ir::LevelMode::Base ? 0 : withBias(sampler, detailOf(storage, request));
  return chooseLevel(sampler, detail, static_cast<u32>(storage.levels.size()));
}

[[gnu::flatten]] Texel sample(const Object& texture, const SampleRequest& request) {
  const auto& [kind, storage, sampler] = texture;
  if (!canSample(storage, request.geometry)) return {};
  if (sampler.anisotropic && request.levelMode == ir::LevelMode::Gradients) {
    throw AccessError(AccessError::Kind::Unsupported,
                      "asked for anisotropic filtering, which is not supported: set the texture's "
                      "maxAnisotropy to 1");
  }
  const auto [level, fraction] = levelsOf(texture, request);
  const Lookup lookup(texture, request, kOffsetBits);
  if (storage.format.isInteger() && fraction != 0) {
    throw AccessError(AccessError::Kind::Unsupported,
                      "asked for integers filtered between mipmap levels, which is not supported");
  }
  if (!filters(texture)) return decode(storage.format, lookup.nearest(storage.levels[level]));
  Footprint footprint;
  lookup.collect(storage.levels[level], kOne - fraction, footprint);
  if (fraction != 0) lookup.collect(storage.levels[level + 1], fraction, footprint);
  return filter(storage.format, footprint);
}

Texel gather(const Object& texture, const SampleRequest& request, u32 channel) {
  const Storage& storage = texture.storage;
  if (!canSample(storage, request.geometry)) return {};
  const Lookup lookup(texture, request, kGatherOffsetBits);
  const auto read = [&](u32 i) {
    Footprint alone;
    const Quad& quad = alone.add() = lookup.isolate(i);
    return (storage.format.isInteger() ? decode(storage.format, quad.texels[i])
                                       : filter(storage.format, alone))[channel];
  };
  return {read(2), read(3), read(1), read(0)};
}

[[gnu::flatten]] Texel fetch(const Storage& storage, const FetchRequest& request) {
  // Of linear memory, only x is asked.
  const u32 levelIndex = storage.isBuffer ? 0 : request.level.value_or(0);
  if (!canFetch(storage, request.geometry) || levelIndex >= storage.levels.size()) return {};
  const Level& level = storage.levels[levelIndex];
  Indices index{};
  for (u32 i = 0; i < (storage.isBuffer ? 1 : 3); ++i) {
    s64 at = request.position[i];
    if (!storage.isBuffer) at += signExtend(static_cast<u32>(request.offset[i]), kOffsetBits);
    if (i == 2 && ir::isLayered(request.geometry)) at = request.layer;
    if (request.level) at = std::min<s64>(std::max<s64>(at, 0), s64{level.size[i]} - 1);
    if (at < 0 || at >= level.size[i]) return {};
    index[i] = static_cast<s32>(at);
  }
  return decode(storage.format, texelAt(storage, level, index[0], index[1], index[2]));
}

std::array<u32, 3> querySize(const Object& object, u32 level) {
  const Storage& storage = object.storage;
  if (level >= storage.levels.size()) return {};
  const auto [width, height, slices] = storage.levels[level].size;
  const bool isTexture = object.kind == Object::Kind::Texture;
  switch (storage.geometry) {
    case Geometry::Line: return {width, isTexture && !storage.isBuffer ? 1U : 0U, 0};
    case Geometry::LayeredLine: return {width, slices, 0};
    case Geometry::Plane: return {width, height, 0};
    case Geometry::Cube: return {width, height, isTexture ? 0 : slices};
    case Geometry::LayeredCube: return {width, height, isTexture ? slices / kCubeFaces : slices};
    default: return {width, height, slices};
  }
}

}  // namespace margay::texture
