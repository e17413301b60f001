#include "emulator/machine/x86/texture_access.h"

#include <algorithm>

#include "emulator/machine/x86/texture_addressing.h"
#include "emulator/machine/x86/texture_filter.h"
#include "emulator/texture/surface.h"

namespace margay::texture::warp {
namespace {

using simd::all;
using simd::kLanes;
using simd::load;

constexpr bool isActive(const Request& request, u32 first) {
  return (request.lanes >> first & lowBits(kLanes)) != 0;
}

bool suits(const Storage& storage, const Level& level) {
  return !ir::isCube(storage.geometry) && isAddressable(level, storage.format.bytes()) &&
         std::max({level.size.x, level.size.y, level.size.z}) <= kLongestAxis;
}

MARGAY_SIMD void storeDecoded(Format format, const Texels& texels, u32 first, Results& results) {
  for (u32 i = 0; i < 4; ++i) {
    simd::store(&results.channels[i][first],
                i < format.channels ? decode(format, i, texels.channels[i]) : Ints{});
  }
}

MARGAY_SIMD Ints shareOf(Ints weight, Ints fraction) {
  return (simd::dotHalves(weight, fraction) + s32{kOne / 2}) >> kFractionBits;
}

/// Finds the texels of one level around the positions of the lanes from `first`.
class Lookup {
 public:
  Lookup(const Object& texture, const Level& level, const Request& request, u32 offsetBits)
      : request_(request),
        border_(texture.sampler.border),
        reader_(texture.storage.format, level),
        offsetBits_(offsetBits),
        lastLayer_(texture.storage.levels[0].size.z - 1),
        isVolume_(texture.storage.geometry == Geometry::Volume),
        linear_(texture.sampler.linear) {
    for (u32 i = 0; i < (isVolume_ ? 3 : 2); ++i) axes_[i] = Axes(axisOf(texture, level, i));
  }

  MARGAY_SIMD void nearest(u32 first, Texels& texels) const {
    read(nearestAlong(0, first), nearestAlong(1, first),
         isVolume_ ? nearestAlong(2, first) : layer(first), texels);
  }

  /// Writes the quads that share `weight` from `quads` on, and returns their end.
  MARGAY_SIMD Quads* collect(u32 first, Ints weight, Ints touched, Quads* quads) const {
    if (!linear_) {
      nearest(first, quads->taps[0].texels);
      quads->taps[0].weight = weight;
      quads->taps[0].touched = touched;
      quads->count = 1;
      return quads + 1;
    }
    const Axes::Span x = around(0, first), y = around(1, first);
    if (!isVolume_) {
      patch(x, y, layer(first), weight, touched, *quads);
      return quads + 1;
    }
    const Axes::Span z = around(2, first);
    const Ints front = shareOf(weight, s32{kOne} - z.fraction);
    patch(x, y, axes_[2].resolve(z.first), front, touched, *quads++);
    touched &= z.fraction > 0;
    if (simd::bitsOf(touched) != 0)
      patch(x, y, axes_[2].resolve(z.first + 1), weight - front, touched, *quads++);
    return quads;
  }

  /// Texel `index` of the quad that a gather reads.
  MARGAY_SIMD void corner(u32 first, s32 index, Texels& texels) const {
    read(axes_[0].resolve(around(0, first).first + index % 2),
         axes_[1].resolve(around(1, first).first + index / 2), layer(first), texels);
  }

 private:
  MARGAY_SIMD Ints offset(u32 axis, u32 first) const {
    return simd::signExtend(load(request_.offset[axis] + first), offsetBits_);
  }
  MARGAY_SIMD Ints nearestAlong(u32 axis, u32 first) const {
    const Axes& along = axes_[axis];
    return along.resolve(along.nearest(load(request_.position[axis] + first), offset(axis, first)));
  }
  MARGAY_SIMD Axes::Span around(u32 axis, u32 first) const {
    return axes_[axis].around(load(request_.position[axis] + first), offset(axis, first));
  }
  MARGAY_SIMD Ints layer(u32 first) const {
    const auto wanted = simd::Words(load(request_.layer + first));
    return Ints(wanted < lastLayer_ ? wanted : lastLayer_);
  }

  MARGAY_SIMD void read(Ints x, Ints y, Ints slice, Texels& texels) const {
    reader_.read(x, reader_.rowAt(y, slice), x | y | slice, border_, texels);
  }

