// What the families of arithmetic instructions share: operands as recipe expressions, common type
// sets and common modifiers.
#pragma once

#include "emulator/ptx/lower/opcodes.h"
#include "emulator/recipes/expr.h"

namespace margay::ptx::arithmetic {

namespace recipes = ir::recipes;
using recipes::Expr;

inline constexpr TypeSet kWords{Type::U32, Type::S32};
inline constexpr TypeSet kLongIntegers = kWords | TypeSet{Type::U64, Type::S64};
inline constexpr TypeSet kIntegers = kLongIntegers | TypeSet{Type::U16, Type::S16};
inline constexpr TypeSet kLongBits{Type::B32, Type::B64};
inline constexpr TypeSet kBits = kLongBits | TypeSet{Type::B16};
inline constexpr TypeSet kFloats{Type::F32, Type::F64};
inline constexpr TypeSet kHalves{Type::F16, Type::F16x2, Type::BF16, Type::BF16x2};

inline constexpr Choice<ir::Round> kRoundings[] = {{"rn", ir::Round::Nearest},
                                                   {"rz", ir::Round::Zero},
                                                   {"rm", ir::Round::Down},
                                                   {"rp", ir::Round::Up}};
inline constexpr Choice<ir::Compare> kOrderings[] = {
    {"eq", ir::Compare::Eq}, {"ne", ir::Compare::Ne}, {"lt", ir::Compare::Lt},
    {"le", ir::Compare::Le}, {"gt", ir::Compare::Gt}, {"ge", ir::Compare::Ge}};
inline constexpr Choice<bool> kWraps[] = {{"clamp", false}, {"wrap", true}};

/// An integer of under 32 bits comes promoted.
Expr source(Context& context, size_t index, Type type, Fit fit = Fit::Exact);
/// Writes operand 0, cutting a promoted integer back to its type.
void result(Context& context, Type type, const Expr& value, Fit fit = Fit::Exact);

/// `flag` if the instruction has the modifier, which is then taken; otherwise 0.
u16 takeFlag(Context& context, std::string_view modifier, u16 flag);
/// kFtz, for a type that can be flushed, if `.ftz` or the target asks for it.
u16 takeFlush(Context& context, Type type);
/// kMayFuse or kSubroutine, unless the target is one on which nothing is fused.
u16 fusionHint(const Context& context, u16 flag);

/// The type of a float op on pairs of F32 that has kMayFuse. ptxas fuses those only with each
/// other, and so does fuseMultiplyAdds, which then splits them.
inline constexpr ir::Type kFusablePair = ir::Type::U64;

/// Picks the lowering of an opcode that has both integer and float forms.
template <Lowering kInteger, Lowering kFloat>
void byType(Context& context) {
  const std::optional<Type> type = context.peekType();
  (type && isFloat(*type) ? kFloat : kInteger)(context);
}

// The float forms of the opcodes that integerOpcodes lists.
void lowerFloatAdd(Context& context);
void lowerFloatSub(Context& context);
void lowerFloatMul(Context& context);
void lowerFloatMad(Context& context);
void lowerFloatDiv(Context& context);
void lowerFloatAbs(Context& context);
void lowerFloatNeg(Context& context);
void lowerFloatMin(Context& context);
void lowerFloatMax(Context& context);

std::span<const Opcode> bitOpcodes();
std::span<const Opcode> comparisonOpcodes();
std::span<const Opcode> conversionOpcodes();
std::span<const Opcode> floatOpcodes();
std::span<const Opcode> integerOpcodes();
std::span<const Opcode> videoOpcodes();

}  // namespace margay::ptx::arithmetic
