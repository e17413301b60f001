// The fields of a tensor map's 128 bytes. Machine code stores straight into them, so they are where
// the hardware has them: as the driver of an H100 fills them in, and as ptxas replaces them.
#pragma once

#include <array>

#include "emulator/base/scalars.h"

namespace margay::tensor_map {

inline constexpr u32 kBytes = 128, kAlignment = 64;
/// The copy engine reads no more than these.
inline constexpr u32 kUsedBytes = 64;

/// None crosses a multiple of 64 bits.
struct Field {
  u32 bit, bits;
};

inline constexpr Field kAddress{0, 64}, kIsIm2col{64, 1}, kFormat{71, 4}, kInterleave{75, 2},
    kSwizzle{77, 2}, kFillsWithNan{79, 1}, kRoundsToTf32{80, 1}, kPromotion{81, 2},
    kSwizzleAtom{83, 2}, kSwizzle96{86, 1}, kBoxBytes{512, 32}, kSwizzlePeriod{576, 32};
/// Where a Blackwell driver marks an im2col along one axis is not known, so this bit is Margay's.
inline constexpr Field kIsWide{65, 1};
/// The value of kSwizzleAtom that also exchanges the halves of each piece of every other line.
inline constexpr u32 kFlippedAtom = 2;

// These hold one less than their numbers.
inline constexpr Field kRank{68, 3}, kPixels{480, 10};
constexpr Field tensorSize(u32 axis) { return {256 + 32 * axis, 32}; }
constexpr Field elementStride(u32 axis) { return {416 + 3 * axis, 3}; }
/// An im2col has only the first, for its channels.
constexpr Field boxSize(u32 axis) { return {440 + 8 * axis, 8}; }

/// The stride after an axis is in units of 16 bytes, and in two parts.
inline constexpr u32 kStrideShift = 4;
constexpr Field strideLow(u32 axis) { return {96 + 32 * axis, 32}; }
constexpr Field strideHigh(u32 axis) { return {224 + 4 * axis, 4}; }

/// An im2col's corners are signed, and its spatial axes share 16 bits for each.
constexpr Field lowerCorner(u32 index, u32 bits) { return {448 + index * bits, bits}; }
constexpr Field upperCorner(u32 index, u32 bits) { return {464 + index * bits, bits}; }

/// The last two give each sixteen elements 16 bytes of shared memory.
enum class Format : u8 {
  U8,
  U16,
  U32,
  S32,
  U64,
  S64,
  F16,
  F32,
  F32Ftz,
  F64,
  BF16,
  U4,
  PaddedU4,
  PaddedU6
};

struct ElementType {
  Format format;
  bool tf32 = false;
};

/// By the numbers of `tensormap.replace.elemtype`.
inline constexpr std::array<ElementType, 16> kTypesOfPtx = [] {
  using enum Format;
  return std::to_array<ElementType>({{U8},
                                     {U16},
                                     {U32},
                                     {S32},
                                     {U64},
                                     {S64},
                                     {F16},
                                     {F32},
                                     {F32Ftz},
                                     {F64},
                                     {BF16},
                                     {F32, true},
                                     {F32Ftz, true},
                                     {U4},
                                     {PaddedU4},
                                     {PaddedU6}});
}();

/// Of an element in global memory.
constexpr u32 bitsOf(Format format) {
  return std::to_array<u8>({8, 16, 32, 32, 64, 64, 16, 32, 32, 64, 16, 4, 4, 6})
      .at(static_cast<size_t>(format));
}
constexpr bool isPadded(Format format) { return format >= Format::PaddedU4; }
constexpr u32 sharedBitsOf(Format format) { return isPadded(format) ? 8 : bitsOf(format); }
constexpr bool isFloat(Format format) { return format >= Format::F16 && format <= Format::BF16; }

struct Map {
  bool operator==(const Map&) const = default;
  constexpr u64 get(Field field) const {
    return words[field.bit / 64] >> field.bit % 64 & lowBits(field.bits);
  }
  constexpr s64 getSigned(Field field) const {
    return static_cast<s64>(get(field) << (64 - field.bits)) >> (64 - field.bits);
  }
  /// For a field that holds one less than its number.
  constexpr s64 count(Field field) const { return static_cast<s64>(get(field)) + 1; }
  constexpr void set(Field field, u64 value) {
    const u64 mask = lowBits(field.bits) << field.bit % 64;
    u64& word = words[field.bit / 64];
    word = (word & ~mask) | (value << field.bit % 64 & mask);
  }

  std::array<u64, kBytes / sizeof(u64)> words{};
};

}  // namespace margay::tensor_map
