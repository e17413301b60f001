#include <fmt/format.h>

#include "emulator/ir/printer.h"
#include "jit/inspect/printers.h"

namespace margay::jit {
namespace {

using x86::Code;
using x86::Reg;

constexpr std::string_view kCodes[] = {
#define MARGAY_VECTOR_OP(mnemonic, ...) #mnemonic,
#include "jit/x86/vector_ops.inc"
#undef MARGAY_VECTOR_OP
#define MARGAY_LIR_OP(name) #name,
#include "jit/x86/ops.inc"
#undef MARGAY_LIR_OP
};
constexpr std::string_view kConditions[] = {"eq", "ne", "lt", "le", "gt",       "ge",
                                            "b",  "be", "a",  "ae", "disjoint", "overlap"};
constexpr std::string_view kPinned[x86::kPinnedCount] = {"active", "frame", "context", "shared"};

std::string name(const x86::Function& function, Reg reg) {
  using enum x86::RegInfo::Home;
  if (reg < x86::kPinnedCount) return std::string(kPinned[reg]);
  const x86::RegInfo& info = function.regs[reg];
  if (info.home == Immediate) return fmt::format("{:#x}", info.value);
  if (info.home == None) return fmt::format("{}{}", "ryk"[static_cast<size_t>(info.file)], reg);
  return fmt::format("[{} + {}]", info.home == Frame ? "frame" : "context", info.value);
}

std::vector<std::string> operands(const x86::Function& function, const NativeCode& native,
                                  const x86::Inst& inst) {
  const auto index = static_cast<size_t>(inst.imm);
  std::vector<std::string> all;
  for (const Reg source : inst.src) {
    if (source != kNone) all.push_back(name(function, source));
  }
  if (inst.shift != 0) all.push_back(fmt::format("shift {}", inst.shift));
  if (inst.code == Code::LoopJump) {
    for (const auto [phi, source] : function.phiMoves[index])
      all.push_back(fmt::format("{} <- {}", name(function, phi), name(function, source)));
  } else if (inst.code == Code::Call) {
    const ir::Inst& op = *native.sites[index].step.inst;
    all.push_back(ir::mnemonic(op.op, op.mods));
  } else if (inst.imm != 0) {
    all.push_back(fmt::format("#{}", inst.imm));
  }
  if (inst.label != kNone)
    all.push_back(
        fmt::format("{}{}", inst.code == Code::LaneRoutine ? "routine " : "L", inst.label));
  if (inst.flag) all.emplace_back("flag");
  return all;
}

}  // namespace

std::string print(const x86::Function& function, const NativeCode& native) {
  std::string text;
  for (const x86::Inst& inst : function.code) {
    if (inst.code == Code::Mark) {
      text += fmt::format("L{}:{}\n", inst.label, inst.flag ? " cold" : "");
      continue;
    }
    std::string operation(kCodes[static_cast<size_t>(inst.code)]);
    if (inst.code == Code::Branch || inst.code == Code::Choose || inst.code == Code::CompareInts)
      operation += fmt::format(".{}", kConditions[static_cast<size_t>(inst.condition)]);
    if (inst.size != x86::Inst{}.size) operation += fmt::format(".{}", inst.size);
    const std::vector<std::string> all = operands(function, native, inst);
    text += fmt::format("  {}{}{}{}\n", inst.dst != kNone ? name(function, inst.dst) + " = " : "",
                        operation, all.empty() ? "" : " ", fmt::join(all, ", "));
  }
  return text;
}

}  // namespace margay::jit
