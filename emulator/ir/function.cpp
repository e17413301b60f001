#include "emulator/ir/function.h"

#include <algorithm>

namespace margay::ir {
namespace {

void overflowIfBelow(Builder& builder, Operand value, Operand least) {
  const BlockId overflow = builder.newBlock(), fits = builder.newBlock();
  builder.branch(builder.compare(Compare::Lt, Type::S32, value, least), overflow, fits);
  builder.moveTo(overflow);
  builder.trap(TrapKind::StackOverflow);
  builder.moveTo(fits);
}

}  // namespace

Stack useStack(Function& function) {
  if (!function.stack) {
    Builder builder(function);
    function.stack = {builder.reg(RegClass::B32), builder.reg(RegClass::B32),
                      builder.reg(RegClass::B32)};
  }
  return *function.stack;
}

void growStack(Builder& builder, const Stack& stack, Operand bytes, u32 alignment) {
  Operand lowered = builder.value(Op::Sub, Type::U32, {stack.pointer, bytes});
  if (bytes.isReg || bytes.bits % kStackAlignment != 0 || alignment > kStackAlignment) {
    const u32 mask = ~(std::max(alignment, kStackAlignment) - 1);
    lowered = builder.value(Op::And, Type::U32, {lowered, imm32(mask)});
  }
  overflowIfBelow(builder, lowered, stack.floor);
  builder.assign(stack.pointer, lowered);
}

void takeRoom(Builder& builder, const Stack& stack, Operand bytes, u32 reserve) {
  builder.emit(Op::Sub, {.type = Type::U32}, {stack.room}, {stack.room, bytes});
  overflowIfBelow(builder, stack.room, imm32(reserve));
}

}  // namespace margay::ir
