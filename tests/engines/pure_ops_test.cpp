// Each engine's code for a pure op gives what semantics::evaluate does, however its operands vary.
#include <gtest/gtest.h>

#include "emulator/ir/approximation.h"
#include "emulator/ir/builder.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/ir/printer.h"
#include "emulator/semantics/evaluate.h"
#include "tests/support/random_values.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

using ir::Compare;
using ir::Op;
using ir::Operand;
using ir::RegClass;
using ir::Round;
using ir::Type;

struct Form {
  Op op;
  ir::Mods mods;
  std::vector<Type> sources;
};

constexpr Round kRounds[] = {Round::Nearest, Round::Down, Round::Up, Round::Zero};
constexpr u16 kFlagSets[] = {0, ir::kFtz, ir::kSat, ir::kFtz | ir::kSat};

std::vector<Form> integerForms() {
  std::vector<Form> forms{{Op::Permute, {.type = Type::U32}, {Type::U32, Type::U32, Type::U32}},
                          {Op::Pack, {.type = Type::U64}, {Type::U32, Type::U32}}};
  for (Op op : {Op::And, Op::Or, Op::Xor})
    forms.push_back({op, {.type = Type::Pred}, {Type::Pred, Type::Pred}});
  forms.push_back({Op::Select, {.type = Type::Pred}, {Type::Pred, Type::Pred, Type::Pred}});
  for (Type t : {Type::U32, Type::S32, Type::U64, Type::S64}) {
    for (Op op : {Op::And, Op::Or, Op::Xor, Op::Add, Op::Sub, Op::Mul, Op::MulHi, Op::Div, Op::Rem,
                  Op::Min, Op::Max})
      forms.push_back({op, {.type = t}, {t, t}});
    for (Op op : {Op::Shl, Op::Shr}) forms.push_back({op, {.type = t}, {t, Type::U32}});
    for (Op op : {Op::Popc, Op::Clz, Op::Brev}) forms.push_back({op, {.type = t}, {t}});
    forms.push_back({Op::Select, {.type = t}, {Type::Pred, t, t}});
    for (u8 how = 0; how < 8; ++how)
      forms.push_back({Op::Compare, {.type = t, .compare = static_cast<Compare>(how)}, {t, t}});
    for (Type from : {Type::U8, Type::S8, Type::U16, Type::S16, Type::U32, Type::S32, Type::U64}) {
      forms.push_back({Op::Extend, {.type = t, .from = from}, {Type::U64}});
      if (from != Type::U64) forms.push_back({Op::Extend, {.type = t, .from = from}, {Type::U32}});
    }
  }
  return forms;
}

std::vector<Form> floatForms() {
  std::vector<Form> forms;
  for (Type t : {Type::F32, Type::F64, Type::F16, Type::F16x2, Type::BF16, Type::BF16x2}) {
    const bool native = t == Type::F32 || t == Type::F64;
    for (u16 flags : kFlagSets) {
      if (flags != 0 && t == Type::F64) continue;
      for (Round round : std::span(kRounds).first(native ? 4 : 1)) {
        const ir::Mods mods{.type = t, .round = round, .flags = flags};
        for (Op op : {Op::FAdd, Op::FSub, Op::FMul, Op::FDiv}) forms.push_back({op, mods, {t, t}});
        for (Op op : {Op::FSqrt, Op::FRound}) forms.push_back({op, mods, {t}});
        forms.push_back({Op::FFma, mods, {t, t, t}});
      }
      for (Op op : {Op::FNeg, Op::FAbs}) forms.push_back({op, {.type = t, .flags = flags}, {t}});
      for (Op op : {Op::FMin, Op::FMax}) forms.push_back({op, {.type = t, .flags = flags}, {t, t}});
      for (u8 how = 0; how < 16 && (flags & ir::kSat) == 0 && (native || ir::bitsOf(t) == 16);
           ++how) {
        forms.push_back({Op::Compare,
                         {.type = t, .compare = static_cast<Compare>(how), .flags = flags},
                         {t, t}});
      }
    }
  }
  for (u32 which = 0; which <= static_cast<u32>(ir::Approximation::UpperRsqrt); ++which) {
    const Type t =
        which < static_cast<u32>(ir::Approximation::UpperReciprocal) ? Type::F32 : Type::U32;
    forms.push_back({Op::Approximate, {.type = t, .aux = which}, {t}});
  }
  return forms;
}

