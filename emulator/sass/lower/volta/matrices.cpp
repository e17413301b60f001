// The tensor cores' products, and the instructions that move their 8×8 tiles.
#include "emulator/ir/mma.h"
#include "emulator/recipes/lanes.h"
#include "emulator/sass/lower/address.h"
#include "emulator/sass/lower/modifiers.h"
#include "emulator/sass/lower/opcodes.h"

namespace margay::sass {
namespace {

using ir::Factor;
using ir::MmaForm;
using ir::Op;
using Values = std::vector<ir::Operand>;

constexpr ir::Operand kWholeWarp = ir::imm32(kAllLanes);

constexpr Choice<MmaForm> kShapes[] = {
    {"884", {8, 4}},     {"8816", {8, 16}},     {"8832", {8, 32}},     {"88128", {8, 128}},
    {"1684", {16, 4}},   {"1688", {16, 8}},     {"16816", {16, 16}},   {"16832", {16, 32}},
    {"16864", {16, 64}}, {"168128", {16, 128}}, {"168256", {16, 256}}, {"8x8x4", {8, 4}},
    {"16x8x4", {16, 4}}, {"16x8x8", {16, 8}},   {"16x8x16", {16, 16}}};
constexpr Choice<Type> kFloatSums[] = {{"F32", Type::F32}, {"F16", Type::F16}};

/// The registers of a fragment. Its negation and absolute value apply to every element.
Values readFragment(Context& context, const Operand& first, u32 count, u32 elementBits,
                    bool isFloat) {
  const Type type = elementBits == 64 ? Type::U64 : Type::U32;
  Values values = context.readVector(bare(first), type, count);
  if (!first.negated && !first.absolute) return values;
  if (!isFloat) context.fail("a fragment of integers cannot be negated");
  u64 signs = 0;
  for (u32 end = elementBits; end <= bitsOf(type); end += elementBits) signs |= u64{1} << (end - 1);
  for (ir::Operand& value : values) {
    const Expr x = context.expr(type, value), changed = withSignBits(first, x, signs);
    // An F64's NaN keeps its sign.
    const Expr wide = x.as(Type::F64);
    value = (elementBits == 64 ? wide.compare(ir::Compare::Num, wide).select(changed, x) : changed)
                .operand();
  }
  return values;
}

void append(Values& to, const Values& more) { to.insert(to.end(), more.begin(), more.end()); }

/// The member mask, A and B. A is by rows and B by columns, unless their suffixes say otherwise.
Values nextFactors(Context& context, MmaForm& form) {
  Operand a = context.next(), b = context.next();
  form.aByColumns = !takeSuffix(a, "ROW") && takeSuffix(a, "COL");
  form.bByRows = !takeSuffix(b, "COL") && takeSuffix(b, "ROW");
  Values sources{kWholeWarp};
  append(sources, readFragment(context, a, form.aCount(), bitsOf(form.a), isFloat(form.a)));
  append(sources, readFragment(context, b, form.bCount(), bitsOf(form.b), isFloat(form.b)));
  return sources;
}

Values multiply(Context& context, const MmaForm& form, ir::Mods mods, Values sources) {
  mods.aux = form.encode();
  if (!ir::isMma(mods)) context.fail("there is no product with this shape and these types");
  return context.emit(Op::Mma, mods, std::move(sources), form.sumCount(mods.type),
                      classOf(mods.type));
}

/// A uniform predicate after C says whether to add it.
void lowerProduct(Context& context, MmaForm form, ir::Mods mods) {
  mods.from = mods.type;
  form.sparse = context.take("SP");
  const Operand& result = context.next();
  Values sources = nextFactors(context, form);
  const Values sums = readFragment(context, context.next(), form.sumCount(mods.type),
                                   bitsOf(mods.type), isFloat(mods.type));
  const Expr accumulates = context.read(context.nextPredicate(), Type::Pred);
  for (const ir::Operand sum : sums)
    sources.push_back(accumulates.select(context.expr(typeOf(sum.cls), sum), 0).operand());
  // A sparse product has A's scales in the register after its metadata.
  const bool scaled = form.scaleSources() != 0;
  const u32 count = u32{form.sparse} + u32{scaled};
  const Values extras =
      count != 0 ? context.readVector(context.next(), Type::U32, count) : Values{};
  if (scaled)
    append(sources, {extras.back(), context.source(Type::U32).operand(),
                     context.source(Type::U32).operand()});
  if (form.sparse) {
    sources.push_back(extras[0]);
    form.selector = context.nextImmediate() % ir::kQuad;
  }
  context.writeVector(result, multiply(context, form, mods, std::move(sources)));
}

/// Volta takes up to four steps over a product, each for two registers of the sum.
void lowerStep(Context& context, MmaForm form, u32 step) {
  constexpr u32 kPerStep = 2;
  const ir::Mods mods{.type = context.require(kFloatSums), .from = context.require(kFloatSums)};
  const Operand& result = context.next();
  Values sources = nextFactors(context, form);
  if (mods.type != mods.from || step * kPerStep >= form.sumCount(mods.type))
    context.fail("this step is not supported");
  Values sums(form.sumCount(mods.type), ir::imm32(0));
  std::ranges::copy(context.readVector(context.next(), Type::U32, kPerStep),
                    &sums[step * kPerStep]);
  append(sources, sums);
  sums = multiply(context, form, mods, std::move(sources));
  context.writeVector(result, std::span(sums).subspan(step * kPerStep, kPerStep));
}

void lowerHalfProduct(Context& context) {
  static constexpr Choice<Factor> kFactors[] = {{"BF16", Factor::BF16}, {"TF32", Factor::TF32}};
  static constexpr Choice<u32> kSteps[] = {{"STEP0", 0}, {"STEP1", 1}, {"STEP2", 2}, {"STEP3", 3}};
  MmaForm form = context.require(kShapes);
  form.a = form.b = context.take(kFactors).value_or(Factor::F16);
  if (form.byQuadPairs()) return lowerStep(context, form, context.require(kSteps));
  lowerProduct(context, form, {.type = context.require(kFloatSums)});
}

void lowerByteFloatProduct(Context& context) {
  static constexpr Choice<Factor> kFactors[] = {{"E4M3", Factor::E4M3},
                                                {"E5M2", Factor::E5M2},
                                                {"E3M2", Factor::E3M2},
                                                {"E2M3", Factor::E2M3},
                                                {"E2M1", Factor::E2M1}};
  MmaForm form = context.require(kShapes);
  form.a = context.require(kFactors);
  form.b = context.require(kFactors);
  if (context.architecture() >= ir::kFirstWithWideSums) form.byteSums = ir::ByteSums::Wide;
  if (context.take("SF")) {
    context.require("E8");
    form.scales = ir::BlockScales::E8Per32;
  }
  lowerProduct(context, form, {.type = context.require(kFloatSums)});
}

void lowerNibbleProduct(Context& context) {
  MmaForm form = context.require(kShapes);
  for (const std::string_view modifier : {"SF", "F32", "E2M1", "E2M1"}) context.require(modifier);
  form.a = form.b = Factor::F4;
  form.scales = context.take("4X") ? ir::BlockScales::E8Per16 : ir::BlockScales::E8Per32;
  if (form.scales == ir::BlockScales::E8Per16 && context.take("UE4M3")) {
    form.scales = ir::BlockScales::E4M3Per16;
  } else {
    context.require("E8");
  }
  lowerProduct(context, form, {.type = Type::F32});
}

void lowerIntegerProduct(Context& context) {
  static constexpr Choice<Factor> kFactors[] = {
      {"U8", Factor::U8}, {"S8", Factor::S8}, {"U4", Factor::U4}, {"S4", Factor::S4}};
  MmaForm form = context.require(kShapes);
  form.a = context.require(kFactors);
  form.b = context.require(kFactors);
  lowerProduct(context, form,
               {.type = Type::S32, .flags = context.takeFlag("SAT", ir::kSatFinite)});
}

void lowerBitProduct(Context& context) {
  static constexpr Choice<bool> kExclusive[] = {{"XOR", true}, {"AND", false}};
  MmaForm form = context.require(kShapes);
  form.a = form.b = Factor::B1;
  form.exclusive = context.require(kExclusive);
  context.require("POPC");
  lowerProduct(context, form, {.type = Type::S32});
}

void lowerDoubleProduct(Context& context) {
  MmaForm form = context.require(kShapes);
  form.a = form.b = Factor::F64;
  lowerProduct(context, form, {.type = Type::F64, .round = takeRounding(context)});
}

struct Tiles {
  ir::Mods mods;
  u32 count;
};

Tiles takeTiles(Context& context, bool loads) {
  static constexpr Choice<bool> kTransposed[] = {{"M88", false}, {"MT88", true}};
  static constexpr Choice<ir::Packing> kBytes[] = {{"8", ir::Packing::None},
                                                   {"U4x16P64TO8", ir::Packing::Bits4},
                                                   {"U6x16P32TO8", ir::Packing::Bits6}};
  static constexpr Choice<u32> kCounts[] = {{"2", 2}, {"4", 4}};
  ir::MatrixMove move;
  if (const std::optional<ir::Packing> packing = context.take(kBytes)) {
    move = {!loads || !context.take("M816"), true, *packing};
    if (move.transposed) context.require(loads ? "MT1616" : "MT168");
  } else {
    context.require("16");
    move.transposed = context.require(kTransposed);
  }
  const u32 count = context.take(kCounts).value_or(1) * (loads ? move.registersOfLoad() : 1);
  if (count > 4) context.fail("it loads at most two matrices of this shape");
  return {{.type = Type::U16, .space = ir::Space::Shared, .aux = toAux(move)}, count};
}

void lowerLoadTiles(Context& context) {
  const Tiles tiles = takeTiles(context, true);
  const Operand& result = context.next();
  const Address address = nextAddress(context, ir::Space::Shared);
  context.writeVector(
      result, context.emit(Op::LoadMatrix, tiles.mods, {kWholeWarp, address.base, address.offset},
                           tiles.count));
}

void lowerStoreTiles(Context& context) {
  const Tiles tiles = takeTiles(context, false);
  const Address address = nextAddress(context, ir::Space::Shared);
  Values sources{kWholeWarp, address.base, address.offset};
  append(sources, context.readVector(context.next(), Type::U32, tiles.count));
  context.emit(Op::StoreMatrix, tiles.mods, std::move(sources));
}

void lowerMoveTile(Context& context) {
  context.require("16");
  context.require("MT88");
  const Operand& result = context.next();
  context.write(result,
                ir::recipes::transposeTile(context.builder(), context.source(Type::U32).operand()));
}

constexpr Opcode kOpcodes[] = {
    {"HMMA", lowerHalfProduct}, {"QMMA", lowerByteFloatProduct}, {"IMMA", lowerIntegerProduct},
    {"BMMA", lowerBitProduct},  {"DMMA", lowerDoubleProduct},    {"LDSM", lowerLoadTiles},
    {"STSM", lowerStoreTiles},  {"MOVM", lowerMoveTile},         {"OMMA", lowerNibbleProduct},
};

}  // namespace

std::span<const Opcode> matrixOpcodes() { return kOpcodes; }

}  // namespace margay::sass
