// What differs between the families of machine code, as control flow sees it.
#pragma once

#include <span>

#include "emulator/sass/lower/kernel_state.h"

namespace margay::sass {

/// An instruction in its place. All the code of a module has one range of addresses, below 2^32.
struct Fetched {
  Instruction instruction;
  u64 base = 0;  ///< The address from which its own offset and its targets count.
  u64 next = 0;  ///< The address that follows it.

  u64 address() const { return base + instruction.address; }
};

/// Where an instruction sends the threads that run it.
struct Control {
  enum class Kind : u8 {
    Next,
    Jump,
    IndirectJump,  ///< With a Token::Return on top of the stack, it may be a call.
    Call,
    IndirectCall,
    Return,
    Exit,
    Trap,
    Breakpoint,
    // The convergence barrier `barrier`, from sm_70.
    Gather,  ///< BSSY
    Meet,    ///< BSYNC
    Leave,   ///< BREAK
    // The stack of the older families. It is followed while lowering, and costs nothing to run.
    Push,  ///< SSY, PBK, PCNT or PRET: pushes `token` with `target`.
    Pop,   ///< Unwinds to the nearest `token`, and jumps to its target. A Continue stays there.
  };
  enum class Token : u8 { Sync, Break, Continue, Return };

  Kind kind = Kind::Next;
  bool conditional = false;  ///< Some threads may go on to the next instruction instead.
  bool absolute = false;     ///< An indirect call that can leave its section.
  bool yields = false;       ///< The threads that wait for these at a barrier may stop waiting.
  bool blocks = false;       ///< It waits for other threads, and so yields if it has to.
  bool gathersWarp = false;  ///< It may make one group of the whole warp.
  Token token = Token::Sync;
  u32 barrier = 0;
  u64 target = 0;  ///< An address.
};

/// What decides at run time where an instruction leads.
struct Transfer {
  ir::Operand condition = ir::immPred(true);
  /// A B32 address: for an indirect jump or call, and for a return that reads a register.
  std::optional<ir::Operand> destination;
  bool isUniform = false;  ///< The lanes of a group all go the same way.
};

/// Its functions throw CodeError, with the address and the word, for whatever they do not know.
class Family {
 public:
  /// The first instruction at or after `offset`, in a section whose address is `base`. At least
  /// one byte lies there. Empty if the section ends first.
  virtual std::optional<Fetched> decode(u32 architecture, std::span<const std::byte> section,
                                        u64 base, u64 offset) const = 0;
  virtual std::string print(const Instruction& instruction) const = 0;
  virtual Control control(const Fetched& fetched) const = 0;
  /// Emits all that the instruction does but the transfer of control itself.
  virtual Transfer lower(KernelState& kernel, const Fetched& fetched) const = 0;
  /// Whether the caller leaves the return address in a register, which is then checked.
  virtual bool returnsThroughRegister() const = 0;

 protected:
  ~Family() = default;
};

}  // namespace margay::sass
