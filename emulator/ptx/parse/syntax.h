// PTX instructions as written. Their text is viewed in the module's source, never copied.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "emulator/ptx/parse/types.h"

namespace margay::ptx {

/// Both count from 1.
struct Position {
  u32 line = 1;
  u32 column = 1;
};

/// The value of a constant expression.
struct Literal {
  enum class Kind : u8 { Signed, Unsigned, F32, F64 };

  Kind kind = Kind::Signed;
  u64 bits = 0;

  constexpr bool isFloat() const { return kind >= Kind::F32; }
};

struct Operand {
  enum class Kind : u8 {
    Name,     ///< `%r1`, `!p`, `-%r1.b0`, `array+4`, `array[2]`
    Literal,  ///< A constant expression.
    Sink,     ///< `_`
    Pair,     ///< `p|q`
    Vector,   ///< `{a, b}`
    Address,  ///< `[a+4]`, or a texture's `[t, s, {x, y}]`
    List,     ///< `(a, b)`, in a call.
  };

  Kind kind = Kind::Sink;
  Position position;
  std::string_view name;
  std::string_view selector;  ///< What follows the name's dot: `x`, `b1`, `h10`.
  bool inverted = false;      ///< `!name`
  bool negated = false;       ///< `-name`
  bool subscripted = false;   ///< `name[...]`, whose index is the one element.
  bool untyped = false;       ///< An element of a vector whose type is only a width.
  std::optional<s64> offset;  ///< `name+4`
  Literal literal;
  std::vector<Operand> elements;
};

/// Whether it is a name with nothing more than a selector.
inline bool isPlainName(const Operand& operand) {
  return operand.kind == Operand::Kind::Name && !operand.inverted && !operand.negated &&
         !operand.subscripted && !operand.offset;
}

inline constexpr std::string_view kAxes = "xyzw";

/// The element of a vector that a selector names, as an axis or as a colour.
constexpr std::optional<u32> laneOf(std::string_view selector) {
  if (selector.size() != 1) return std::nullopt;
  for (const std::string_view names : {kAxes, std::string_view("rgba")}) {
    const size_t lane = names.find(selector);
    if (lane < names.size()) return static_cast<u32>(lane);
  }
  return std::nullopt;
}

struct Modifier {
  std::string_view name;  ///< Without its dot: `rn`, `shared::cta`.
  Position position;
};

struct Instruction {
  Position position;
  std::string_view text;  ///< From the guard to the last operand.
  std::optional<Operand> guard;
  std::string_view opcode;  ///< Up to the first dot.
  std::vector<Modifier> modifiers;
  std::vector<Operand> operands;
};

}  // namespace margay::ptx