std::vector<Form> conversions() {
  constexpr Type kTypes[] = {Type::S8,  Type::U16, Type::U32,  Type::S32, Type::U64,
                             Type::S64, Type::F16, Type::BF16, Type::F32, Type::F64};
  std::vector<Form> forms;
  for (Type to : kTypes) {
    for (Type from : kTypes) {
      const bool single = to == Type::F32 || from == Type::F32;
      if (!ir::isFloat(to) && !ir::isFloat(from)) continue;
      for (Round round : kRounds) {
        for (u16 flags : std::span(kFlagSets).first(to == Type::F32 ? 4 : single ? 2 : 1)) {
          forms.push_back(
              {Op::Convert, {.type = to, .from = from, .round = round, .flags = flags}, {from}});
        }
      }
    }
  }
  return forms;
}

enum class Variation { ByLane, ByBlock, LastConstant };

constexpr u32 kThreads = 32, kBlocks = 24, kCount = kThreads * kBlocks;

/// Source i is `input[i * kCount + index]`, where the index is the thread's or the block's.
ir::Kernel kernelFor(const Form& form, Variation variation, u64 constant) {
  ir::Program program;
  ir::Builder b(program);
  const auto element = [&](u32 parameter, Operand index) {
    const Operand base = b.value(Op::Load, {.type = Type::U64, .space = ir::Space::Const},
                                 {ir::imm32(parameter * 8), ir::imm32(0)});
    return b.value(
        Op::Add, Type::U64,
        {base, b.value(Op::Mul, Type::U64, {b.extend(Type::U64, Type::U32, index), ir::imm64(8)})});
  };
  const Operand block = b.special(ir::Special::BlockIdX);
  const Operand thread = b.value(
      Op::Add, Type::U32,
      {b.value(Op::Mul, Type::U32, {block, ir::imm32(kThreads)}), b.special(ir::Special::TidX)});
  const Operand from = element(0, variation == Variation::ByBlock ? block : thread);
  std::vector<Operand> sources;
  for (Type type : form.sources) {
    const Type stored = type == Type::Pred ? Type::U32 : ir::typeOf(ir::classOf(type));
    const Operand word = b.value(Op::Load, {.type = stored, .space = ir::Space::Global},
                                 {from, ir::imm64(sources.size() * kCount * 8)});
    sources.push_back(type == Type::Pred ? b.compare(Compare::Ne, stored, word, ir::imm32(0))
                                         : word);
  }
  if (variation == Variation::LastConstant)
    sources.back() = Operand::imm(sources.back().cls, constant);
  Operand result = b.reg(ir::resultClass(form.op, form.mods));
  b.emit(form.op, form.mods, {result}, sources);
  if (result.cls == RegClass::Pred) result = b.select(result, ir::imm32(1), ir::imm32(0));
  b.emit(Op::Store, {.type = ir::typeOf(result.cls), .space = ir::Space::Global}, {},
         {element(1, thread), ir::imm64(0), result});
  return ir::prepare(std::move(program));
}

void check(const Form& form, Variation variation, Random& random) {
  std::vector<u64> inputs(3 * kCount);
  for (size_t i = 0; i < form.sources.size() * kCount; ++i)
    inputs[i] = random.value(form.sources[i / kCount]);
  const size_t last = form.sources.size() - 1;
  if (variation == Variation::LastConstant)
    std::fill_n(&inputs[last * kCount], kCount, inputs[last * kCount]);
  const ir::Kernel kernel = kernelFor(form, variation, inputs[last * kCount]);
  for (Engine engine : engines()) {
    TestDevice device;
    const DevicePtr output = device.allocate(kCount * 8);
    device.launch(engine, kernel, {.grid = {kBlocks}, .block = {kThreads}},
                  {device.upload(inputs), output});
    const std::vector<u64> results = device.download<u64>(output, kCount);
    for (u32 thread = 0; thread < kCount; ++thread) {
      const u64* in = &inputs[variation == Variation::ByBlock ? thread / kThreads : thread];
      const u64 expected =
          semantics::evaluate(form.op, form.mods, in[0], in[kCount], in[2 * kCount]);
      if (results[thread] == expected) continue;
      FAIL() << nameOf(engine) << ' ' << ir::mnemonic(form.op, form.mods) << " variation "
             << static_cast<int>(variation) << std::hex << " of " << in[0] << ' ' << in[kCount]
             << ' ' << in[2 * kCount] << " gave " << results[thread] << ", not " << expected;
    }
  }
}

void checkAll(const std::vector<Form>& forms) {
  Random random(static_cast<u64>(GTEST_FLAG_GET(random_seed)));
  for (const Form& form : forms) {
    check(form, Variation::ByLane, random);
    check(form, Variation::ByBlock, random);
    for (int repeat = 0; repeat < 4 && form.sources.size() > 1; ++repeat)
      check(form, Variation::LastConstant, random);
  }
}

TEST(PureOps, Integers) { checkAll(integerForms()); }
TEST(PureOps, Floats) { checkAll(floatForms()); }
TEST(PureOps, Conversions) { checkAll(conversions()); }

}  // namespace
}  // namespace margay::test
