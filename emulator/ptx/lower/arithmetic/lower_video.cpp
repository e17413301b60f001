// The scalar and SIMD video instructions.
#include <fmt/core.h>

#include <utility>

#include "emulator/ptx/lower/arithmetic/lowering.h"
#include "emulator/recipes/bits.h"
#include "emulator/recipes/video.h"

namespace margay::ptx::arithmetic {
namespace {

using recipes::VideoMods;
using recipes::VideoOp;
using recipes::VideoPart;
using recipes::VideoSecondary;

[[noreturn]] void failSelector(const Context& context, const Operand& operand) {
  context.fail(operand, fmt::format("cannot select .{} here", operand.selector));
}

/// The digits of a selector such as `b3210`, last first, each under `limit`.
std::vector<u32> selectorDigits(const Context& context, const Operand& operand, char letter,
                                u32 limit) {
  const std::string_view text = operand.selector;
  if (text.size() < 2 || text[0] != letter) failSelector(context, operand);
  std::vector<u32> digits;
  for (size_t i = text.size() - 1; i > 0; --i) {
    digits.push_back(static_cast<u32>(text[i] - '0'));
    if (digits.back() >= limit) failSelector(context, operand);
  }
  return digits;
}

VideoPart partOf(Context& context, size_t index) {
  const Operand& operand = context.operand(index);
  if (operand.selector.empty()) return {};
  const bool half = operand.selector[0] == 'h';
  const std::vector<u32> digits = selectorDigits(context, operand, half ? 'h' : 'b', half ? 2 : 4);
  if (digits.size() != 1) failSelector(context, operand);
  return {half ? 16U : 8U, digits[0]};
}

/// Leaves a minus sign, for the context to refuse.
Operand withoutSelector(Operand operand) {
  operand.selector = {};
  return operand;
}

Expr word(Context& context, const Operand& operand, Type type) {
  return {context.builder(), irType(type), context.read(operand, type)};
}

/// The selected part of a source, extended to a word.
Expr part(Context& context, size_t index, Type type, bool mayNegate = false) {
  const VideoPart selected = partOf(context, index);
  const Operand& operand = context.operand(index);
  const Expr whole =
      word(context, mayNegate ? Context::bare(operand) : withoutSelector(operand), type);
  return recipes::extractElement(whole, selected.index, selected.bits);
}

/// The modifiers that scalar and SIMD forms share.
struct Signature {
  VideoMods mods;
  Type a = Type::U32;
  Type b = Type::U32;
};

Signature takeSignature(Context& context, VideoOp op) {
  Signature signature{{.op = op}};
  if (op != VideoOp::Set) {
    signature.mods.signedResult = isSigned(context.takeType(kWords));
    signature.mods.saturate = context.take("sat");
  }
  signature.a = context.takeType(kWords);
  signature.b = context.takeType(isShift(op) ? TypeSet{Type::U32} : kWords);
  if (op == VideoOp::Set) {
    signature.mods.signedResult = isSigned(signature.a);
    signature.mods.compare = context.require(kOrderings, "a comparison");
  }
  return signature;
}

void writeWord(Context& context, const Expr& value) {
  context.write(withoutSelector(context.operand(0)), Type::U32, value.operand());
}

template <VideoOp kOp>
void lowerScalar(Context& context) {
  constexpr Choice<VideoSecondary> kSecondaries[] = {
      {"add", VideoSecondary::Add}, {"min", VideoSecondary::Min}, {"max", VideoSecondary::Max}};
  auto [mods, aType, bType] = takeSignature(context, kOp);
  const VideoPart merge = partOf(context, 0);
  const bool merges = merge.bits < 32;
  if (!merges) mods.secondary = context.take(kSecondaries).value_or(VideoSecondary::None);
  const Expr a = part(context, 1, aType);
  Expr b = part(context, 2, bType);
  if (isShift(kOp)) {
    b = context.require(kWraps, ".clamp or .wrap") ? b & 31 : min(b, 32);
  }
  const bool hasThird =
      merges || mods.secondary != VideoSecondary::None || context.operandCount() > 3;
  const Expr c = hasThird ? source(context, 3, Type::U32) : a.like(0);
  writeWord(context, recipes::scalarVideo(mods, a, b, c, merge));
}

void lowerVmad(Context& context) {
  constexpr Choice<u32> kShifts[] = {{"shr7", 7}, {"shr15", 15}};
  const Signature signature = takeSignature(context, VideoOp::Add);
  const bool negateA = context.operand(1).negated, negateB = context.operand(2).negated;
  Operand addend = context.operand(3);
  const recipes::VideoMadMods mods{.negateProduct = negateA != negateB,
                                   .negateAddend = std::exchange(addend.negated, false),
                                   .plusOne = context.take("po"),
                                   .saturate = signature.mods.saturate,
                                   .shift = context.take(kShifts).value_or(0)};
  if (mods.plusOne && (mods.negateProduct || mods.negateAddend)) {
    context.fail("neither the product nor the addend can be negated with .po");
  }
  if (mods.negateProduct && mods.negateAddend) {
    context.fail("either the product or the addend can be negated, but not both");
  }
  const Expr a = part(context, 1, signature.a, true), b = part(context, 2, signature.b, true);
  const Expr c = word(context, addend, Type::U32);
  result(context, Type::U32, recipes::videoMultiplyAdd(mods, a, b, c));
}

char laneLetter(u32 count) { return count == 2 ? 'h' : 'b'; }

/// The elements that source `index` gives the lanes: by default its own, in order.
std::array<u32, 4> laneSources(Context& context, u32 index, u32 count) {
  const Operand& operand = context.operand(index);
  const u32 own = (index - 1) * count;
  std::array<u32, 4> elements{own, own + 1, own + 2, own + 3};
  if (operand.selector.empty()) return elements;
  const std::vector<u32> digits = selectorDigits(context, operand, laneLetter(count), 2 * count);
  if (digits.size() != count) failSelector(context, operand);
  std::copy(digits.begin(), digits.end(), elements.begin());
  return elements;
}

/// The lanes that the result names, highest first; by default all.
u32 laneMask(Context& context, u32 count) {
  const Operand& operand = context.operand(0);
  if (operand.selector.empty()) return (1U << count) - 1;
  u32 mask = 0;
  for (const u32 lane : selectorDigits(context, operand, laneLetter(count), count)) {
    if (mask >> lane != 0) failSelector(context, operand);
    mask |= 1U << lane;
  }
  return mask;
}

template <VideoOp kOp, u32 kCount>
void lowerSimd(Context& context) {
  auto [mods, aType, bType] = takeSignature(context, kOp);
  if (!mods.saturate && context.take("add")) mods.secondary = VideoSecondary::Add;
  const recipes::VideoLanes lanes{kCount, laneSources(context, 1, kCount),
                                  laneSources(context, 2, kCount), laneMask(context, kCount)};
  const Expr a = word(context, withoutSelector(context.operand(1)), aType);
  const Expr b = word(context, withoutSelector(context.operand(2)), bType);
  writeWord(context, recipes::simdVideo(mods, lanes, a, b, source(context, 3, Type::U32)));
}

constexpr Opcode kOpcodes[] = {
    {"vabsdiff", lowerScalar<VideoOp::AbsDiff>},
    {"vabsdiff2", lowerSimd<VideoOp::AbsDiff, 2>},
    {"vabsdiff4", lowerSimd<VideoOp::AbsDiff, 4>},
    {"vadd", lowerScalar<VideoOp::Add>},
    {"vadd2", lowerSimd<VideoOp::Add, 2>},
    {"vadd4", lowerSimd<VideoOp::Add, 4>},
    {"vavrg2", lowerSimd<VideoOp::Average, 2>},
    {"vavrg4", lowerSimd<VideoOp::Average, 4>},
    {"vmad", lowerVmad},
    {"vmax", lowerScalar<VideoOp::Max>},
    {"vmax2", lowerSimd<VideoOp::Max, 2>},
    {"vmax4", lowerSimd<VideoOp::Max, 4>},
    {"vmin", lowerScalar<VideoOp::Min>},
    {"vmin2", lowerSimd<VideoOp::Min, 2>},
    {"vmin4", lowerSimd<VideoOp::Min, 4>},
    {"vset", lowerScalar<VideoOp::Set>},
    {"vset2", lowerSimd<VideoOp::Set, 2>},
    {"vset4", lowerSimd<VideoOp::Set, 4>},
    {"vshl", lowerScalar<VideoOp::Shl>},
    {"vshr", lowerScalar<VideoOp::Shr>},
    {"vsub", lowerScalar<VideoOp::Sub>},
    {"vsub2", lowerSimd<VideoOp::Sub, 2>},
    {"vsub4", lowerSimd<VideoOp::Sub, 4>},
};

}  // namespace

std::span<const Opcode> videoOpcodes() { return kOpcodes; }

}  // namespace margay::ptx::arithmetic
