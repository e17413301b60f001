// Blackwell's tensor memory, and the products whose sums are there.
#include "emulator/recipes/tmem.h"

#include "emulator/sass/lower/address.h"
#include "emulator/sass/lower/opcodes.h"
#include "emulator/sass/lower/volta/warp.h"

namespace margay::sass {
namespace {

namespace recipes = ir::recipes;
using ir::Op;
using ir::TmemMmaKind;
using ir::TmemRequest;
using ir::TmemShape;
using Sources = ir::TmemMmaSources;

constexpr ir::Operand kWholeWarp = ir::imm32(kAllLanes);

bool nextIs(Context& context, std::string_view prefix) {
  return context.peek().kind == OperandKind::Memory && context.peek().name == prefix;
}

/// `tmem[UR4+0x8]`, `gdesc[UR4]` or `idesc[UR4]`; or the same of a later register. The suffixes say
/// whether the tensor cores may keep a matrix, which changes nothing.
Expr readBracketed(Context& context, const Operand& place, std::string_view prefix, u32 later = 0) {
  if (place.kind != OperandKind::Memory || place.name != prefix || place.base)
    context.fail("it needs an operand such as " + std::string(prefix) + "[UR4]");
  const u32 number = std::min(place.uniform.value_or(kZeroRegister) + later, kZeroRegister);
  return context.readRegister(OperandKind::UniformRegister, number,
                              prefix == "gdesc" ? Type::U64 : Type::U32) +
         place.value;
}

ir::Operand nextBracketed(Context& context, std::string_view prefix) {
  return readBracketed(context, context.next(), prefix).operand();
}

/// The allocator counts in units. ptxas's code around it does the checks and the waiting.
void lowerAllocator(Context& context) {
  ir::Builder& builder = context.builder();
  if (context.take("AND")) {
    if (!isDiscarded(context.next())) context.fail("its result is not supported");
    recipes::requestTmem(builder, TmemRequest::KeepUnits, context.source(Type::U32).operand());
    return;
  }
  context.require("FIND_AND_SET");
  context.require("ALIGN");
  const Operand &found = context.next(), &unit = context.next();
  const Expr column = recipes::requestTmem(
      builder, context.take("2CTA") ? TmemRequest::AllocatePair : TmemRequest::Allocate,
      (context.source(Type::U32) * ir::kTmemUnit).operand());
  context.write(found, column < ir::kTmemColumns);
  context.write(unit, column >> std::countr_zero(ir::kTmemUnit));
}

void lowerPermit(Context& context) {
  context.require("DEALLOC");
  context.require("SMPOOL");
  context.nextImmediate();
  recipes::requestTmem(context.builder(), TmemRequest::GiveUpPermit);
}

/// With the number of its registers.
std::pair<ir::TmemMove, u32> takeMove(Context& context, std::string_view packing) {
  static constexpr Choice<TmemShape> kShapes[] = {{"16dp64bit", TmemShape::L16x64},
                                                  {"16dp128bit", TmemShape::L16x128},
                                                  {"16dp256bit", TmemShape::L16x256},
                                                  {"16dp32bit_t0_t15", TmemShape::LowerHalf},
                                                  {"16dp32bit_t16_t31", TmemShape::UpperHalf}};
  static constexpr Choice<u32> kRepeats[] = {{"x2", 2},   {"x4", 4},   {"x8", 8},    {"x16", 16},
                                             {"x32", 32}, {"x64", 64}, {"x128", 128}};
  const ir::TmemMove move{context.take(kShapes).value_or(TmemShape::L32x32), context.take(packing)};
  return {move, move.registers() * context.take(kRepeats).value_or(1)};
}

recipes::LoadReduction takeStatistic(Context& context) {
  static constexpr Choice<recipes::LoadReduction> kKinds[] = {
      {"MIN", {}},
      {"MAX", {.greatest = true}},
      {"MINABS", {.ofMagnitudes = true}},
      {"MAXABS", {.greatest = true, .ofMagnitudes = true}}};
  static constexpr Choice<Type> kTypes[] = {{"S32", Type::S32}, {"F32", Type::F32}};
  recipes::LoadReduction how = context.require(kKinds);
  how.type = context.take(kTypes).value_or(Type::U32);
  how.propagatesNan = context.take("NAN");
  if (how.ofMagnitudes && how.type != Type::F32) context.fail("only floats have magnitudes");
  return how;
}

void lowerLoad(Context& context) {
  ir::Builder& builder = context.builder();
  const auto [move, count] = takeMove(context, "PACK16BIT");
  const auto write = [&, shape = move.shape](const Operand& first,
                                             std::span<const ir::Operand> values) {
    if (shape < TmemShape::LowerHalf) return context.writeVector(first, values);
    const std::vector<ir::Operand> old =
        context.readVector(first, Type::U32, static_cast<u32>(values.size()));
    context.writeVector(first, shape == TmemShape::LowerHalf
                                   ? recipes::joinHalves(builder, values, old)
                                   : recipes::joinHalves(builder, old, values));
  };
  const Operand* statistic = context.take("STAT") ? &context.next() : nullptr;
  const Operand& result = context.next();
  const std::vector<ir::Operand> values =
      recipes::loadTmem(builder, kWholeWarp, move, nextBracketed(context, "tmem"), count);
  write(result, values);
  if (statistic != nullptr)
    write(*statistic, {{recipes::reduceLoaded(builder, takeStatistic(context), values)}});
}

void lowerStore(Context& context) {
  const auto [move, count] = takeMove(context, "EXPAND16BIT");
  const ir::Operand address = nextBracketed(context, "tmem");
  recipes::storeTmem(context.builder(), kWholeWarp, move, address,
                     context.readVector(context.next(), Type::U32, count));
}

void lowerCopy(Context& context) {
  using enum ir::TmemCopyShape;
  static constexpr Choice<ir::TmemCopyShape> kShapes[] = {{"4dp256bit", L4x256},
                                                          {"128dp128bit", L128x128},
                                                          {"2x64dp128bit_lw02_lw13", L64Alternate},
                                                          {"2x64dp128bit_lw01_lw23", L64Adjacent},
                                                          {"4x32dp128bit", L32x128}};
  static constexpr Choice<ir::Packing> kPackings[] = {{"U4x16P64", ir::Packing::Bits4},
                                                      {"U6x16P32", ir::Packing::Bits6}};
  context.require("T");
  context.require("S");
  const ir::TmemCopyForm form{context.take(kShapes).value_or(L128x256),
                              context.take(kPackings).value_or(ir::Packing::None),
                              context.take("2CTA")};
  const ir::Operand to = nextBracketed(context, "tmem"), from = nextBracketed(context, "gdesc");
  oncePerWarp(context, [&] {
    context.emit(Op::TmemCopy,
                 {.space = ir::Space::Shared, .proxy = ir::Proxy::Async, .aux = toAux(form)},
                 {to, from});
  });
}

void lowerShift(Context& context) {
  context.require("DOWN");
  const ir::TmemCopyForm form{.paired = context.take("2CTA")};
  const ir::Operand address = nextBracketed(context, "tmem");
  oncePerWarp(context, [&] { context.emit(Op::TmemShift, {.aux = toAux(form)}, {address}); });
}

/// What follows the instruction descriptor: the scales, the zero columns or the disabled lanes.
void readExtras(Context& context, ir::TmemMmaForm& form, recipes::TmemProduct& product) {
  if (form.kind == TmemMmaKind::Byte && nextIs(context, "tmem"))
    form.kind = TmemMmaKind::ScaledByte;
  if (form.isScaled()) {
    const Operand& scales = context.next();
    product[Sources::kScalesA] = readBracketed(context, scales, "tmem").operand();
    product[Sources::kScalesB] = readBracketed(context, scales, "tmem", 1).operand();
  } else if (isRegister(context.peek().kind) && form.weightStationary) {
    product[Sources::kZeroColumns] = context.source(Type::U64).operand();
  } else if (isRegister(context.peek().kind)) {
    u32 source = Sources::kDisabledLanes;
    for (const ir::Operand word :
         context.readVector(context.next(), Type::U32, form.paired ? 8 : 4))
      product[source++] = word;
  }
}

template <TmemMmaKind kKind>
void lowerProduct(Context& context) {
  ir::TmemMmaForm form{kKind, context.take("2CTA"), nextIs(context, "tmem")};
  if (kKind == TmemMmaKind::NibblesBy32 && (context.take("4X") || context.take("BLOCK16")))
    form.kind = TmemMmaKind::NibblesBy16;
  form.shiftsA = form.aInTmem && context.take("ASHIFT");
  form.weightStationary = !form.paired && context.take("WS");
  recipes::TmemProduct product;
  product[Sources::kA] = readBracketed(context, context.next(), form.aInTmem ? "tmem" : "gdesc")
                             .to(Type::U64)
                             .operand();
  product[Sources::kB] = nextBracketed(context, "gdesc");
  product[Sources::kD] = nextBracketed(context, "tmem");
  product[Sources::kMetadata] = nextBracketed(context, "tmem");
  product[Sources::kDescriptor] = nextBracketed(context, "idesc");
  readExtras(context, form, product);
  product[Sources::kAccumulates] = context.source(Type::Pred).operand();
  if (kKind == TmemMmaKind::Half && context.operandsLeft() != 0)
    form.halvings = context.nextImmediate() % 16;
  oncePerWarp(context, [&] { product.emit(context.builder(), form); });
}

void lowerCommit(Context& context) {
  context.ignore({"2CTA"});
  const Address barrier = nextClusterAddress(context);
  if (!isDiscarded(context.next())) context.fail("its second operand is not supported");
  std::optional<ir::Operand> blocks;
  if (context.take("MULTICAST"))
    blocks = context.operandsLeft() != 0 ? context.source(Type::U32).operand() : ir::imm32(0);
  oncePerWarp(context, [&] { recipes::commitTmem(context.builder(), barrier, blocks); });
}

constexpr Opcode kOpcodes[] = {
    {"UTCATOMSWS", lowerAllocator},
    {"UVIRTCOUNT", lowerPermit},
    {"LDTM", lowerLoad},
    {"STTM", lowerStore},
    {"UTCCP", lowerCopy},
    {"UTCSHIFT", lowerShift},
    {"UTCBAR", lowerCommit},
    {"UTCHMMA", lowerProduct<TmemMmaKind::Half>},
    {"UTCIMMA", lowerProduct<TmemMmaKind::Integer>},
    {"UTCQMMA", lowerProduct<TmemMmaKind::Byte>},
    {"UTCOMMA", lowerProduct<TmemMmaKind::NibblesBy32>},
};

}  // namespace

std::span<const Opcode> tmemOpcodes() { return kOpcodes; }

}  // namespace margay::sass
