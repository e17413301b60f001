// State spaces, memory qualifiers and address operands, for every instruction that touches memory.
#pragma once

#include "emulator/ptx/lower/context.h"
#include "emulator/ptx/lower/symbol.h"
#include "emulator/recipes/narrow_addresses.h"
#include "emulator/recipes/transfers.h"

namespace margay::ptx {

/// The state space that an instruction names.
struct SpaceQualifier {
  Space space = Space::Generic;
  bool cluster = false;  ///< `.shared::cluster`
  bool entry = false;    ///< `.param::entry`
};

SpaceQualifier takeSpace(Context& context);
std::optional<ir::Scope> takeScope(Context& context);
/// Takes the memory order, if there is one of those allowed.
std::optional<ir::MemoryOrder> takeOrder(Context& context,
                                         std::initializer_list<ir::MemoryOrder> allowed);
/// The vector size; 1 if there is none.
u32 takeLanes(Context& context);
/// Takes `.L2::cache_hint`, with its operand, which would be number `index`.
void takeCachePolicy(Context& context, size_t index);

/// A memory of the machine: kernel parameters and constants are banks of one space.
struct Memory {
  ir::Space space = ir::Space::Generic;
  u32 bank = 0;
};

Memory memoryOf(const Symbol& variable);
/// The memory that an address in a register points into.
Memory memoryOf(Context& context, SpaceQualifier qualifier);
/// What to add to an address in a memory to make it generic.
u64 windowOf(Context& context, Memory memory);

ir::recipes::NarrowAddresses narrowAddresses(Context& context);
/// A constant global or generic address, as a register of this class holds it.
u64 fitAddress(Context& context, DevicePtr address, ir::RegClass cls);
/// The machine's address for a generic one of either width.
ir::Operand widenGeneric(Context& context, ir::Operand address);

/// What a register holds for the start of the block's own shared memory.
ir::recipes::Expr ownSharedBase(Context& context);

struct Address {
  Memory memory;
  ir::Operand base;
  ir::Operand offset;  ///< An immediate.

  operator ir::recipes::MemoryOperand() const { return {memory.space, base, offset}; }
};

/// The variable that an operand such as `[v+4]`, `v[2]` or `v` names; null for a register or
/// anything else. Fails if its space is not the instruction's.
const Symbol* findVariable(Context& context, const Operand& operand, SpaceQualifier qualifier);
/// The bytes that the constant parts of such an operand add.
u64 constantOffset(Context& context, const Operand& operand, const Symbol& variable);

/// `[reg+4]`, `[variable+4]`, `[1024]` or `array[index]`.
Address readAddress(Context& context, const Operand& operand, SpaceQualifier qualifier);
/// The address of `variable+4` or `array[index]` in its own space, plus `addend`.
ir::Operand takeAddress(Context& context, const Operand& operand, const Symbol& variable,
                        ir::RegClass cls, u64 addend = 0);

}  // namespace margay::ptx
