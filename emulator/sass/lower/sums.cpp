#include "emulator/sass/lower/sums.h"

#include "emulator/recipes/bits.h"
#include "emulator/recipes/integer.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;

constexpr size_t kMostAddends = 3;

Expr valueOf(const Context& context, const Addend& addend) {
  const Expr value = context.expr(typeOf(addend.value.cls), addend.value);
  return addend.spelling.inverted ? ~value : value;
}

bool addsNothing(const Addend& addend) {
  return !addend.value.isReg && addend.value.bits == 0 && !addend.spelling.negated &&
         !addend.spelling.inverted;
}

/// Those that are subtracted come last, so that none needs negating first.
Expr plainSum(const Context& context, std::vector<Addend> addends, Type type) {
  std::ranges::stable_sort(addends, {}, [](const Addend& a) { return a.spelling.negated; });
  Expr sum = context.constant(type, 0);
  for (const Addend& addend : addends)
    sum = addend.spelling.negated ? sum - valueOf(context, addend) : sum + valueOf(context, addend);
  return sum;
}

/// How likely two operands are to be the halves of one number. Any pairing gives the same sum.
u32 affinity(const Addend& lowWord, const Addend& highWord) {
  const Operand &low = lowWord.spelling, &high = highWord.spelling;
  const u32 signs = low.negated == high.inverted ? 2 : 0;
  if (!lowWord.value.isReg || !highWord.value.isReg)
    return signs + u32{lowWord.value.isReg == highWord.value.isReg};
  if (low.kind != high.kind) return signs;
  // A high word that is a shift or a sign is spelt as the register that it was made from.
  const bool related = isRegister(low.kind)
                           ? high.number == low.number || high.number == (low.number | 1)
                           : high.value == low.value + 4;
  return signs + (related ? 4 : 1);
}

Expr joinedSum(const Context& context, std::vector<Addend> lows, std::vector<Addend> highs) {
  lows.resize(kMostAddends, {.value = ir::imm32(0)});
  highs.resize(kMostAddends, {.value = ir::imm32(0)});
  std::array<size_t, kMostAddends> order{0, 1, 2}, best = order;
  u32 bestScore = 0;
  do {
    u32 score = 0;
    for (size_t i = 0; i < kMostAddends; ++i) score += affinity(lows[i], highs[order[i]]);
    if (score > bestScore) std::tie(bestScore, best) = std::pair(score, order);
  } while (std::next_permutation(order.begin(), order.end()));

  std::vector<Addend> wide;
  for (size_t i = 0; i < kMostAddends; ++i) {
    // The halves of -x are spelt -low and ~high.
    Addend high = highs[best[i]];
    const bool negated = lows[i].spelling.negated;
    high.spelling.inverted ^= negated;
    const Expr whole = pack(valueOf(context, lows[i]), valueOf(context, high));
    wide.push_back({{.negated = negated}, whole.operand()});
  }
  return plainSum(context, std::move(wide), Type::U64);
}

/// The low words whose carries are exactly the sources, if they are known.
const CarrySource* lowHalf(const Context& context, const Carries& carries) {
  if (carries.sources.empty() || !carries.results.empty()) return nullptr;
  const CarrySource* low =
      context.kernel().carrySource(carries.sources[0], context.instruction().guard);
  if (low == nullptr) return nullptr;
  if (carries.sources.size() == 1) return low->second == kTruePredicate ? low : nullptr;
  const Operand& second = carries.sources[1];
  const bool same = second.kind == carries.sources[0].kind && !second.inverted &&
                    second.number == low->second && second.number != kTruePredicate;
  return same ? low : nullptr;
}

/// The carry of at most two addends, of which only the second may be negated.
Expr singleCarry(const Context& context, const std::vector<Addend>& addends, const Expr& sum,
                 const std::optional<Expr>& carry) {
  const Expr first = valueOf(context, addends[0]);
  if (!addends[1].spelling.negated) return recipes::carryOfAdd(first, sum, carry);
  return recipes::carryOfSubtract(first, valueOf(context, addends[1]), std::nullopt);
}

