// Texture and surface objects of every kind, and coordinates that seek out their edges.
#pragma once

#include <cmath>

#include "emulator/texture/object.h"
#include "tests/support/random_values.h"

namespace margay::test {

inline texture::Format randomFormat(Random& random) {
  using enum texture::Encoding;
  const auto encoding = random.pick({Unsigned, Signed, Float, Float, Float, Unorm, Snorm, Srgb});
  const u32 bits = encoding == Srgb    ? 8
                   : encoding == Float ? random.pick({16U, 32U, 32U})
                   : encoding > Float  ? random.pick({8U, 16U})
                                       : random.pick({8U, 16U, 32U});
  return {encoding, bits, random.pick({1U, 1U, 2U, 4U})};
}

/// Floats are either of all sorts, or close enough in size to cancel and to round.
inline u32 randomChannel(Random& random, texture::Format format, bool alike) {
  const u64 bits = random.next() & lowBits(format.bits);
  if (format.encoding != texture::Encoding::Float) return static_cast<u32>(bits);
  const bool half = format.bits == 16;
  if (!alike) return static_cast<u32>(random.value(half ? ir::Type::F16 : ir::Type::F32));
  return static_cast<u32>(bits & (half ? 0x8fff : 0x81fffff0));
}

inline Dim3 randomSize(Random& random, ir::Geometry geometry) {
  const auto side = [&] { return random.pick({1U, 2U, 3U, 8U, 1 + random.below(20)}); };
  const u32 length = random.pick({2176U, 2177U, 8192U, 8193U, 16385U, 65536U, 131072U});
  const u32 layers = ir::isLayered(geometry) ? side() : 1, axes = ir::axesOf(geometry);
  if (ir::isCube(geometry)) return {4, 4, layers * texture::kCubeFaces};
  std::array<u32, 3> size{side(), axes > 1 ? side() : 1, axes > 2 ? side() : layers};
  if (random.oneIn(8)) {
    size = {1, 1, 1};
    size[random.below(axes)] = length;
  }
  return {size[0], size[1], size[2]};
}

inline texture::Storage randomImage(Random& random, bool forSurface) {
  using enum ir::Geometry;
  const auto memory = std::make_shared<std::deque<std::vector<std::byte>>>();
  texture::Storage storage{
      random.pick({Line, Plane, Plane, Plane, Volume, Volume, LayeredLine, LayeredPlane, Cube}),
      false,
      randomFormat(random),
      {},
      memory};
  storage.isBuffer = !forSurface && storage.geometry == Line && random.oneIn(2);
  Dim3 size = randomSize(random, storage.geometry);
  const bool alike = random.oneIn(2),
             mipmapped = !forSurface && !storage.isBuffer && random.oneIn(4);
  const u32 shift = alike && random.oneIn(2) ? 0 : random.below(7) << (storage.format.bits - 4);
  for (u32 i = 0; i < (mipmapped ? 3 : 1); ++i) {
    const u64 pitch = u64{size.x + random.pick({0U, 0U, 3U})} * storage.format.bytes();
    std::vector<std::byte>& bytes = memory->emplace_back(pitch * size.y * size.z);
    const size_t step = storage.format.bits / 8, fresh = std::min<size_t>(bytes.size(), 4 * 1021);
    for (size_t at = 0; at < fresh; at += step) {
      const u32 channel = randomChannel(random, storage.format, alike) + (alike ? shift : 0);
      std::memcpy(&bytes[at], &channel, step);
    }
    for (size_t at = fresh; at < bytes.size(); at += fresh)
      std::memcpy(&bytes[at], bytes.data(), std::min(fresh, bytes.size() - at));
    // A program may overstate its memory.
    const size_t valid = random.oneIn(40) ? bytes.size() / 2 : bytes.size();
    storage.levels.push_back({size, pitch, std::span(bytes).first(valid)});
    size = {(size.x + 1) / 2, (size.y + 1) / 2,
            storage.geometry == Volume ? (size.z + 1) / 2 : size.z};
  }
  return storage;
}

inline texture::Object randomTexture(Random& random) {
  texture::Object object{.storage = randomImage(random, false)};
  texture::Sampler& sampler = object.sampler;
  const texture::Format format = object.storage.format;
  for (auto& mode : sampler.addressModes) mode = static_cast<texture::AddressMode>(random.below(4));
  sampler.normalised = random.oneIn(2) || object.storage.levels.size() > 1;
  sampler.linear = !format.isInteger() && !random.oneIn(3);
  sampler.linearBetweenLevels = random.oneIn(2);
  sampler.seamless = random.oneIn(2);
  sampler.anisotropic = random.oneIn(20);
  sampler.maxLevel = random.pick({0.0F, 1.25F, 9.0F, 9.0F});
  for (u32 i = 0; i < format.channels; ++i)
    sampler.border[i] = randomChannel(random, format, false);
  return object;
}

/// A float coordinate along an axis of `size` texels. `extent` is the coordinate of its far edge.
inline u32 randomCoordinate(Random& random, u32 size, float extent) {
  if (random.oneIn(6)) return static_cast<u32>(random.value(ir::Type::F32));
  const float texel = static_cast<float>(
      random.pick<u32>({0, size - 1, size, random.below(size), random.below(size + 40)}));
  const float within = random.pick({0.0F, 0.5F, static_cast<float>(random.below(1024)) / 1024});
  const float periods = random.pick({0.0F, 0.0F, 0.0F, -1.0F, 1.0F, -2.0F, 127.0F, -300.0F});
  const float x = ((texel + within) / static_cast<float>(size) + periods) * extent;
  return std::bit_cast<u32>(x) + random.pick({0U, 0U, 1U, ~0U});
}

inline u32 randomIndex(Random& random, u32 size) {
  if (random.oneIn(10)) return static_cast<u32>(random.value(ir::Type::S32));
  return random.oneIn(5) ? random.below(size + 16) - 8 : random.below(size);
}

}  // namespace margay::test
