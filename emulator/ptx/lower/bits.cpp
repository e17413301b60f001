#include "emulator/ptx/lower/bits.h"

namespace margay::ptx {

using ir::Op;

ir::Operand truncate(ir::Builder& builder, ir::Operand value, u32 from, u32 to) {
  if (to >= from) return value;
  if (!value.isReg) return ir::imm32(static_cast<u32>(value.bits & lowBits(to)));
  return builder.extend(ir::Type::U32, irType(untypedOf(to)), value);
}

ir::Operand widen(ir::Builder& builder, ir::Operand value, Type type, u32 bits) {
  if (bits <= bitsOf(type)) return value;
  if (!isSigned(type))
    return bits == 64 ? builder.extend(ir::Type::U64, ir::Type::U32, value) : value;
  if (bits == 64) return builder.extend(ir::Type::S64, irType(type), value);
  return truncate(builder, builder.extend(ir::Type::S32, irType(type), value), 32, bits);
}

ir::Operand addConstant(ir::Builder& builder, ir::Operand value, u64 addend) {
  if (!value.isReg) return ir::Operand::imm(value.cls, value.bits + addend);
  if (addend == 0) return value;
  return builder.value(Op::Add, ir::typeOf(value.cls),
                       {value, ir::Operand::imm(value.cls, addend)});
}

ir::Operand extractField(ir::Builder& builder, ir::Operand word, u32 shift, u32 bits) {
  if (shift != 0) word = builder.value(Op::Shr, ir::typeOf(word.cls), {word, ir::imm32(shift)});
  const bool alreadyCut = word.cls == ir::RegClass::B32 && shift + bits == 32;
  return alreadyCut ? word : truncate(builder, word, ir::bitsOf(word.cls), bits);
}

ir::Operand insertField(ir::Builder& builder, ir::Operand word, u32 shift, u32 bits,
                        ir::Operand field) {
  if (bits == ir::bitsOf(word.cls)) return field;
  if (word.cls == ir::RegClass::B64) {
    std::array halves{extractField(builder, word, 0, 32), extractField(builder, word, 32, 32)};
    halves[shift / 32] = insertField(builder, halves[shift / 32], shift % 32, bits, field);
    return packFields(builder, halves, 32);
  }
  const ir::Operand others = ir::imm32(static_cast<u32>(~(lowBits(bits) << shift)));
  if (shift != 0) field = builder.value(Op::Shl, ir::Type::U32, {field, ir::imm32(shift)});
  return builder.value(Op::Or, ir::Type::U32,
                       {builder.value(Op::And, ir::Type::U32, {word, others}), field});
}

ir::Operand packFields(ir::Builder& builder, std::span<const ir::Operand> fields, u32 bits) {
  if (fields.size() == 1) return fields[0];
  const size_t half = fields.size() / 2;
  const ir::Operand low = packFields(builder, fields.first(half), bits);
  const ir::Operand high = packFields(builder, fields.subspan(half), bits);
  const u32 shift = static_cast<u32>(half) * bits;
  if (shift == 32) return builder.value(Op::Pack, ir::Type::U64, {low, high});
  return builder.value(Op::Or, ir::Type::U32,
                       {low, builder.value(Op::Shl, ir::Type::U32, {high, ir::imm32(shift)})});
}

}  // namespace margay::ptx
