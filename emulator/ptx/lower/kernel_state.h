// Lowers one kernel with everything it calls, and keeps what those functions share.
#pragma once

#include "emulator/ir/function.h"
#include "emulator/ptx/lower/context.h"
#include "emulator/ptx/lower/pointer_calls.h"
#include "emulator/ptx/lower/symbol.h"
#include "emulator/ptx/parse/index.h"

namespace margay::ptx {

/// A register that stands for a shared address, until the layout is known and it is an immediate.
struct SharedAddress {
  ir::Operand reg;
  u32 variable = 0;
  u64 addend = 0;
};

struct LoweredFunction {
  ir::Function code;
  std::vector<SharedAddress> sharedAddresses;
  std::vector<u32> directCallees;
};

class KernelState {
 public:
  /// The number of the shared variable that marks where dynamic shared memory starts.
  static constexpr u32 kDynamicShared = 0;

  KernelState(const ModuleIndex& module, const Placement& placement, const FunctionEntry& kernel,
              const LowerOptions& options = {});

  /// Throws CodeError.
  LoweredKernel lower(const GpuFrames& frames);
  /// Instead of `lower`: where that puts each shared variable. A dynamic one has no size.
  std::vector<Constant> sharedVariables();

  const ModuleIndex& module() const { return module_; }
  const Placement& placement() const { return placement_; }
  const LowerOptions& options() const { return options_; }
  void noteReservedShared() { asksForReservedShared_ = true; }

  /// The number by which Op::Call names a function, which will now be lowered too.
  u32 numberOf(const FunctionEntry& function);
  /// The same, for a function that is not in the text.
  u32 add(ir::Function code);
  PointerCalls& pointerCalls() { return pointerCalls_; }
  /// The index in Program::files of a `.file`, or ir::kNone.
  u32 fileIndex(u32 number);

  /// Null if the module has no such variable. `use` is where errors point.
  const Symbol* findVariable(std::string_view name, Position use);
  Symbol addParameter(const Declaration& declaration);
  Symbol addShared(const Declaration& declaration);

  /// Counts towards kMaxTransfers.
  void chargeTransfers(u64 count, Position at);

 private:
  struct Callee {
    const FunctionEntry* entry;  ///< Null if it is not in the text.
    LoweredFunction lowered;
    std::optional<CodeError> error;
  };

  void lowerFunctions();
  void reportDirectFailures() const;
  std::vector<u32> layOutShared();
  Symbol placeVariable(const VariableEntry& variable, Position use);
  void applyTuning();

  const ModuleIndex& module_;
  const Placement& placement_;
  const FunctionEntry& kernel_;
  const LowerOptions options_;
  LoweredKernel result_;
  std::deque<Callee> functions_;
  PointerCalls pointerCalls_;
  std::unordered_map<const FunctionEntry*, u32> numbers_;
  std::unordered_map<const VariableEntry*, Symbol> variables_;
  std::unordered_map<u32, u32> fileIndices_;
  std::vector<std::string> files_;
  std::vector<Declaration> shared_;
  std::vector<std::string_view> dynamicNames_;
  u32 dynamicSharedAlignment_ = 16;
  u32 moduleLocalBytes_ = 0;
  u64 transfers_ = 0;
  bool asksForReservedShared_ = false;
};

/// Takes room for a variable from `used` bytes, of which there may be `limit`. Returns its offset.
u32 allocate(const Source& source, const Declaration& variable, u32& used, u32 limit);

}  // namespace margay::ptx
