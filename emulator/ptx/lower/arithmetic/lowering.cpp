#include "emulator/ptx/lower/arithmetic/lowering.h"

namespace margay::ptx {
namespace arithmetic {

Expr source(Context& context, size_t index, Type type, Fit fit) {
  return Expr(context.builder(), irType(type), context.read(index, type, fit)).promoted();
}

void result(Context& context, Type type, const Expr& value, Fit fit) {
  const bool promoted = value.width() > bitsOf(type) && !isFloat(type);
  context.write(0, type, (promoted ? value.to(irType(type)) : value).operand(), fit);
}

u16 takeFlag(Context& context, std::string_view modifier, u16 flag) {
  return context.take(modifier) ? flag : 0;
}

u16 takeFlush(Context& context, Type type) {
  if (!TypeSet{Type::F32, Type::F16, Type::F16x2}.contains(type)) return 0;
  // The first GPUs had no F32 subnormals, and code for them keeps that behaviour.
  const bool always = type == Type::F32 && context.target().architecture < 20;
  return context.take("ftz") || always ? ir::kFtz : 0;
}

u16 fusionHint(const Context& context, u16 flag) { return context.target().debug ? 0 : flag; }

}  // namespace arithmetic

std::span<const Opcode> arithmeticOpcodes() {
  // Never destroyed: programs load code while they exit.
  static const std::vector<Opcode>& opcodes = *new std::vector<Opcode>([] {
    using namespace arithmetic;
    std::vector<Opcode> all;
    for (const std::span<const Opcode> family :
         {bitOpcodes(), comparisonOpcodes(), conversionOpcodes(), floatOpcodes(), integerOpcodes(),
          videoOpcodes()}) {
      all.insert(all.end(), family.begin(), family.end());
    }
    return all;
  }());
  return opcodes;
}

}  // namespace margay::ptx
