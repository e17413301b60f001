// Integer ops whose meaning C++ leaves open or lacks. T is u32, s32, u64 or s64.
#pragma once

#include <type_traits>

#include "emulator/base/scalars.h"

namespace margay::semantics {

template <class T>
inline constexpr u32 kWidth = sizeof(T) * 8;

template <class T>
constexpr T shiftLeft(T a, u32 count) {
  return count < kWidth<T> ? static_cast<T>(a << count) : T{0};
}

template <class T>
constexpr T shiftRight(T a, u32 count) {
  if constexpr (std::is_signed_v<T>) return a >> (count < kWidth<T> ? count : kWidth<T> - 1);
  return count < kWidth<T> ? a >> count : T{0};
}

template <class T>
constexpr T mulHi(T a, T b) {
  using Narrow = std::conditional_t<std::is_signed_v<T>, s64, u64>;
  using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  using Product = std::conditional_t<sizeof(T) == 4, Narrow, Wide>;
  return static_cast<T>(Product{a} * Product{b} >> kWidth<T>);
}

/// Truncates. Division by zero gives all ones, and the most negative number over -1 gives itself.
template <class T>
constexpr T divide(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(a));
  }
  return a / b;
}

/// Has the dividend's sign. Division by zero leaves all ones.
template <class T>
constexpr T remainder(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return 0;
  }
  return a % b;
}

template <class T>
constexpr T reverseBits(T a) {
  u64 x = __builtin_bswap64(static_cast<u64>(a));
  x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  return static_cast<T>(x >> (64 - kWidth<T>));
}

/// The low `bits` bits of `a`, from 1 to 64, extended with zeros or with their sign.
constexpr u64 extendBits(u64 a, u32 bits, bool isSigned) {
  const u64 sign = isSigned ? u64{1} << (bits - 1) : 0;
  return ((a & lowBits(bits)) ^ sign) - sign;
}

/// Each of the low four nibbles of `selector` picks a byte of high:low by its low three bits. If
/// its top bit is set, the byte is replaced by copies of its sign.
constexpr u32 permute(u32 low, u32 high, u32 selector) {
  const u64 bytes = u64{high} << 32 | low;
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i) {
    const u32 nibble = selector >> 4 * i;
    const u32 byte = static_cast<u32>(bytes >> 8 * (nibble & 7)) & 0xff;
    result |= ((nibble & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

/// The position of the |offset|th set bit of `mask`, counting from bit `base` upwards, or downwards
/// if `offset` is negative; all ones if there is none. An offset of 0 looks at bit `base` alone.
constexpr u32 nthSetBit(u32 mask, u32 base, s32 offset) {
  const s32 step = offset < 0 ? -1 : 1;
  if (offset == 0) return (shiftRight(mask, base) & 1) != 0 ? base : ~u32{0};
  for (u32 position = base; position < 32; position += static_cast<u32>(step)) {
    if ((mask >> position & 1) == 0) continue;
    offset -= step;
    if (offset == 0) return position;
  }
  return ~u32{0};
}

}  // namespace margay::semantics