  MARGAY_SIMD void patch(const Axes::Span& x, const Axes::Span& y, Ints slice, Ints weight,
                         Ints touched, Quads& quad) const {
    const Ints right = shareOf(weight, x.fraction), left = weight - right;
    const Ints topLeft = shareOf(left, s32{kOne} - y.fraction);
    const Ints bottomRight = shareOf(right, y.fraction);
    const Ints weights[] = {topLeft, right - bottomRight, left - topLeft, bottomRight};
    const Ints columns[] = {axes_[0].resolve(x.first), axes_[0].resolve(x.first + 1)};
    const Ints inColumn[] = {touched, touched & (x.fraction > 0)};
    const Ints inRow[] = {touched, y.fraction > 0};
    const s32 columnCount = simd::bitsOf(inColumn[1]) != 0 ? 2 : 1;
    const s32 rowCount = simd::bitsOf(inRow[1]) != 0 ? 2 : 1;
    // A texel that a lane does not touch may be any.
    const bool adjacent =
        columnCount == 2 &&
        simd::bitsOf(columns[0] | (inColumn[1] & (columns[1] != columns[0] + 1))) == 0;
    quad.count = static_cast<u32>(rowCount * columnCount);
    Tap* taps = quad.taps;
#pragma GCC unroll 2
    for (s32 j = 0; j < rowCount; ++j, taps += columnCount) {
      const Ints row = axes_[1].resolve(y.first + j);
      const bool paired =
          adjacent && simd::bitsOf(row | slice) == 0 &&
          reader_.readPairs(columns[0], reader_.rowAt(row, slice), taps[0].texels, taps[1].texels);
      for (s32 i = 0; !paired && i < columnCount; ++i) read(columns[i], row, slice, taps[i].texels);
#pragma GCC unroll 2
      for (s32 i = 0; i < columnCount; ++i) {
        taps[i].weight = weights[2 * j + i];
        taps[i].touched = inColumn[i] & inRow[j];
      }
    }
  }

