// Conversions of the elements of packed floats, some of whose formats the IR has no type for.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

/// An E8M0 is a biased exponent alone, and an S2F6 a signed byte that counts 64ths.
enum class Element : u8 { F32, TF32, F16, BF16, E4M3, E5M2, E3M2, E2M3, E2M1, E8M0, S2F6 };

/// The room that one has in a register. A float of 6 bits has a byte.
constexpr u32 roomOf(Element element) {
  if (element == Element::E2M1) return 4;
  return element <= Element::TF32 ? 32 : element <= Element::BF16 ? 16 : 8;
}

struct Conversion {
  Element to, from;
  Round round = Round::Nearest;
  u16 flags = 0;  ///< kRelu and kSatFinite.
  /// A pair of E8M0, which divide the sources of an S2F6 and multiply those of anything else.
  std::optional<Expr> scales = std::nullopt;
};

/// Converts elements, the highest first, and packs the results. With `random` there are two, from
/// F32, and they are rounded stochastically. Of a type that packs four in that way, they are the
/// upper two, and the word shifted left past their results serves the lower two.
Expr convertPacked(const Conversion& conversion, std::span<const Expr> elements,
                   std::optional<Expr> random = std::nullopt);

/// The two elements in the low bits of a register, the higher first.
std::vector<Expr> unpackPair(const Expr& pair, Element element);

}  // namespace margay::ir::recipes
