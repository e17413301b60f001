// Floats of 4 and 6 bits as the tensor cores take them.
#pragma once

#include <array>

#include "emulator/ir/mma.h"
#include "emulator/semantics/float_format.h"

namespace margay::semantics {

using SixteenBytes = std::array<u8, 16>;

/// Gives each of sixteen packed elements the low bits of a byte of its own.
constexpr SixteenBytes unpacked(const SixteenBytes& packed, ir::Packing packing) {
  if (packing == ir::Packing::None) return packed;
  const u32 bits = packing == ir::Packing::Bits4 ? 4 : 6;
  SixteenBytes bytes{};
  for (u32 i = 0; i < bytes.size(); ++i) {
    const u32 first = i * bits / 8, pair = packed[first] | u32{packed[first + 1]} << 8;
    bytes[i] = static_cast<u8>(pair >> i * bits % 8 & lowBits(bits));
  }
  return bytes;
}

/// An E2M1 that has a byte to itself is this far from the bottom.
inline constexpr u32 kE2M1Shift = 2;

/// The E4M3 with the value of a byte of E3M2, E2M3 or E2M1. A byte of any other type is its own.
inline u8 asByteFloat(ir::Factor type, u32 byte) {
  static constexpr auto kTables = [] {
    std::array<std::array<u8, 64>, 3> tables{};
    for (u32 bits = 0; bits < 64; ++bits) {
      tables[0][bits] = static_cast<u8>(pack(kE4M3, unpack(kE3M2, bits)));
      tables[1][bits] = static_cast<u8>(pack(kE4M3, unpack(kE2M3, bits)));
      tables[2][bits] = static_cast<u8>(pack(kE4M3, unpack(kE2M1, bits >> kE2M1Shift)));
    }
    return tables;
  }();
  const u32 table = static_cast<u32>(type) - static_cast<u32>(ir::Factor::E3M2);
  return table < kTables.size() ? kTables[table][byte % 64] : static_cast<u8>(byte);
}

/// Twice the value of an E2M1.
constexpr s32 halvesIn(u32 bits) {
  const auto exponent = static_cast<s32>(bits >> 1 & 3), fraction = static_cast<s32>(bits & 1);
  const s32 magnitude = exponent == 0 ? fraction : (2 + fraction) << exponent >> 1;
  return (bits & 8) != 0 ? -magnitude : magnitude;
}

}  // namespace margay::semantics
