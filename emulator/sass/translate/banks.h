// The constant banks of a kernel, as its machine code sees them.
#pragma once

#include "emulator/sass/translate/code.h"
#include "emulator/sass/translate/driver_bank.h"

namespace margay::sass {

/// Reads of what the driver, the compiler and the linker put in the banks become immediates and
/// special registers, on which the JIT specialises. Only the rest are loads.
class KernelBanks final : public BankReader {
 public:
  KernelBanks(const Code& code, const Entry& entry);

  /// Names the register that holds it in the function being lowered.
  void setStackTop(ir::Operand top) { driver_.setStackTop(top); }
  /// The banks that were read at an index, which the kernel needs while it runs.
  Banks takeIndexed();
  /// Every bank that was read, for a debugger to show.
  Banks takeAll() { return std::move(contents_); }
  u32 trailingSharedBytes() const { return driver_.trailingSharedBytes(); }

  ir::Operand read(ir::Builder& builder, u32 bank, std::optional<ir::Operand> index, s64 offset,
                   ir::Type type) override;

 private:
  ir::Operand readBankZero(ir::Builder& builder, std::optional<ir::Operand> index, s64 offset,
                           ir::Type type);
  ir::Operand readDriver(ir::Builder& builder, u32 offset, ir::Type type);
  const std::vector<std::byte>& contentsOf(u32 bank, u32 offset);

  const Code& code_;
  const u32 architecture_;
  DriverBank driver_;
  Banks contents_;
  std::array<bool, ir::kBankCount> indexed_{};
};

}  // namespace margay::sass
