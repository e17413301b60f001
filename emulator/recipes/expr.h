// Typed values with operators, in which the recipes of this folder are written. A recipe expresses
// a guest instruction as a short sequence of pure ops with no branch, for any instruction set.
#pragma once

#include <concepts>
#include <variant>

#include "emulator/ir/builder.h"

namespace margay::ir::recipes {

class Expr;

/// An operand, or a number that takes the type of the expression it is combined with.
class Term {
 public:
  Term(const Expr& value);
  Term(Operand value) : value_(value) {}
  Term(double value) : value_(value) {}
  template <std::integral Integer>
  Term(Integer value) : value_(static_cast<u64>(value)) {}

  /// An integer gives the bits, even of a float type.
  Operand resolve(Type type) const;

 private:
  std::variant<Operand, u64, double> value_;
};

/// Each operation appends an op to the builder, unless it is on integer constants or leaves an
/// integer unchanged. So a recipe is shorter for immediates, and may return one of its operands.
class Expr {
 public:
  Expr(Builder& builder, Type type, Operand operand)
      : builder_(&builder), type_(type), operand_(operand) {}

  Type type() const { return type_; }
  u32 width() const { return bitsOf(type_); }
  Operand operand() const { return operand_; }
  bool isConstant() const { return !operand_.isReg; }
  bool is(u64 bits) const { return isConstant() && operand_.bits == bits; }

  /// `value` as an expression of this one's type.
  Expr like(Term value) const { return {*builder_, type_, value.resolve(type_)}; }
  /// The same register, read as another type of its class.
  Expr as(Type type) const { return {*builder_, type, operand_}; }
  Expr asUnsigned() const { return as(typeOf(operand_.cls)); }
  Expr asSigned() const { return as(operand_.cls == RegClass::B64 ? Type::S64 : Type::S32); }
  /// An integer, extended by its own sign or cut. Types under 32 bits are held zero-extended.
  Expr to(Type type) const;
  /// An integer of under 32 bits as U32 or S32, which is what integer ops take.
  Expr promoted() const;
  /// The Convert op.
  Expr convert(Type type, Round round = Round::Nearest, u16 flags = 0) const;

  /// Any pure op of this type, with this as its first source. mods.type is filled in.
  Expr apply(Op op, std::initializer_list<Term> rest = {}, Mods mods = {}) const;
  Expr compare(Compare how, Term other, u16 flags = 0) const;
  /// For a predicate.
  Expr select(const Expr& ifTrue, Term ifFalse) const;

 private:
  Expr emit(Type result, Op op, const Mods& mods, std::vector<Operand> sources) const;

  Builder* builder_;
  Type type_;
  Operand operand_;
};

inline Term::Term(const Expr& value) : value_(value.operand()) {}

inline Expr operator+(const Expr& a, Term b) {
  return a.apply(isFloat(a.type()) ? Op::FAdd : Op::Add, {b});
}
inline Expr operator-(const Expr& a, Term b) {
  return a.apply(isFloat(a.type()) ? Op::FSub : Op::Sub, {b});
}
inline Expr operator*(const Expr& a, Term b) {
  return a.apply(isFloat(a.type()) ? Op::FMul : Op::Mul, {b});
}
inline Expr operator/(const Expr& a, Term b) {
  return a.apply(isFloat(a.type()) ? Op::FDiv : Op::Div, {b});
}
inline Expr operator-(const Expr& a) {
  return isFloat(a.type()) ? a.apply(Op::FNeg) : a.like(0) - a;
}
inline Expr operator&(const Expr& a, Term b) { return a.apply(Op::And, {b}); }
inline Expr operator|(const Expr& a, Term b) { return a.apply(Op::Or, {b}); }
inline Expr operator^(const Expr& a, Term b) { return a.apply(Op::Xor, {b}); }
inline Expr operator~(const Expr& a) { return a ^ -1; }
inline Expr operator<<(const Expr& a, Term count) {
  return a.apply(Op::Shl, {count.resolve(Type::U32)});
}
inline Expr operator>>(const Expr& a, Term count) {
  return a.apply(Op::Shr, {count.resolve(Type::U32)});
}
inline Expr operator<(const Expr& a, Term b) { return a.compare(Compare::Lt, b); }
inline Expr operator<=(const Expr& a, Term b) { return a.compare(Compare::Le, b); }
inline Expr operator>(const Expr& a, Term b) { return a.compare(Compare::Gt, b); }
inline Expr operator>=(const Expr& a, Term b) { return a.compare(Compare::Ge, b); }
inline Expr equal(const Expr& a, Term b) { return a.compare(Compare::Eq, b); }
inline Expr min(const Expr& a, Term b) {
  return a.apply(isFloat(a.type()) ? Op::FMin : Op::Min, {b});
}
inline Expr max(const Expr& a, Term b) {
  return a.apply(isFloat(a.type()) ? Op::FMax : Op::Max, {b});
}
/// The most negative integer is its own magnitude.
inline Expr abs(const Expr& a) { return isFloat(a.type()) ? a.apply(Op::FAbs) : max(a, -a); }
inline Expr fma(const Expr& a, Term b, Term c) { return a.apply(Op::FFma, {b, c}); }

}  // namespace margay::ir::recipes
