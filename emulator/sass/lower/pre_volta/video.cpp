// The video instructions, on one part of each register and on all of its halves or bytes.
#include "emulator/recipes/video.h"
#include "emulator/sass/lower/modifiers.h"
#include "emulator/sass/lower/pre_volta/opcodes.h"
#include "emulator/sass/lower/volta/comparisons.h"

namespace margay::sass::pre_volta {
namespace {

namespace recipes = ir::recipes;
using recipes::VideoMods;
using recipes::VideoOp;
using recipes::VideoSecondary;

/// Without its negation, and extended to a word.
Expr readPart(Context& context, const Operand& source, Type unnamed = Type::S32) {
  const Type type = context.take(kIntegerTypes).value_or(unnamed);
  return readScalar(context, bare(source), type).promoted();
}

VideoMods takeMods(Context& context, VideoOp op) {
  static constexpr Choice<VideoSecondary> kSecondaries[] = {
      {"ACC", VideoSecondary::Add}, {"MIN", VideoSecondary::Min}, {"MAX", VideoSecondary::Max}};
  VideoMods mods{.op = op, .saturate = context.take("SAT")};
  if (op == VideoOp::Min && context.take("MX")) mods.op = VideoOp::Max;
  if (op == VideoOp::Add && context.take("AVRG")) mods.op = VideoOp::Average;
  if (op == VideoOp::Set) mods.compare = context.require(kComparisons);
  mods.signedResult =
      op == VideoOp::AbsDiff ? context.take("SD") : op != VideoOp::Set && !context.take("UD");
  mods.secondary = context.take(kSecondaries).value_or(VideoSecondary::None);
  return mods;
}

/// Only an addition may negate a source. Returns whether the two then change places.
bool takeNegation(Context& context, VideoMods& mods, const Operand& a, const Operand& b) {
  if (!a.negated && !b.negated) return false;
  if (mods.op != VideoOp::Add || (a.negated && b.negated)) context.fail("it cannot negate that");
  mods.op = VideoOp::Sub;
  return a.negated;
}

template <VideoOp kOp>
void lowerScalar(Context& context) {
  static constexpr Choice<recipes::VideoPart> kMerges[] = {
      {"MRG_16H", {16, 1}}, {"MRG_16L", {16, 0}}, {"MRG_8B0", {8, 0}}, {"MRG_8B2", {8, 2}}};
  VideoMods mods = takeMods(context, kOp);
  const Operand &result = context.next(), &first = context.next(), &second = context.next();
  Expr a = readPart(context, first);
  Expr b = readPart(context, second, isShift(kOp) ? Type::U32 : Type::S32);
  if (isShift(kOp)) b = context.take("W") ? b & 31 : min(b, 32);
  if (takeNegation(context, mods, first, second)) std::swap(a, b);
  const Expr c = context.source(Type::U32);
  context.write(result, recipes::scalarVideo(mods, a, b, c,
                                             context.take(kMerges).value_or(recipes::VideoPart{})));
}

void lowerTest(Context& context) {
  const ir::Compare how = context.require(kComparisons);
  const Operand results[] = {context.next(), context.next()};
  const Expr a = readPart(context, context.next()).to(Type::S64);
  const Expr outcome = a.compare(how, readPart(context, context.next()).to(Type::S64));
  writeBothWays(context, results, Combiner(context), outcome);
}

void lowerMultiplyAdd(Context& context) {
  static constexpr Choice<u32> kShifts[] = {{"SHR_7", 7}, {"SHR_15", 15}};
  const Operand &result = context.next(), &first = context.next(), &second = context.next();
  const Operand& third = context.next();
  const recipes::VideoMadMods mods{first.negated != second.negated, third.negated,
                                   context.take("PO"), context.take("SAT"),
                                   context.take(kShifts).value_or(0)};
  const Expr a = readPart(context, first), b = readPart(context, second);
  context.write(result,
                recipes::videoMultiplyAdd(mods, a, b, context.read(bare(third), Type::U32)));
}

/// A suffix has a digit for each lane, the highest first, that numbers the parts of both sources.
std::array<u32, 4> takeSelector(Context& context, Operand& source, u32 count, u32 first) {
  std::array<u32, 4> parts{first, first + 1, first + 2, first + 3};
  if (source.suffixes.empty()) return parts;
  const std::string_view digits = source.suffixes.front();
  if (digits.size() != count) return parts;
  for (u32 lane = 0; lane < count; ++lane) {
    parts[lane] = static_cast<u32>(digits[count - 1 - lane] - '0');
    if (parts[lane] >= 2 * count) context.fail("it selects a part that its sources do not have");
  }
  takeSuffix(source, digits);
  return parts;
}

/// A modifier such as XZ names the lanes that take part.
u32 takeLaneMask(Context& context, u32 count) {
  const std::string_view letters = std::string_view("XYZW").substr(0, count);
  for (const std::string_view modifier : context.instruction().modifiers) {
    if (modifier.find_first_not_of(letters) != std::string_view::npos) continue;
    context.take(modifier);
    u32 mask = 0;
    for (const char letter : modifier) mask |= 1U << letters.find(letter);
    return mask;
  }
  return static_cast<u32>(lowBits(count));
}

template <VideoOp kOp, u32 kCount>
void lowerLanes(Context& context) {
  VideoMods mods = takeMods(context, kOp);
  const Operand& result = context.next();
  Operand first = context.next(), second = context.next();
  recipes::VideoLanes lanes{kCount, takeSelector(context, first, kCount, 0),
                            takeSelector(context, second, kCount, kCount),
                            takeLaneMask(context, kCount)};
  if (!isRegister(second.kind)) context.fail("an immediate is not supported here");
  const auto read = [&](const Operand& source) {
    const bool isSignedPart = isSigned(context.take(kIntegerTypes).value_or(Type::S32));
    return context.read(bare(source), isSignedPart ? Type::S32 : Type::U32);
  };
  const Expr a = read(first), b = read(second);
  if (takeNegation(context, mods, first, second)) context.fail("it cannot negate its first source");
  context.write(result, recipes::simdVideo(mods, lanes, a, b, context.source(Type::U32)));
}

constexpr Opcode kOpcodes[] = {
    {"VADD", lowerScalar<VideoOp::Add>},
    {"VABSDIFF", lowerScalar<VideoOp::AbsDiff>},
    {"VMNMX", lowerScalar<VideoOp::Min>},
    {"VSHL", lowerScalar<VideoOp::Shl>},
    {"VSHR", lowerScalar<VideoOp::Shr>},
    {"VSET", lowerScalar<VideoOp::Set>},
    {"VSETP", lowerTest},
    {"VMAD", lowerMultiplyAdd},
    {"VADD2", lowerLanes<VideoOp::Add, 2>},
    {"VABSDIFF2", lowerLanes<VideoOp::AbsDiff, 2>},
    {"VMNMX2", lowerLanes<VideoOp::Min, 2>},
    {"VSET2", lowerLanes<VideoOp::Set, 2>},
    {"VADD4", lowerLanes<VideoOp::Add, 4>},
    {"VABSDIFF4", lowerLanes<VideoOp::AbsDiff, 4>},
    {"VMNMX4", lowerLanes<VideoOp::Min, 4>},
    {"VSET4", lowerLanes<VideoOp::Set, 4>},
};

}  // namespace

std::span<const Opcode> videoOpcodes() { return kOpcodes; }

}  // namespace margay::sass::pre_volta
