// Reads and decodes the texels of a vector of lanes.
#pragma once

#include "emulator/machine/x86/simd.h"
#include "emulator/texture/object.h"

namespace margay::texture::warp {
inline namespace MARGAY_WIDTH {

using simd::Floats;
using simd::Ints;

/// Only the channels that the format has are set.
struct Texels {
  Ints channels[4];
};

/// Whether every texel of a level has memory, at an offset that fits 31 bits.
inline bool isAddressable(const Level& level, u32 texelBytes) {
  const u64 rows = u64{level.size.y} * level.size.z, rowBytes = u64{level.size.x} * texelBytes;
  const u64 end = (rows - 1) * level.rowPitch + rowBytes;
  return level.size.volume() != 0 && end <= std::min<u64>(level.bytes.size(), INT32_MAX) &&
         level.bytes.size() >= sizeof(u32);
}

/// An addressable level.
class TexelReader {
 public:
  TexelReader(Format format, const Level& level)
      : format_(format),
        bytes_(level.bytes.data()),
        lastWord_(static_cast<s32>(std::min<u64>(level.bytes.size(), INT32_MAX) - sizeof(u32))),
        texelShift_(static_cast<u32>(std::countr_zero(format.bytes()))),
        rowPitch_(static_cast<u32>(level.rowPitch)),
        slicePitch_(rowPitch_ * level.size.y) {}

  MARGAY_SIMD Ints rowAt(Ints y, Ints slice) const {
    return Ints(simd::Words(y) * rowPitch_ + simd::Words(slice) * slicePitch_);
  }

  /// Lanes that are negative in `outside` get `instead`.
  MARGAY_SIMD void read(Ints x, Ints row, Ints outside, const Texel& instead,
                        Texels& texels) const {
    const auto offsets = Ints(simd::Words(row) + (simd::Words(x) << texelShift_));
    if (simd::bitsOf(outside) == 0) return read(offsets, texels);
    read(offsets & ~(outside >> 31), texels);
    for (u32 i = 0; i < format_.channels; ++i) {
      texels.channels[i] =
          simd::select(outside, simd::all(static_cast<s32>(instead[i])), texels.channels[i]);
    }
  }

  /// Reads the texels at `x`, which are inside the level, and whatever follows each in memory.
  /// Returns false, having done nothing, if that would take two reads.
  MARGAY_SIMD bool readPairs(Ints x, Ints row, Texels& left, Texels& right) const {
    const Ints offsets = row + simd::shiftUp(x, texelShift_);
    Ints words[2];
    if (texelShift_ < 2) {
      words[0] = gatherNarrow(offsets);
      words[1] = simd::shiftDown(words[0], 8U << texelShift_);
    } else if (texelShift_ > 2 || simd::bitsOf(lastWord_ - s32{sizeof(u32)} - offsets) != 0) {
      return false;
    } else if (areConsecutive(offsets)) {
      for (u32 i = 0; i < 2; ++i) words[i] = simd::load(bytes_ + offsets[0] + i * sizeof(u32));
    } else {
      simd::gatherPairs(bytes_, simd::Offsets(offsets).lanes, words);
    }
    split(words[0], left.channels, format_.channels);
    split(words[1], right.channels, format_.channels);
    return true;
  }

 private:
  MARGAY_SIMD void read(Ints offsets, Texels& texels) const {
    auto& channels = texels.channels;
    if (format_.bytes() == 16)
      return simd::gatherQuads(bytes_, simd::Offsets(offsets).lanes, channels);
    if (format_.bytes() == 8) {
      simd::gatherPairs(bytes_, simd::Offsets(offsets).lanes, channels);
      if (format_.bits == 32) return;
      split(channels[1], &channels[2], 2);
      return split(channels[0], &channels[0], 2);
    }
    const Ints words = format_.bytes() == 4 ? readWords(offsets) : readNarrow(offsets);
    split(words, channels, format_.channels);
  }

  MARGAY_SIMD void split(Ints words, Ints* channels, u32 count) const {
    channels[0] = words;
    if (format_.bits == 32) return;
    const auto mask = static_cast<s32>(~0U >> (32 - format_.bits));
    for (u32 i = 0; i < count; ++i) channels[i] = simd::shiftDown(words, i * format_.bits) & mask;
  }

  MARGAY_SIMD bool areConsecutive(Ints offsets) const {
    return simd::bitsOf(offsets - simd::shiftUp(simd::kLaneNumbers, texelShift_) != offsets[0]) ==
           0;
  }

  MARGAY_SIMD Ints readWords(Ints offsets) const {
    if (areConsecutive(offsets)) return simd::load(bytes_ + offsets[0]);
    return simd::gatherWords(bytes_, simd::Offsets(offsets).lanes);
  }

  MARGAY_SIMD Ints readNarrow(Ints offsets) const {
    if (areConsecutive(offsets)) {
      const std::byte* from = bytes_ + offsets[0];
      return format_.bytes() == 1 ? simd::loadBytes(from) : simd::loadHalves(from);
    }
    return gatherNarrow(offsets);
  }

  /// As much of a word as the level has.
  MARGAY_SIMD Ints gatherNarrow(Ints offsets) const {
    const Ints starts = simd::min(offsets, simd::all(lastWord_));
    return simd::shiftDown(simd::gatherWords(bytes_, simd::Offsets(starts).lanes),
                           (offsets - starts) * 8);
  }

  Format format_;
  const std::byte* bytes_;
  s32 lastWord_;
  u32 texelShift_, rowPitch_, slicePitch_;
};

// These mirror format.h.

MARGAY_SIMD inline Ints normalise(Ints values, s32 scale) {
  return Ints(simd::toFloats(simd::max(values, simd::all(-scale))) / static_cast<float>(scale));
}

MARGAY_SIMD inline Ints widenHalves(Ints halves) {
  constexpr s32 kRebias = (127 - 15) << 23;
  const Ints magnitudes = halves & 0x7fff;
  const Ints normal = (magnitudes << 13) + kRebias + ((magnitudes >= 0x7c00) & kRebias);
  const auto subnormal = Ints(simd::toFloats(magnitudes) * 0x1p-24F);
  return simd::select(magnitudes < 0x400, subnormal, normal) | simd::shiftUp(halves & 0x8000, 16);
}

MARGAY_SIMD inline Ints srgbToHalves(Ints codes) {
  Ints halves{};
  for (u32 lane = 0; lane < simd::kLanes; ++lane)
    halves[lane] = static_cast<s32>(srgbToHalf(static_cast<u32>(codes[lane])));
  return halves;
}

MARGAY_SIMD inline Ints decode(Format format, u32 channel, Ints stored) {
  if (format.bits == 32) return stored;
  switch (format.encodingOf(channel)) {
    case Encoding::Unsigned: return stored;
    case Encoding::Signed: return simd::signExtend(stored, format.bits);
    case Encoding::Float: return widenHalves(stored);
    case Encoding::Unorm: return normalise(stored, (1 << format.bits) - 1);
    case Encoding::Snorm:
      return normalise(simd::signExtend(stored, format.bits), (1 << (format.bits - 1)) - 1);
    default: return widenHalves(srgbToHalves(stored));
  }
}

}  // namespace MARGAY_WIDTH
}  // namespace margay::texture::warp
