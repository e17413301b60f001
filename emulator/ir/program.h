// A kernel in the IR: basic blocks of instructions over the guest's registers.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emulator/ir/op.h"

namespace margay::ir {

using RegId = u32;
using BlockId = u32;
using OriginId = u32;
inline constexpr u32 kNone = ~u32{0};

/// A register or an immediate. An immediate is zero-extended from its class's width.
struct Operand {
  RegClass cls = RegClass::B32;
  bool isReg = false;
  u64 bits = 0;

  static constexpr Operand reg(RegClass cls, RegId id) { return {cls, true, id}; }
  static constexpr Operand imm(RegClass cls, u64 value) {
    return {cls, false, value & lowBits(bitsOf(cls))};
  }
  constexpr RegId id() const { return static_cast<RegId>(bits); }
  friend constexpr bool operator==(const Operand&, const Operand&) = default;
};

constexpr Operand imm32(u32 value) { return Operand::imm(RegClass::B32, value); }
constexpr Operand imm64(u64 value) { return Operand::imm(RegClass::B64, value); }
constexpr Operand immPred(bool value) { return Operand::imm(RegClass::Pred, value ? 1 : 0); }

/// An op reads all its sources before it writes any result, so the two may overlap.
struct Inst {
  Op op = Op::Mov;
  Mods mods;
  std::vector<Operand> dsts;
  std::vector<Operand> srcs;
  OriginId origin = kNone;
  u32 site = 0;  ///< The number that a tool has given it, if it has.
};

/// How a block ends. There are no guards and no indirect jumps: a guarded instruction is a branch
/// around it, and an indirect jump a tree of branches over its possible targets.
struct Terminator {
  enum class Kind : u8 { Exit, Jump, Branch, Return };

  Kind kind = Kind::Exit;  ///< Return occurs only before linking.
  Operand condition;
  std::array<BlockId, 2> targets{kNone,
                                 kNone};  ///< A Branch takes the first if its condition holds.
  OriginId origin = kNone;

  constexpr u32 targetCount() const {
    return kind == Kind::Branch ? 2 : kind == Kind::Jump ? 1 : 0;
  }
  std::span<BlockId> successors() { return {targets.data(), targetCount()}; }
  std::span<const BlockId> successors() const { return {targets.data(), targetCount()}; }
};

struct Block {
  std::vector<Inst> insts;
  Terminator end;
};

struct Register {
  RegClass cls = RegClass::B32;
  std::string name;  ///< The guest's name for it; empty for a temporary.
};

struct SourceLine {
  u32 file = kNone;  ///< Index into Program::files.
  u32 line = 0;
};

/// The most calls that Origin::inlinedAt holds. It keeps the outermost.
inline constexpr size_t kMaxInlinedCalls = 64;

/// A variable whose name is an operand.
struct NamedVariable {
  std::string name;
  Space space = Space::Global;
  u64 address = 0;  ///< In its space; for a local variable, in its function's frame.
  u64 size = 0;     ///< 0 for dynamic shared memory.
};

/// An operand in brackets, by its parts. Instructions that spell an address alike have equal ones.
struct AddressOperand {
  std::string name;                 ///< In PTX, the register or the variable.
  std::optional<u8> base, uniform;  ///< In machine code, the registers.
  std::optional<u32> bank;          ///< Likewise, of a constant.
  s64 offset = 0;

  friend auto operator<=>(const AddressOperand&, const AddressOperand&) = default;
};

/// What a guest instruction is, where its ops no longer tell.
enum class InstructionKind : u8 {
  Other,
  Move,      ///< One of those with which a function puts its parameters in place.
  Addition,  ///< Of integers, in PTX. One of 0 lowers to a Mov.
  // The rest transfer control.
  Jump,
  IndirectJump,  ///< Through a register, a table, or the older machines' stack.
  Call,
  Return,
  Exit,
};

/// The guest instruction that some IR came from.
struct Origin {
  bool transfersControl() const { return kind >= InstructionKind::Jump; }

  std::string text;  ///< Only for people to read.
  u32 position = 0;  ///< Its line in the PTX, or its address in machine code.
  u32 function = 0;  ///< Index into Program::functions.
  u32 file = kNone;  ///< Index into Program::files, if there is line information.
  u32 line = 0;
  OriginId caller = kNone;  ///< The call that this copy of it was inlined at.

  // Only code that is lowered with marks is sure to have these.
  InstructionKind kind = InstructionKind::Other;
  std::optional<LaneMask> voteMask;  ///< A constant one in PTX, which its lowering widens.
  std::vector<AddressOperand> addresses;
  std::vector<SourceLine> inlinedAt;  ///< The calls that the compiler inlined, innermost first.
  std::vector<NamedVariable> variables;
};

/// Control enters at block 0. A register that nothing has written reads as zero.
struct Body {
  std::vector<Block> blocks;
  std::vector<Register> registers;
};

/// A kernel with everything it calls.
struct Program : Body {
  std::string name;  ///< Mangled.
  std::vector<Origin> origins;
  std::vector<std::string> functions;  ///< Mangled names.
  std::vector<std::string> files;
  u32 sharedBytes = 0;     ///< The address at which dynamic shared memory starts.
  u32 localBytes = 0;      ///< Local memory that a thread needs, apart from recursion and alloca.
  bool usesStack = false;  ///< Whether it needs the device's stack limit on top of that.
  /// Whether the code leaves it to a compiler to choose where lanes reconverge, as PTX does.
  bool reconvergesImplicitly = false;
  bool asksForReservedShared = false;  ///< Whether PTX reads where the reserved shared memory is.
  bool usesTmem = false;               ///< Whether it allocates tensor memory.
  /// Where ptxas's code for that has the barrier of a pair of blocks. That code counts on the
  /// driver to have prepared the reserved shared memory.
  std::optional<u32> tmemPairBarrier;
  bool isListing = false;  ///< Whether its source file holds the instructions themselves.
};

}  // namespace margay::ir
