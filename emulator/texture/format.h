// The formats of texels, and the conversions between stored channels and registers.
#pragma once

#include <array>
#include <cstring>

#include "emulator/base/scalars.h"

namespace margay::texture {

/// What a stored channel stands for. Srgb is Unorm with a transfer curve on all but alpha.
enum class Encoding : u8 { Unsigned, Signed, Float, Unorm, Snorm, Srgb };

/// Four channels, either as stored or as registers hold them.
using Texel = std::array<u32, 4>;

struct Format {
  Encoding encoding = Encoding::Unsigned;
  u32 bits = 8;      ///< Of a channel: 8, 16 or 32. Floats have 16 or 32, Srgb 8, norms 8 or 16.
  u32 channels = 1;  ///< 1, 2 or 4.

  constexpr u32 bytes() const { return bits / 8 * channels; }
  constexpr bool isInteger() const { return encoding <= Encoding::Signed; }
  constexpr Encoding encodingOf(u32 channel) const {
    const bool isAlpha = channels > 1 && channel == channels - 1;
    return encoding == Encoding::Srgb && isAlpha ? Encoding::Unorm : encoding;
  }
  friend constexpr bool operator==(const Format&, const Format&) = default;
};

constexpr s32 signExtend(u32 value, u32 bits) {
  return static_cast<s32>(value << (32 - bits)) >> (32 - bits);
}

template <class Channel>
Texel loadChannels(const std::byte* from, u32 count) {
  const auto load = [&](u32 index) -> u32 {
    Channel channel = 0;
    if (index < count) std::memcpy(&channel, from + index * sizeof channel, sizeof channel);
    return channel;
  };
  return {load(0), load(1), load(2), load(3)};
}

/// Channels that the format lacks are 0, here and below.
inline Texel loadTexel(Format format, const std::byte* from) {
  if (format.bits == 32) return loadChannels<u32>(from, format.channels);
  return format.bits == 16 ? loadChannels<u16>(from, format.channels)
                           : loadChannels<u8>(from, format.channels);
}

void storeTexel(Format format, const Texel& stored, std::byte* to);

/// Stored channels as an unfiltered fetch returns them.
Texel decode(Format format, const Texel& stored);
/// The reverse, for a formatted store. What is out of range saturates.
Texel encode(Format format, const Texel& registers);
/// The stored channels that a border colour stands for. Integers keep their low bits.
Texel encodeBorder(Format format, const Texel& colour);

/// The float bits of `value / scale`, but no less than -1.
u32 normalise(s32 value, s32 scale);
/// The float bits of a half. A NaN keeps its payload.
u32 widenHalf(u32 half);
/// The linear intensity of an 8-bit sRGB code, as a half.
u32 srgbToHalf(u32 code);

}  // namespace margay::texture
