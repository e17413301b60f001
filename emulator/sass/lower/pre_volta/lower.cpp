#include "emulator/sass/lower/pre_volta/lower.h"

#include "emulator/sass/lower/pre_volta/flags.h"
#include "emulator/sass/lower/pre_volta/modernise.h"
#include "emulator/sass/lower/pre_volta/opcodes.h"
#include "emulator/sass/lower/pre_volta/products.h"
#include "emulator/sass/lower/pre_volta/textures.h"
#include "emulator/sass/lower/volta/lower.h"

namespace margay::sass::pre_volta {
namespace {

/// The type as which `.CC` tests the result of an instruction that Volta shares.
constexpr Choice<Type> kFlagTypes[] = {
    {"FADD", Type::F32}, {"FMUL", Type::F32}, {"FFMA", Type::F32}, {"FMNMX", Type::F32},
    {"DADD", Type::F64}, {"DMUL", Type::F64}, {"DFMA", Type::F64}, {"FSET", Type::S32},
    {"FLO", Type::S32},  {"SHF", Type::S32},  {"F2I", Type::S32},  {"I2F", Type::F32}};

std::optional<Type> flagTypeOf(const Instruction& instruction) {
  const auto* found = std::ranges::find(kFlagTypes, instruction.mnemonic, &Choice<Type>::name);
  const bool converts = instruction.mnemonic == "F2I" || instruction.mnemonic == "I2F";
  const bool odd = converts && !instruction.modifiers.empty() &&
                   std::ranges::any_of(instruction.modifiers, [](std::string_view modifier) {
                     return modifier.ends_with("64") || modifier == "F16";
                   });
  return found != std::end(kFlagTypes) && !odd ? std::optional(found->value) : std::nullopt;
}

void lowerWithFlags(Context& context) {
  findLowering(context.instruction().mnemonic)->lower(context);
  const Expr value = context.expr(*flagTypeOf(context.instruction()), context.lastResult());
  writeResult(context, {{.number = kZeroRegister}, true}, value);
}

std::optional<GuardedLowering> findOwn(std::string_view mnemonic) {
  for (const auto family : {additionOpcodes, bitOpcodes, comparisonOpcodes, conversionOpcodes,
                            videoOpcodes, lockOpcodes}) {
    const std::span<const Opcode> opcodes = family();
    const auto found = std::ranges::find(opcodes, mnemonic, &Opcode::name);
    if (found != opcodes.end()) return GuardedLowering{found->lower, family != lockOpcodes};
  }
  return std::nullopt;
}

}  // namespace

void lowerInstruction(KernelState& kernel, const Instruction& instruction) {
  if (usesTextureUnit(instruction) && kernel.architecture() < kFirstMaxwell)
    Context(kernel, instruction).fail("textures and surfaces are not supported before sm_50");
  for (Instruction& step : modernise(instruction, kernel.architecture())) {
    std::optional<GuardedLowering> own = findOwn(step.mnemonic);
    // Volta's VABSDIFF is what ISAD was.
    if (step.mnemonic == "ISAD") step.mnemonic = "VABSDIFF";
    if (!own && !step.operands.empty() && flagTypeOf(step) && takeSuffix(step.operands[0], "CC"))
      own = {lowerWithFlags, true};
    if (!own) {
      sass::lowerInstruction(kernel, step);
    } else if (step.mnemonic == "XMAD") {
      lowerInChain(kernel, step, *own);
    } else {
      lowerGuarded(kernel, step, *own);
    }
  }
}

}  // namespace margay::sass::pre_volta