  const Request& request_;
  const Texel& border_;
  TexelReader reader_;
  std::array<Axes, 3> axes_;
  u32 offsetBits_, lastLayer_;
  bool isVolume_, linear_;
};

[[gnu::flatten]] MARGAY_SIMD void samplePoints(const Object& texture, const Request& request,
                                               const Level& level, Results& results) {
  const Lookup lookup(texture, level, request, kOffsetBits);
  for (u32 first = 0; first < kWarpSize; first += kLanes) {
    if (!isActive(request, first)) continue;
    Texels texels;
    lookup.nearest(first, texels);
    storeDecoded(texture.storage.format, texels, first, results);
  }
}

/// `level` has a next one, if there are `fractions`.
[[gnu::flatten]] MARGAY_SIMD void sampleFiltered(const Object& texture, const Request& request,
                                                 const Level* level, const u32* fractions,
                                                 Results& results) {
  const Format format = texture.storage.format;
  const Lookup nearer(texture, level[0], request, kOffsetBits);
  std::optional<Lookup> farther;
  if (fractions != nullptr) farther.emplace(texture, level[1], request, kOffsetBits);
  // Each step is one long chain, which overlaps the same step of the next slice.
  Quads quads[simd::kSlices][4];
  std::span<const Quads> footprints[simd::kSlices];
  for (u32 slice = 0; slice < simd::kSlices; ++slice) {
    const u32 first = slice * kLanes;
    if (!isActive(request, first)) continue;
    const Ints fraction = fractions != nullptr ? load(fractions + first) & s32{kOne - 1} : Ints{};
    Quads* end = nearer.collect(first, s32{kOne} - fraction, all(-1), quads[slice]);
    if (farther) end = farther->collect(first, fraction, fraction > 0, end);
    footprints[slice] = {quads[slice], end};
  }
  for (u32 i = 0; i < 4; ++i) {
#pragma GCC unroll 4
    for (u32 slice = 0; slice < simd::kSlices; ++slice) {
      const bool counts = i < format.channels && !footprints[slice].empty();
      simd::store(&results.channels[i][slice * kLanes],
                  counts ? filter(format, footprints[slice], i) : Ints{});
    }
  }
}

MARGAY_SIMD void gatherAll(const Object& texture, const Request& request, u32 channel,
                           Results& results) {
  constexpr s32 kOrder[] = {2, 3, 1, 0};
  const Format format = texture.storage.format;
  const Lookup lookup(texture, texture.storage.levels[0], request, kGatherOffsetBits);
  Quads alone;
  alone.count = 1;
  Tap& tap = alone.taps[0];
  tap.weight = all(kOne);
  tap.touched = all(-1);
  for (u32 first = 0; first < kWarpSize; first += kLanes) {
    for (u32 i = 0; i < 4 && isActive(request, first); ++i) {
      lookup.corner(first, kOrder[i], tap.texels);
      simd::store(&results.channels[i][first],
                  format.isInteger() ? decode(format, channel, tap.texels.channels[channel])
                                     : filter(format, {&alone, 1}, channel));
    }
  }
}

[[gnu::flatten]] MARGAY_SIMD void fetchAll(const Storage& storage, const Level& level,
                                           const Request& request, bool clamps, Results& results) {
  // No level is this long, and an offset cannot wrap it.
  constexpr s32 kFar = INT32_MAX - (1 << kOffsetBits);
  const TexelReader reader(storage.format, level);
  for (u32 first = 0; first < kWarpSize; first += kLanes) {
    if (!isActive(request, first)) continue;
    Ints index[3] = {}, outside{};
#pragma GCC unroll 3
    for (u32 i = 0; i < 3; ++i) {
      if (i != 0 && storage.isBuffer) break;
      Ints at = load(request.position[i] + first);
      if (i == 2 && ir::isLayered(request.geometry)) {
        at = load(request.layer + first);
        at = simd::select(at, all(kFar), at);
      } else if (!storage.isBuffer) {
        at = simd::clamp(at, -kFar, kFar) +
             simd::signExtend(load(request.offset[i] + first), kOffsetBits);
      }
      index[i] = clamps ? simd::clamp(at, 0, static_cast<s32>(level.size[i] - 1)) : at;
      outside |= simd::Words(index[i]) >= level.size[i];
    }
    Texels texels;
    reader.read(index[0], reader.rowAt(index[1], index[2]), outside, {}, texels);
    storeDecoded(storage.format, texels, first, results);
  }
}

struct Irregular {
  LaneMask misaligned = 0, outside = 0;
};

/// The offsets are those of clamped positions.
[[gnu::flatten]] MARGAY_SIMD Irregular locateAll(const Storage& surface, const Request& request,
                                                 s32 bytes, s32 lastX, Row& offsets) {
  const Level& level = surface.levels[0];
  const TexelReader reader(surface.format, level);
  Irregular irregular;
  for (u32 first = 0; first < kWarpSize; first += kLanes) {
    const Ints x = load(request.position[0] + first), y = load(request.position[1] + first);
    const Ints z = surface.geometry == Geometry::Volume ? load(request.position[2] + first)
                                                        : load(request.layer + first) & 0xffff;
    const Ints column = simd::clamp(x, 0, lastX);
    const Ints row = simd::clamp(y, 0, static_cast<s32>(level.size.y - 1));
    const Ints slice = simd::clamp(z, 0, static_cast<s32>(level.size.z - 1));
    irregular.misaligned |= simd::bitsOf((x & (bytes - 1)) != 0) << first;
    irregular.outside |= simd::bitsOf((column != x) | (row != y) | (slice != z)) << first;
    simd::store(&offsets[first], reader.rowAt(row, slice) + column);
  }
  return irregular;
}

bool sample(const Object& texture, const Request& request, u32 level, const u32* fractions,
            Results& results) {
  const Storage& storage = texture.storage;
  const Level* nearer = &storage.levels[level];
  if (!canSample(storage, request.geometry) || !suits(storage, *nearer)) return false;
  if (fractions != nullptr && (storage.format.isInteger() || !suits(storage, nearer[1])))
    return false;
  if (filters(texture)) {
    sampleFiltered(texture, request, nearer, fractions, results);
  } else {
    samplePoints(texture, request, *nearer, results);
  }
  return true;
}

bool gather(const Object& texture, const Request& request, u32 channel, Results& results) {
  const Storage& storage = texture.storage;
  if (!canSample(storage, request.geometry) || !suits(storage, storage.levels[0]) ||
      storage.geometry == Geometry::Volume || channel >= storage.format.channels)
    return false;
  gatherAll(texture, request, channel, results);
  return true;
}

bool fetch(const Storage& storage, const Request& request, std::optional<u32> level,
           Results& results) {
  const u32 index = storage.isBuffer ? 0 : level.value_or(0);
  if (!canFetch(storage, request.geometry) || index >= storage.levels.size() ||
      !isAddressable(storage.levels[index], storage.format.bytes()))
    return false;
  fetchAll(storage, storage.levels[index], request, level.has_value(), results);
  return true;
}

std::optional<LaneMask> locate(const Storage& surface, const Request& request,
                               ir::Boundary boundary, u32 bytes, Row& offsets) {
  const Level& level = surface.levels[0];
  const u32 rowBytes = level.size.x * surface.format.bytes();
  if (!canAccess(surface.geometry, request.geometry) ||
      !isAddressable(level, surface.format.bytes()) || rowBytes < bytes)
    return std::nullopt;
  const auto lastX = static_cast<s32>((rowBytes & ~(bytes - 1)) - bytes);
  const auto [misaligned, outside] =
      locateAll(surface, request, static_cast<s32>(bytes), lastX, offsets);
  const LaneMask faulting = misaligned | (boundary == ir::Boundary::Trap ? outside : 0);
  if ((faulting & request.lanes) != 0) return std::nullopt;
  return boundary == ir::Boundary::Clamp ? request.lanes : request.lanes & ~outside;
}

}  // namespace

const Unit& unit(simd::Width /*width*/) {
  static constexpr Unit kUnit{sample, gather, fetch, locate};
  return kUnit;
}

}  // namespace margay::texture::warp
