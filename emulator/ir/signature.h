// What results, sources and types each op has, as ops.inc declares them.
#pragma once

#include <array>
#include <initializer_list>

#include "emulator/ir/op.h"
#include "emulator/ir/texture_mods.h"
#include "emulator/ir/tmem.h"

namespace margay::ir {

/// What an operand has to be.
enum class Constraint : u8 {
  Pred,
  B32,
  B64,
  Word,       ///< B32 or B64.
  T,          ///< Of the class of mods.type.
  From,       ///< Of the class of mods.from.
  HoldsT,     ///< At least as wide as mods.type.
  HoldsFrom,  ///< At least as wide as mods.from.
  Immediate,
  Any,
};

/// Neighbouring operands with one constraint. Only a list's last run may vary in length.
struct OperandRun {
  static constexpr u8 kUnlimited = 0xff;

  constexpr OperandRun() = default;
  constexpr OperandRun(Constraint each, u8 fewest = 1, u8 limit = 1)
      : constraint(each), least(fewest), most(limit) {}

  Constraint constraint = Constraint::Any;
  u8 least = 0, most = 0;
};

using OperandList = std::array<OperandRun, 8>;

/// A bit for each Type.
using TypeSet = u32;

constexpr TypeSet typeSet(std::initializer_list<Type> types) {
  TypeSet set = 0;
  for (const Type type : types) set |= 1U << static_cast<u8>(type);
  return set;
}

struct Signature {
  TypeSet types;  ///< What mods.type may be.
  OperandList results, sources;
};

/// The words in which ops.inc spells signatures.
namespace signatures {

using enum Constraint;

inline constexpr TypeSet kAnyType = ~TypeSet{0};
inline constexpr TypeSet kNoType = 0;  ///< For an op that no linked program may have.
inline constexpr TypeSet kStorable = ~typeSet({Type::None, Type::Pred});
inline constexpr TypeSet kIntegers = typeSet({Type::U32, Type::S32, Type::U64, Type::S64});
inline constexpr TypeSet kFloats =
    typeSet({Type::F16, Type::BF16, Type::F16x2, Type::BF16x2, Type::F32, Type::F64});

constexpr OperandRun maybe(Constraint each) { return {each, 0, 1}; }
constexpr OperandRun any(Constraint each) { return {each, 0, OperandRun::kUnlimited}; }
constexpr OperandRun some(Constraint each) { return {each, 1, OperandRun::kUnlimited}; }
constexpr OperandRun upTo(u8 count, Constraint each) { return {each, 1, count}; }
constexpr OperandRun times(u8 count, Constraint each) { return {each, count, count}; }

template <class... Runs>
constexpr OperandList list(Runs... runs) {
  return {OperandRun(runs)...};
}

inline constexpr Signature kAll[] = {
#define MARGAY_OP(name, kind, traits, types, results, sources, ...) \
  {types, list results, list sources},
#include "emulator/ir/ops.inc"
};

}  // namespace signatures

constexpr const Signature& signatureOf(Op op) { return signatures::kAll[static_cast<u8>(op)]; }

/// The least class that meets a constraint.
constexpr RegClass classOf(Constraint constraint, const Mods& mods) {
  switch (constraint) {
    case Constraint::Pred: return RegClass::Pred;
    case Constraint::B32: return RegClass::B32;
    case Constraint::B64: return RegClass::B64;
    case Constraint::From:
    case Constraint::HoldsFrom: return classOf(mods.from);
    default: return classOf(mods.type);
  }
}

/// The class of an op's first result.
constexpr RegClass resultClass(Op op, const Mods& mods) {
  return classOf(signatureOf(op).results[0].constraint, mods);
}

}  // namespace margay::ir
