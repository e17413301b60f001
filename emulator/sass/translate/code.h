// A kernel's machine code and all that it can reach, whether from a cubin or from a listing.
#pragma once

#include "emulator/module.h"
#include "emulator/sass/translate/families.h"

namespace margay::sass {

/// A function that code can call.
struct Callee {
  std::string name;  ///< Mangled.
  u64 address = 0;
  bool defined = true;  ///< If not, the driver has to supply it.
  u32 frameBytes = 0;   ///< Of a kernel: its stack, with its callees' as far as the compiler knew.
};

/// What a kernel needs of the machine.
struct Entry {
  Callee function;
  u32 architecture = 0;  ///< 90 for sm_90.
  u32 pointerBytes = 8;
  u32 sharedBytes = 0;       ///< The address at which dynamic shared memory starts.
  DevicePtr constants = 0;   ///< The address of the user's constant bank.
  DevicePtr narrowBase = 0;  ///< What 32-bit global addresses count from.
  /// Where the parameters start in bank 0, if the code says. Large ones start late before sm_90.
  std::optional<u32> parameterBase;
  /// Where ptxas has reserved the barrier at which a pair of blocks allocates tensor memory. A
  /// listing does not say, and is taken to be CUDA 13's.
  u32 tmemPairBarrier = 0x48;
};

/// Its functions throw CodeError.
class Code {
 public:
  /// The first instruction at or after an address.
  virtual Fetched fetch(u64 address) = 0;
  /// The function that starts at an address. A call to any other place is a jump.
  virtual std::optional<Callee> findFunction(u64 address) const = 0;
  /// The functions that an indirect call may lead to.
  virtual std::vector<Callee> pointerTargets(const Fetched& call, bool absolute) const = 0;
  /// The addresses that an indirect jump may lead to; none if they are not known.
  virtual std::vector<u64> jumpTargets(const Fetched& jump) const = 0;
  /// Whether an instruction could start at an address, in the same piece of code as a jump.
  virtual bool holdsTarget(const Fetched& jump, u64 address) const = 0;
  /// The contents of a bank that the compiler or the linker fills, if the kernel has it.
  virtual std::optional<std::vector<std::byte>> readBank(u32 bank) const = 0;

  /// Sets the origin's `line`, and its `file` to an index into `files`, if they are known.
  virtual void findSource(const Fetched& fetched, ir::Origin& origin) const = 0;
  /// The calls that the compiler inlined around an instruction, innermost first.
  virtual std::vector<ir::SourceLine> inlinedCalls(const Fetched& /*fetched*/) const { return {}; }
  virtual std::vector<std::string> files() const = 0;

 protected:
  ~Code() = default;
};

}  // namespace margay::sass
