// PTX's data types, and which registers may stand for them.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "emulator/ir/op.h"

namespace margay::ptx {

enum class Type : u8 {
  Pred,
  B8,
  B16,
  B32,
  B64,
  B128,
  U8,
  U16,
  U32,
  U64,
  S8,
  S16,
  S32,
  S64,
  U16x2,
  S16x2,
  U8x4,
  S8x4,
  F16,
  F16x2,
  BF16,
  BF16x2,
  TF32,
  F32,
  F32x2,
  F64,
  E4M3,
  E5M2,
  E4M3x2,
  E5M2x2,
};

class TypeSet {
 public:
  constexpr TypeSet(std::initializer_list<Type> types) {
    for (const Type type : types) bits_ |= bit(type);
  }
  constexpr bool contains(Type type) const { return (bits_ & bit(type)) != 0; }
  friend constexpr TypeSet operator|(TypeSet a, TypeSet b) {
    a.bits_ |= b.bits_;
    return a;
  }

 private:
  static constexpr u64 bit(Type type) { return u64{1} << static_cast<u8>(type); }

  u64 bits_ = 0;
};

constexpr bool isUntyped(Type type) { return type >= Type::B8 && type <= Type::B128; }
constexpr bool isInteger(Type type) { return type >= Type::U8 && type <= Type::S64; }
constexpr bool isSigned(Type type) { return type >= Type::S8 && type <= Type::S64; }
constexpr bool isFloat(Type type) { return type >= Type::F16; }

/// Names have no dot: `u32`.
std::optional<Type> findType(std::string_view name);
std::string_view nameOf(Type type);
u32 bitsOf(Type type);
inline u32 bytesOf(Type type) { return bitsOf(type) / 8; }
/// `.bN` for 8, 16, 32, 64 or 128 bits.
Type untypedOf(u32 bits);
/// Untyped bits are unsigned. A pair that the IR has no type for is the unsigned type of its whole
/// width, and `.b128` is the type of one half.
ir::Type irType(Type type);

/// How closely a register must match the type of an instruction.
enum class Fit : u8 {
  Exact,
  Wider,  ///< The rule of ld, st and cvt, which let a register be wider than the type.
};

bool fits(Type declared, Type wanted, Fit fit);

}  // namespace margay::ptx
