// A function before linking, which may still call and return.
#pragma once

#include <optional>

#include "emulator/ir/builder.h"

namespace margay::ir {

/// The most local memory that a thread's variables may take.
inline constexpr u32 kMaxLocalBytes = 512 * 1024;
/// The stack pointer is always a multiple of this.
inline constexpr u32 kStackAlignment = 8;

/// A thread that uses the stack has this many times the device's limit for it, since frames hold
/// PTX's registers as they are, where ptxas would have kept fewer.
inline constexpr u32 kStackSlack = 4;

/// A register that the function never writes. The linker makes it the address of the function's
/// frame in local memory, plus `addend`: an immediate, unless the function is recursive.
struct FrameAddress {
  Operand reg;
  u64 addend = 0;
};

/// B32 registers that stand for the thread's one stack, which grows down.
struct Stack {
  Operand pointer;
  Operand floor;  ///< Read-only: the pointer may not pass below it.
  Operand room;   ///< What a GPU would have left of its stack, whose frames have other sizes.
};

/// Its instructions' origins index its own list. An Op::Call's `aux` is an index among the
/// functions being linked, and its operands have the classes of that callee's registers.
struct Function : Body {
  std::string name;
  std::vector<Origin> origins;
  std::vector<Operand> parameters;  ///< Registers that a call sets.
  std::vector<Operand> results;     ///< Registers that a Return hands back.
  u32 frameBytes = 0;
  u32 frameAlignment = 1;
  std::vector<FrameAddress> frameAddresses;
  /// Present if it moves the stack pointer. The linker moves it back on return.
  std::optional<Stack> stack;
  bool allocates = false;  ///< Whether it takes of the stack's room, which is given back likewise.
  /// Present in machine code, whose named registers belong to the thread and not to a call, and
  /// which keeps its frames in a stack of its own. A read-only B32: where that stack starts.
  std::optional<Operand> machineStackTop;

  bool sharesRegister(RegId reg) const { return machineStackTop && !registers[reg].name.empty(); }
};

/// The function's stack registers, made on first use.
Stack useStack(Function& function);

/// Lowers the pointer by `bytes`, a B32 below 2^30, and to `alignment`, or traps on overflow.
void growStack(Builder& builder, const Stack& stack, Operand bytes, u32 alignment);

/// Takes `bytes`, a signed B32, of the stack's room. Traps unless `reserve` bytes are then left.
void takeRoom(Builder& builder, const Stack& stack, Operand bytes, u32 reserve = 0);

}  // namespace margay::ir
