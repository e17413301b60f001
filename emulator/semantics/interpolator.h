// The special function unit's tables of quadratics, and the datapath that evaluates one.
//
// It is written for vectors of any width. A *host* gives their types and the few steps that
// operators cannot spell; PortableHost says what each does. The JIT has a host that emits the steps
// in place of taking them. None rounds, so the float mode does not matter.
#pragma once

#include <array>

#include "emulator/base/scalars.h"

namespace margay::semantics::special {

/// A position's low bits are the place within a segment, and the next ones choose the segment.
inline constexpr u32 kPlaceBits = 17;

/// As fitted, the constant term is in units of 2^-26, and the others of 2^-24.
struct alignas(16) Segment {
  s32 constant, linear, quadratic;
};

/// In its rows, the constant is in units of 2^-31, and the quadratic's coefficient of 2^-26.
template <size_t kSize>
struct Table {
  consteval Table(s32 itsBias, std::initializer_list<Segment> segments) : bias(itsBias) {
    for (size_t i = 0; const Segment& segment : segments) {
      rows[i] = {segment.constant << 5, segment.linear, segment.quadratic * 4};
      steep |= rows[i].quadratic != static_cast<s16>(rows[i].quadratic);
      ++i;
    }
  }

  std::array<Segment, kSize> rows{};
  s32 bias;            ///< What is added to every sum, in units of 2^-41.
  bool steep = false;  ///< Whether a quadratic's coefficient has over 16 bits.
};

#include "emulator/semantics/special_function_tables.inc"

template <class Host>
struct Coefficients {
  typename Host::Ints constant, linear, quadratic;
};

/// What the hosts share whose vectors are the compiler's.
template <class IntVector, class WordVector, class FloatVector>
struct CompilerVectors {
  using Ints = IntVector;
  using Words = WordVector;
  using Floats = FloatVector;
  static constexpr u32 kLanes = sizeof(Words) / sizeof(u32);

  static Words all(u32 x) { return Words{} + x; }
  static Words select(Ints holds, Words a, Words b) { return holds ? a : b; }
  static auto min(auto a, auto b) { return a < b ? a : b; }
  static auto max(auto a, auto b) { return a > b ? a : b; }
  static Floats toFloats(Ints x) { return __builtin_convertvector(x, Floats); }
  /// Towards zero.
  static Ints toInts(Floats x) { return __builtin_convertvector(x, Ints); }
};

using FourInts [[gnu::vector_size(16)]] = s32;
using FourWords [[gnu::vector_size(16)]] = u32;
using FourFloats [[gnu::vector_size(16)]] = float;

struct PortableHost : CompilerVectors<FourInts, FourWords, FourFloats> {
  static bool any(Ints holds) { return (holds[0] | holds[1] | holds[2] | holds[3]) != 0; }
  /// An index wraps around.
  template <size_t kSize>
  static Coefficients<PortableHost> read(const Table<kSize>& table, Words indices) {
    Coefficients<PortableHost> found{};
    for (u32 i = 0; i < kLanes; ++i) {
      const Segment& row = table.rows[indices[i] % kSize];
      found.constant[i] = row.constant;
      found.linear[i] = row.linear;
      found.quadratic[i] = row.quadratic;
    }
    return found;
  }
  /// Both fit in 16 bits with their signs, and `b` is not negative.
  static Ints shortProduct(Ints a, Ints b) { return a * b; }
  /// One byte of each word, in all four of its places.
  template <u32 kByte>
  static Words spread(Words x) {
    return (x >> 8 * kByte & 0xff) * 0x0101'0101;
  }
  /// Multiplies byte by byte, adds the products in pairs, and adds the high bytes of those sums.
  static Ints byteProducts(Words a, Words b) {
    const auto product = [&](u32 shift) { return (a >> shift & 0xff) * (b >> shift & 0xff); };
    return Ints(((product(0) + product(8)) >> 8) + ((product(16) + product(24)) >> 8));
  }
};

template <class Host>
struct Interpolator {
  using Ints = typename Host::Ints;
  using Words = typename Host::Words;

  struct Sum {
    Words high;  ///< Rounded down to units of 2^-31.
    Words low;   ///< Its low 10 bits follow those.
  };

  /// The square of the top 15 bits over 2^15, as the hardware has it: without the partial products
  /// that are worth less than 1. `top` is the top 7 bits.
  static Ints truncatedSquare(Words x, Ints top) {
    // Each of the top 7 bits keeps its products with all the top 9.
    const Ints whole = Host::shortProduct(top, Ints(x >> 23) - top - top);
    // With the 6 bits below those, each keeps one product fewer than the bit above it. The masks
    // cut that staircase into four steps. Two are half a unit too large, which rounding takes off.
    return whole + Host::byteProducts(Host::template spread<3>(x) & 0x0418'20c0,
                                      Host::template spread<2>(x) & 0x4070'787e);
  }

  template <const auto& kTable>
  static Sum at(Words position) {
    const Words place = position << (32 - kPlaceBits), top = place >> 25;
    const Ints square = truncatedSquare(place, Ints(top));
    const auto [constant, linear, quadratic] = Host::read(kTable, position >> kPlaceBits);
    Words high = Words(constant) + Words(linear) * top;
    Ints low = linear * Ints(position & 1023) + kTable.bias;
    if constexpr (kTable.steep) {
      high += Words(quadratic * (square >> 10));
      low += quadratic * (square & 1023);
    } else {
      low += Host::shortProduct(quadratic, square);
    }
    return {high + Words(low >> 10), Words(low)};
  }
};

}  // namespace margay::semantics::special