void writeCarriesOfWideSum(Context& context, const std::vector<Addend>& addends,
                           const Carries& carries) {
  if (addends[0].value.cls != ir::RegClass::B32) context.fail("these carries are not supported");
  Expr total = context.constant(Type::U64, 0);
  for (const Addend& addend : addends) {
    const Expr value = valueOf(context, addend);
    total = total + (addend.spelling.negated ? (~value).to(Type::U64) + 1 : value.to(Type::U64));
  }
  for (const Operand& source : carries.sources)
    total = recipes::addWithCarry(total, total.like(0), context.read(source, Type::Pred));
  for (size_t i = 0; i < carries.results.size(); ++i)
    context.write(carries.results[i], highWord(total) > i);
}

void writeCarries(Context& context, std::vector<Addend> addends, const Carries& carries,
                  const Expr& sum) {
  const auto negated = [](const Addend& addend) { return addend.spelling.negated; };
  const size_t ones = std::ranges::count_if(addends, negated) + carries.sources.size();
  const bool atMostOnce = addends.size() <= 2 && ones <= 1;
  const bool complete = atMostOnce || (carries.results.size() == 2 && ones <= 2);
  if (complete && carries.sources.empty() && sum.width() == 32)
    context.noteCarry(carries.results[0], addends,
                      carries.results.size() == 2 ? carries.results[1].number : kTruePredicate);
  addends.resize(std::max<size_t>(addends.size(), 2), {.value = sum.like(0).operand()});
  if (!atMostOnce || carries.results.size() > 1)
    return writeCarriesOfWideSum(context, addends, carries);
  if (negated(addends[0])) std::swap(addends[0], addends[1]);
  std::optional<Expr> carry;
  if (!carries.sources.empty()) carry = context.read(carries.sources[0], Type::Pred);
  context.write(carries.results[0], singleCarry(context, addends, sum, carry));
}

std::vector<Operand> takePredicates(Context& context, bool idle) {
  std::vector<Operand> predicates{context.nextPredicate(idle), context.nextPredicate(idle)};
  while (!predicates.empty() && predicates.back().number == kTruePredicate &&
         predicates.back().inverted != idle) {
    predicates.pop_back();
  }
  return predicates;
}

}  // namespace

Addend readAddend(Context& context, const Operand& source, Type type) {
  if (source.absolute) context.fail("an absolute value cannot be added");
  return {source, context.read(bare(source), type).operand()};
}

std::vector<Operand> takeCarryResults(Context& context) { return takePredicates(context, true); }

std::vector<Operand> takeCarrySources(Context& context) {
  return context.take("X") ? takePredicates(context, false) : std::vector<Operand>{};
}

Expr addUp(Context& context, std::vector<Addend> addends, const Carries& carries) {
  const Type type = typeOf(addends[0].value.cls);
  const bool negates = std::ranges::any_of(addends, [](auto& a) { return a.spelling.negated; });
  if (const CarrySource* low = lowHalf(context, carries); low && type == Type::U32 && !negates)
    return highWord(joinedSum(context, low->terms, std::move(addends)));
  std::erase_if(addends, addsNothing);
  Expr sum = plainSum(context, addends, type);
  for (const Operand& source : carries.sources)
    sum = recipes::addWithCarry(sum, sum.like(0), context.read(source, Type::Pred));
  if (!carries.results.empty()) writeCarries(context, std::move(addends), carries, sum);
  return sum;
}

Expr shiftedHighWord(const Expr& low, const std::optional<Expr>& high, u64 count, bool ofPair) {
  if (!high) return (low.asSigned() >> std::min<u64>(32 - count, 31)).asUnsigned();
  if (ofPair && !high->isConstant()) return highWord(pack(low, *high) << count);
  return ir::recipes::funnelLeft(low, *high, low.like(count));
}

}  // namespace margay::sass
