#include "emulator/recipes/expr.h"

#include <algorithm>
#include <optional>

#include "emulator/semantics/evaluate.h"
#include "emulator/semantics/float_format.h"

namespace margay::ir::recipes {
namespace {

/// The result of a two-source integer op, if the immediate `b` makes it one of the sources.
std::optional<Operand> identity(Op op, Operand a, Operand b) {
  if (b.isReg) return std::nullopt;
  const bool zero = b.bits == 0, ones = b.bits == lowBits(bitsOf(b.cls));
  switch (op) {
    case Op::And: return zero ? std::optional(b) : ones ? std::optional(a) : std::nullopt;
    case Op::Add:
    case Op::Sub:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::Shr: return zero ? std::optional(a) : std::nullopt;
    default: return std::nullopt;
  }
}

/// The same for predicates.
std::optional<Operand> logicalIdentity(Op op, Operand a, Operand b) {
  if (!a.isReg) std::swap(a, b);
  if (b.isReg) return std::nullopt;
  if (op == Op::And) return b.bits != 0 ? a : b;
  if (b.bits == 0) return a;
  return op == Op::Or ? std::optional(b) : std::nullopt;
}

/// Float ops are left to the engines, which set the host's floating-point environment first.
std::optional<Operand> fold(Op op, const Mods& mods, std::vector<Operand> sources) {
  if (isFloat(mods.type) || isFloat(mods.from)) return std::nullopt;
  if (op == Op::Select && !sources[0].isReg) return sources[sources[0].bits != 0 ? 1 : 2];
  if (std::ranges::none_of(sources, &Operand::isReg)) {
    sources.resize(3);
    return Operand::imm(
        resultClass(op, mods),
        semantics::evaluate(op, mods, sources[0].bits, sources[1].bits, sources[2].bits));
  }
  if (sources.size() != 2) return std::nullopt;
  if (mods.type == Type::Pred) return logicalIdentity(op, sources[0], sources[1]);
  const bool swap = !sources[0].isReg && (info(op).traits & kCommutative) != 0;
  return swap ? identity(op, sources[1], sources[0]) : identity(op, sources[0], sources[1]);
}

}  // namespace

Operand Term::resolve(Type type) const {
  if (const auto* operand = std::get_if<Operand>(&value_)) return *operand;
  if (const auto* bits = std::get_if<u64>(&value_)) return Operand::imm(classOf(type), *bits);
  return Operand::imm(classOf(type),
                      semantics::fromDouble(semantics::formatOf(type), std::get<double>(value_)));
}

Expr Expr::emit(Type result, Op op, const Mods& mods, std::vector<Operand> sources) const {
  if (const auto folded = fold(op, mods, sources)) return {*builder_, result, *folded};
  const Operand temporary = builder_->reg(classOf(result));
  builder_->emit(op, mods, {temporary}, std::move(sources));
  return {*builder_, result, temporary};
}

Expr Expr::apply(Op op, std::initializer_list<Term> rest, Mods mods) const {
  mods.type = type_;
  std::vector<Operand> sources{operand_};
  for (const Term& term : rest) sources.push_back(term.resolve(type_));
  const RegClass cls = resultClass(op, mods);
  return emit(cls == operand_.cls ? type_ : typeOf(cls), op, mods, std::move(sources));
}

Expr Expr::compare(Compare how, Term other, u16 flags) const {
  return apply(Op::Compare, {other}, {.compare = how, .flags = flags});
}

Expr Expr::select(const Expr& ifTrue, Term ifFalse) const {
  return emit(ifTrue.type_, Op::Select, {.type = typeOf(ifTrue.operand_.cls)},
              {operand_, ifTrue.operand_, ifFalse.resolve(ifTrue.type_)});
}

Expr Expr::to(Type type) const {
  const u32 bits = bitsOf(type);
  if (bits == width()) return as(type);
  if (bits < width()) {
    const Type kept = bits == 8 ? Type::U8 : bits == 16 ? Type::U16 : type_;
    return emit(type, Op::Extend, {.type = Type::U32, .from = kept}, {operand_});
  }
  if (bits <= 32 && !isSigned(type_)) return as(type);
  if (bits < 32) return to(Type::S32).to(type);
  return emit(type, Op::Extend, {.type = type, .from = type_}, {operand_});
}

Expr Expr::promoted() const {
  if (width() >= 32 || type_ == Type::Pred || isFloat(type_)) return *this;
  return to(isSigned(type_) ? Type::S32 : Type::U32);
}

Expr Expr::convert(Type type, Round round, u16 flags) const {
  return emit(type, Op::Convert, {.type = type, .from = type_, .round = round, .flags = flags},
              {operand_});
}

}  // namespace margay::ir::recipes
