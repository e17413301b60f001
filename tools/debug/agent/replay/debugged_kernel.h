// A kernel as the debugger sees it: its names, its places, and where each lane will go next.
#pragma once

#include <unordered_map>

#include "emulator/interp/register_file.h"
#include "runtime/stepping/marked_kernel.h"
#include "tools/debug/breakpoints.h"
#include "tools/source/source_map.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {

/// The program counter of a thread that has exited.
inline constexpr ir::OriginId kExited = ir::kNone - 1;

/// A variable of the module's.
struct Symbol {
  std::string mangled;
  DevicePtr address = 0;
  u64 size = 0;
  ir::Space space = ir::Space::Global;
  std::string name = displayName(mangled);
};

/// An instruction at which a breakpoint stops, and which of its frames the breakpoint is in.
struct BreakLocation {
  ir::OriginId origin = ir::kNone;
  u32 frame = 0;
};

class DebuggedKernel : public runtime::MarkedKernel {
 public:
  using RegisterNames = std::map<std::string, ir::RegId, std::less<>>;

  explicit DebuggedKernel(runtime::LoadedKernel& loaded);

  const ir::Origin& origin(ir::OriginId id) const { return ir.origins[id]; }
  const std::string& functionOf(ir::OriginId id) const { return ir.functions[origin(id).function]; }
  bool isCall(ir::OriginId id) const { return origin(id).kind == ir::InstructionKind::Call; }
  bool hasLine(ir::OriginId id) const { return origin(id).file < ir.files.size(); }
  /// Whether an instruction is the first of a function.
  bool isEntry(ir::OriginId id) const;
  /// Whether an instruction is in a function that is called, and not copied into its callers.
  bool inSubroutine(ir::OriginId id) const {
    return origin(id).caller == ir::kNone && origin(id).function != 0;
  }
  /// Where the parameters begin in bank 0.
  u32 parameterStart() const;
  /// The registers that an instruction's function can name.
  const RegisterNames& registersAt(ir::OriginId id) const;
  /// Whether a function can overwrite its caller's registers.
  bool sharesRegisters() const { return format.isa == Isa::Sass || hasSubroutines; }
  std::vector<BreakLocation> locate(const Breakpoint& point) const;

  const ir::Operand pc;  ///< A register with the origin that each lane is at, or will go to next.
  SourceMap source;
  LoweredKernel traits;
  Placement placement;
  std::vector<Symbol> symbols;
  std::vector<Constant> constants;
  interp::RegisterFile registerFile;
  /// For each op at which lanes can wait, the instruction that follows.
  std::unordered_map<const ir::Inst*, ir::OriginId> afterWait;
  /// In PTX, whose labels have no address, where each jump leads.
  std::unordered_map<u32, ir::OriginId> jumpTargets;
  bool hasSubroutines = false;
  bool writesSurfaces = false;  ///< Such writes cannot be undone.

 private:
  /// Tells apart the copies of a function.
  using Instance = std::pair<u32, ir::OriginId>;

  Instance instanceOf(ir::OriginId id) const { return {origin(id).function, origin(id).caller}; }
  Instance scopeOf(ir::OriginId id) const;
  void nameRegister(ir::OriginId id, const ir::Operand& operand);
  void trackMarks(ir::Block& block) const;
  void lookAhead(ir::Block& block);
  void index(const ir::Block& block);
  ir::OriginId afterPrologue(ir::OriginId entry) const;
  u32 nearestLine(const std::function<bool(std::string_view)>& isFile, u32 line) const;
  std::vector<BreakLocation> locateLine(const std::string& file, u32 line) const;
  std::vector<BreakLocation> locateFunction(const std::string& name) const;
  std::vector<BreakLocation> firstReached(const std::function<bool(const SourceFrame&)>& wanted,
                                          bool eachTurn) const;

  std::map<Instance, RegisterNames> registers_;
  const RegisterNames noRegisters_;
};

}  // namespace margay::tools::debug
