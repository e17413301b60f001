// A machine instruction of any family, in the shape of the text that nvdisasm prints for it.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::sass {

/// Dotted words, in printed order and without their dots. They are views: of a decoder's table,
/// which lasts as long as the process, or of the listing that they were read from.
struct Words : std::vector<std::string_view> {
  using vector::vector;
  bool has(std::string_view word) const { return std::find(begin(), end(), word) != end(); }
};

/// RZ, URZ, PT and UPT, whatever number a family encodes them with.
inline constexpr u32 kZeroRegister = 255;
inline constexpr u32 kTruePredicate = 7;

/// The architectures at which the encoding and the instruction set change.
inline constexpr u32 kFirstKepler = 30, kFirstMaxwell = 50, kFirstVolta = 70;

enum class OperandKind : u8 {
  Register,          ///< R5: `number`.
  UniformRegister,   ///< UR5: `number`.
  Predicate,         ///< P1: `number`.
  UniformPredicate,  ///< UP1: `number`.
  Barrier,           ///< B3, a convergence barrier: `number`.
  SpecialRegister,   ///< SR_TID.X or SRZ: `name`, whole.
  Integer,           ///< `value`, negative where it is printed so.
  Float,             ///< `bits`, in `format`. A packed pair is two operands, the high half first.
  Constant,          ///< c[`number`][`base` + `uniform` + `value`].
  Memory,            ///< desc[`descriptor`][`base` + `uniform` + `value`].
  Target,            ///< `value`: an offset from the start of the code, as `address` is.
  Name,              ///< Any other word, such as PR, SB0, 2D or gsb0: `name`.
  Set,               ///< {2,1}: bit n of `bits` for each member n.
};

enum class FloatFormat : u8 { F16, BF16, F32, F64 };

struct Operand {
  OperandKind kind = OperandKind::Register;
  FloatFormat format = FloatFormat::F32;
  bool negated = false;   ///< -R1
  bool absolute = false;  ///< |R1|
  bool inverted = false;  ///< ~R1 or !P1
  bool reuse = false;     ///< A hint to the operand cache, with no effect on results.
  bool joined = false;  ///< Follows a space and not a comma, as the offset of `BRX R2 -0x90` does.
  bool spaced = false;  ///< c[0x0] [0x20], as some instructions print a constant.
  bool enclosed = false;    ///< |R1.H1|.reuse, and not |R1|.reuse.H1.
  bool isUnsigned = false;  ///< An Integer of 2^63 or more, though `value` is negative.

  u32 number = 0;
  s64 value = 0;
  u64 bits = 0;  ///< All of the value: an F64 has 64 bits here, though 32 are encoded.
  /// For Constant and Memory, the word before the bracket where it is not `c` or `desc`: `cx`
  /// (whose `number` is a uniform register), `gdesc`, `tmem`.
  std::string_view name;
  /// H0_H0, B1, ROW and the like. Those of a Memory operand are its base's: 64, U32, X4.
  Words suffixes;

  /// The registers of an address. One that is not printed is absent.
  std::optional<u8> base;
  std::optional<u8> uniform;
  std::optional<u8> descriptor;
};

/// The predicate after `@`. An instruction printed without one has PT.
struct Guard {
  u32 number = kTruePredicate;
  bool inverted = false;
  bool uniform = false;

  bool always() const { return number == kTruePredicate && !inverted; }
};

/// An encoded instruction. Families with 64-bit words leave `high` zero.
struct Word {
  u64 low = 0;
  u64 high = 0;

  bool operator==(const Word&) const = default;
};

/// What nvdisasm leaves out is left out here: a default modifier, or an optional operand such as
/// the unused carry of IADD3. Its aliases are modifiers: IMAD.MOV.U32 is IMAD with MOV and U32.
struct Instruction {
  u64 address = 0;
  Word word;
  Guard guard;
  std::string_view mnemonic;
  Words modifiers;
  std::vector<Operand> operands;

  bool has(std::string_view modifier) const { return modifiers.has(modifier); }
};

}  // namespace margay::sass
