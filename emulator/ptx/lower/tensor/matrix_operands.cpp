#include "emulator/ptx/lower/tensor/matrix_operands.h"

#include <fmt/core.h>

namespace margay::ptx {
namespace {

using ir::Factor;

constexpr Choice<Element> kElements[] = {
    {"b1", {Factor::B1}},
    {"u4", {Factor::U4}},
    {"s4", {Factor::S4}},
    {"u8", {Factor::U8}},
    {"s8", {Factor::S8}},
    {"e4m3", {Factor::E4M3}},
    {"e5m2", {Factor::E5M2}},
    {"e3m2", {Factor::E3M2}},
    {"e2m3", {Factor::E2M3}},
    {"e2m1", {Factor::E2M1}},
    {"bf16", {Factor::BF16}},
    {"tf32", {Factor::TF32}},
    {"f16", {Factor::F16, ir::Type::F16, Type::F16x2}},
    {"f64", {Factor::F64, ir::Type::F64, Type::F64}},
    {"f32", {std::nullopt, ir::Type::F32, Type::F32}},
    {"s32", {std::nullopt, ir::Type::S32, Type::S32}},
};
constexpr Choice<ir::Round> kRounds[] = {{"rn", ir::Round::Nearest},
                                         {"rz", ir::Round::Zero},
                                         {"rm", ir::Round::Down},
                                         {"rp", ir::Round::Up}};

}  // namespace

void takeSyncAligned(Context& context) {
  constexpr u32 kFirstVersionWithAligned = 63;
  context.require("sync");
  if (!context.take("aligned") && context.target().version >= kFirstVersionWithAligned)
    context.failMissing("'.aligned'");
}

Layout takeLayout(Context& context) {
  static constexpr Choice<Layout> kLayouts[] = {{"row", Layout::Row}, {"col", Layout::Column}};
  return context.require(kLayouts, "'.row' or '.col'");
}

ir::Packing takePacking(Context& context) {
  static constexpr Choice<ir::Packing> kFormats[] = {{"b4x16_p64", ir::Packing::Bits4},
                                                     {"b6x16_p32", ir::Packing::Bits6}};
  return context.take("b8x16") ? context.require(kFormats, "'.b4x16_p64' or '.b6x16_p32'")
                               : ir::Packing::None;
}

Element takeSumType(Context& context) {
  const Element element = context.require(kElements, "an accumulator's type");
  if (element.sum == ir::Type::None)
    context.fail("an accumulator must be .f16, .f32, .f64 or .s32");
  return element;
}

Element takeFactorType(Context& context) {
  const Element element = context.require(kElements, "a multiplicand's type");
  if (!element.factor) context.fail("a multiplicand cannot be .f32 or .s32");
  return element;
}

ir::Mods takeProduct(Context& context, ir::MmaForm form, const ProductTypes& types) {
  static constexpr Choice<bool> kBitOperations[] = {{"xor", true}, {"and", false}};
  form.a = types.a.factor.value_or(form.a);
  form.b = types.b.factor.value_or(form.b);
  ir::Mods mods{.type = types.d.sum, .from = types.c.sum};
  if (form.a == Factor::B1) {
    form.exclusive = context.require(kBitOperations, "'.xor' or '.and'");
    context.require("popc");
  } else if (form.a == Factor::F64) {
    mods.round = context.take(kRounds).value_or(ir::Round::Nearest);
  } else if (!ir::isFloat(form.a) && context.take("satfinite")) {
    mods.flags = ir::kSatFinite;
  }
  mods.aux = form.encode();
  if (!ir::isMma(mods)) context.fail("there is no product with this shape and these types");
  return mods;
}

Registers emitProduct(ir::Builder& builder, const ir::Mods& mods,
                      std::initializer_list<std::span<const ir::Operand>> sources) {
  Registers srcs{kWholeWarp};
  for (const auto registers : sources) srcs.insert(srcs.end(), registers.begin(), registers.end());
  Registers d =
      newRegisters(builder, ir::classOf(mods.type), ir::MmaForm::of(mods).sumCount(mods.type));
  builder.emit(ir::Op::Mma, mods, d, std::move(srcs));
  return d;
}

u32 readSelector(Context& context, size_t index, const ir::MmaForm& form) {
  const u64 selector = context.immediate(index);
  if (selector >= form.selectorCount()) {
    context.fail(context.operand(index),
                 fmt::format("the sparsity selector must be below {}", form.selectorCount()));
  }
  return static_cast<u32>(selector);
}

Registers readRegisters(Context& context, size_t index, Type type, u32 count) {
  Registers values;
  for (const Operand& source : context.elements(context.operand(index), count))
    values.push_back(context.read(source, type));
  return values;
}

void writeRegisters(Context& context, size_t index, Type type, const Registers& values) {
  auto value = values.begin();
  for (const Operand& result : context.elements(context.operand(index), values.size()))
    context.write(result, type, *value++);
}

Registers newRegisters(ir::Builder& builder, ir::RegClass cls, u32 count) {
  Registers registers(count);
  for (ir::Operand& reg : registers) reg = builder.reg(cls);
  return registers;
}

}  // namespace margay::ptx
