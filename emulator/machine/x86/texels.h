// Reads and decodes the texels of eight lanes.
#pragma once

#include "emulator/machine/x86/avx2.h"
#include "emulator/texture/object.h"

namespace margay::texture::warp {

using avx2::Floats;
using avx2::Ints;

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

  MARGAY_AVX2 Ints rowAt(Ints y, Ints slice) const {
    return Ints(avx2::Words(y) * rowPitch_ + avx2::Words(slice) * slicePitch_);
  }

  /// Lanes that are negative in `outside` get `instead`.
  MARGAY_AVX2 void read(Ints x, Ints row, Ints outside, const Texel& instead,
                        Texels& texels) const {
    const auto offsets = Ints(avx2::Words(row) + (avx2::Words(x) << texelShift_));
    if (avx2::bitsOf(outside) == 0) return read(offsets, texels);
    read(offsets & ~(outside >> 31), texels);
    for (u32 i = 0; i < format_.channels; ++i) {
      texels.channels[i] =
          avx2::select(outside, avx2::all(static_cast<s32>(instead[i])), texels.channels[i]);
    }
  }

 private:
  MARGAY_AVX2 void read(Ints offsets, Texels& texels) const {
    auto& channels = texels.channels;
    if (format_.bytes() == 16) return readFourWords(offsets, texels);
    if (format_.bytes() == 8) {
      readTwoWords(offsets, channels[0], channels[1]);
      if (format_.bits == 32) return;
      split(channels[1], &channels[2], 2);
      return split(channels[0], &channels[0], 2);
    }
    const Ints words = format_.bytes() == 4 ? readWords(offsets) : readNarrow(offsets);
    split(words, channels, format_.channels);
  }

  MARGAY_AVX2 void split(Ints words, Ints* channels, u32 count) const {
    const auto mask = static_cast<s32>(~0U >> (32 - format_.bits));
    for (u32 i = 0; i < count; ++i) channels[i] = avx2::shiftDown(words, i * format_.bits) & mask;
  }

  MARGAY_AVX2 bool areConsecutive(Ints offsets) const {
    return avx2::bitsOf(offsets - avx2::shiftUp(avx2::kLaneNumbers, texelShift_) != offsets[0]) ==
           0;
  }

  MARGAY_AVX2 Ints readWords(Ints offsets) const {
    if (areConsecutive(offsets)) return avx2::load(bytes_ + offsets[0]);
    return gatherWords(offsets);
  }

  MARGAY_AVX2 Ints readNarrow(Ints offsets) const {
    if (areConsecutive(offsets)) {
      const auto* from = reinterpret_cast<const __m128i*>(bytes_ + offsets[0]);
      return Ints(format_.bytes() == 1 ? _mm256_cvtepu8_epi32(_mm_loadl_epi64(from))
                                       : _mm256_cvtepu16_epi32(_mm_loadu_si128(from)));
    }
    const Ints starts = avx2::min(offsets, avx2::all(lastWord_));
    return avx2::shiftDown(gatherWords(starts), (offsets - starts) * 8);
  }

  /// Single loads beat the gather instruction on AMD's cores, and on Intel's patched ones.
  MARGAY_AVX2 Ints gatherWords(Ints offsets) const {
    const auto word = [this](s32 offset) {
      s32 value = 0;
      std::memcpy(&value, bytes_ + static_cast<u32>(offset), sizeof value);
      return value;
    };
    return Ints{word(offsets[0]), word(offsets[1]), word(offsets[2]), word(offsets[3]),
                word(offsets[4]), word(offsets[5]), word(offsets[6]), word(offsets[7])};
  }

  MARGAY_AVX2 Floats fourPairs(s32 a, s32 b, s32 c, s32 d) const {
    const auto pair = [this](s32 offset) {
      s64 value = 0;
      std::memcpy(&value, bytes_ + static_cast<u32>(offset), sizeof value);
      return value;
    };
    return Floats(_mm256_setr_epi64x(pair(a), pair(b), pair(c), pair(d)));
  }

  MARGAY_AVX2 void readTwoWords(Ints offsets, Ints& first, Ints& second) const {
    const Floats left = fourPairs(offsets[0], offsets[1], offsets[4], offsets[5]);
    const Floats right = fourPairs(offsets[2], offsets[3], offsets[6], offsets[7]);
    first = Ints(_mm256_shuffle_ps(left, right, 0x88));
    second = Ints(_mm256_shuffle_ps(left, right, 0xdd));
  }

  MARGAY_AVX2 void readFourWords(Ints offsets, Texels& texels) const {
    Floats rows[4];
#pragma GCC unroll 4
    for (u32 i = 0; i < 4; ++i) {
      rows[i] = _mm256_loadu2_m128(reinterpret_cast<const float*>(bytes_ + offsets[i + 4]),
                                   reinterpret_cast<const float*>(bytes_ + offsets[i]));
    }
    avx2::transposeHalves(rows, texels.channels);
  }

  Format format_;
  const std::byte* bytes_;
  s32 lastWord_;
  u32 texelShift_, rowPitch_, slicePitch_;
};

// These mirror format.h.

MARGAY_AVX2 inline Ints normalise(Ints values, s32 scale) {
  return Ints(avx2::toFloats(avx2::max(values, avx2::all(-scale))) / static_cast<float>(scale));
}

MARGAY_AVX2 inline Ints widenHalves(Ints halves) {
  constexpr s32 kRebias = (127 - 15) << 23;
  const Ints magnitudes = halves & 0x7fff;
  const Ints normal = (magnitudes << 13) + kRebias + ((magnitudes >= 0x7c00) & kRebias);
  const auto subnormal = Ints(avx2::toFloats(magnitudes) * 0x1p-24F);
  return avx2::select(magnitudes < 0x400, subnormal, normal) | avx2::shiftUp(halves & 0x8000, 16);
}

MARGAY_AVX2 inline Ints srgbToHalves(Ints codes) {
  Ints halves{};
  for (u32 lane = 0; lane < avx2::kLanes; ++lane)
    halves[lane] = static_cast<s32>(srgbToHalf(static_cast<u32>(codes[lane])));
  return halves;
}

MARGAY_AVX2 inline Ints decode(Format format, u32 channel, Ints stored) {
  if (format.bits == 32) return stored;
  switch (format.encodingOf(channel)) {
    case Encoding::Unsigned: return stored;
    case Encoding::Signed: return avx2::signExtend(stored, format.bits);
    case Encoding::Float: return widenHalves(stored);
    case Encoding::Unorm: return normalise(stored, (1 << format.bits) - 1);
    case Encoding::Snorm:
      return normalise(avx2::signExtend(stored, format.bits), (1 << (format.bits - 1)) - 1);
    default: return widenHalves(srgbToHalves(stored));
  }
}

}  // namespace margay::texture::warp
