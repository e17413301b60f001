// Comparison and selection.
#include "emulator/ptx/lower/arithmetic/lowering.h"
#include "emulator/recipes/bits.h"
#include "emulator/recipes/floats.h"
#include "emulator/semantics/float_format.h"

namespace margay::ptx::arithmetic {
namespace {

using ir::Compare;
using ir::Op;

constexpr TypeSet kScalars = kBits | kIntegers | kFloats;

constexpr Choice<Compare> kEqualities[] = {{"eq", Compare::Eq}, {"ne", Compare::Ne}};
constexpr Choice<Compare> kUnsignedOrderings[] = {
    {"lo", Compare::Lt}, {"ls", Compare::Le}, {"hi", Compare::Gt}, {"hs", Compare::Ge}};
constexpr Choice<Compare> kUnorderedTests[] = {
    {"equ", Compare::Equ}, {"neu", Compare::Neu}, {"ltu", Compare::Ltu}, {"leu", Compare::Leu},
    {"gtu", Compare::Gtu}, {"geu", Compare::Geu}, {"num", Compare::Num}, {"nan", Compare::Nan}};
constexpr Choice<Op> kCombiners[] = {{"and", Op::And}, {"or", Op::Or}, {"xor", Op::Xor}};

Compare takeCompare(Context& context, Type type) {
  if (isUntyped(type)) return context.require(kEqualities, ".eq or .ne, to compare untyped bits");
  std::optional<Compare> how;
  if (isFloat(type)) how = context.take(kUnorderedTests);
  if (isInteger(type) && !isSigned(type)) how = context.take(kUnsignedOrderings);
  return how ? *how : context.require(kOrderings, "a comparison that suits its type");
}

/// What set and setp share: the test of operands 1 and 2, and its combination with operand 3.
class Test {
 public:
  Test(Context& context, Type type)
      : how_(takeCompare(context, type)),
        flags_(takeFlush(context, type)),
        a_(source(context, 1, type)),
        b_(source(context, 2, type)) {
    if (const std::optional<Op> op = context.take(kCombiners)) {
      combination_ = {*op, source(context, 3, Type::Pred)};
    }
  }

  bool isPair() const { return semantics::isPair(a_.type()); }

  /// The outcome before it is combined, for one half if the operands are pairs.
  Expr outcome(u32 half) const {
    if (!isPair()) return a_.compare(how_, b_, flags_);
    const Expr a = recipes::halfOf(a_, half);
    return a.compare(how_, recipes::halfOf(b_, half), flags_);
  }

  Expr combined(const Expr& outcome) const {
    return combination_ ? outcome.apply(combination_->first, {combination_->second}) : outcome;
  }

 private:
  Compare how_;
  u16 flags_;
  Expr a_, b_;
  std::optional<std::pair<Op, Expr>> combination_;
};

/// A second result gets the upper halves' outcome, or for scalars the opposite of the first's.
void lowerSetp(Context& context) {
  const Type type = context.takeType(kScalars | kHalves);
  const Test test(context, type);
  const auto [first, second] = context.pair(0);
  const Expr outcome = test.outcome(0), p = test.combined(outcome);
  if (second != nullptr && second->kind != Operand::Kind::Sink) {
    if (isFloat(type) && bitsOf(type) == 16) context.fail(*second, "has only one result");
    const Expr q = test.combined(test.isPair() ? test.outcome(1) : ~outcome);
    context.write(*second, Type::Pred, q.operand());
  }
  context.write(*first, Type::Pred, p.operand());
}

TypeSet comparableInto(Type type) {
  switch (type) {
    case Type::F16:
    case Type::BF16: return kScalars | TypeSet{Type::F16, type};
    case Type::F16x2:
    case Type::BF16x2: return {type};
    case Type::U16:
    case Type::S16: return {Type::F16, Type::BF16};
    case Type::F32: return kScalars;
    default: return kScalars | kHalves;
  }
}

/// True is 1.0 in a float type, and all ones in an integer type.
void lowerSet(Context& context) {
  const Type type = context.takeType(kWords | kHalves | TypeSet{Type::U16, Type::S16, Type::F32});
  if (type == Type::BF16 && context.has("ftz")) context.fail("a .bf16 result rules out .ftz");
  const Test test(context, context.takeType(comparableInto(type)));
  const u64 bits = isFloat(type) ? semantics::formatOf(irType(type)).one()
                                 : lowBits(test.isPair() ? 16 : bitsOf(type));
  const Expr truth(context.builder(), irType(type), ir::imm32(static_cast<u32>(bits)));
  const auto element = [&](u32 half) { return test.combined(test.outcome(half)).select(truth, 0); };
  const Expr low = element(0);
  result(context, type, test.isPair() ? recipes::packElements(low, element(1), 16) : low);
}

/// Chooses operand 1 or 2, which need no promotion.
void writeChoice(Context& context, Type type, const Expr& condition) {
  const Expr a(context.builder(), irType(type), context.read(1, type));
  result(context, type, condition.select(a, context.read(2, type)));
}

void lowerSelp(Context& context) {
  const Type type = context.takeType(kScalars);
  writeChoice(context, type, source(context, 3, Type::Pred));
}

void lowerSlct(Context& context) {
  const Type type = context.takeType(kScalars), tested = context.takeType({Type::S32, Type::F32});
  const u16 flags = takeFlush(context, tested);
  writeChoice(context, type, source(context, 3, tested).compare(Compare::Ge, 0, flags));
}

constexpr Opcode kOpcodes[] = {
    {"selp", lowerSelp}, {"set", lowerSet}, {"setp", lowerSetp}, {"slct", lowerSlct}};

}  // namespace

std::span<const Opcode> comparisonOpcodes() { return kOpcodes; }

}  // namespace margay::ptx::arithmetic
