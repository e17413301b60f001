#include "emulator/sass/lower/pre_volta/control.h"

#include <cstring>

#include "emulator/sass/decode/pre_volta/decoder.h"
#include "emulator/sass/decode/printer.h"
#include "emulator/sass/lower/pre_volta/flags.h"
#include "emulator/sass/lower/pre_volta/lower.h"

namespace margay::sass::pre_volta {
namespace {

using Kind = Control::Kind;
using Token = Control::Token;

struct Opcode {
  std::string_view name;
  Kind kind;
  Token token = Token::Sync;
};

constexpr Opcode kOpcodes[] = {
    {"BRA", Kind::Jump},
    {"JMP", Kind::Jump},
    {"BRX", Kind::IndirectJump},
    {"JMX", Kind::IndirectJump},
    {"CAL", Kind::Call},
    {"JCAL", Kind::Call},
    {"RET", Kind::Return},
    {"EXIT", Kind::Exit},
    {"BPT", Kind::Breakpoint},
    {"SSY", Kind::Push, Token::Sync},
    {"PBK", Kind::Push, Token::Break},
    {"PCNT", Kind::Push, Token::Continue},
    {"PRET", Kind::Push, Token::Return},
    {"SYNC", Kind::Pop, Token::Sync},
    {"BRK", Kind::Pop, Token::Break},
    {"CONT", Kind::Pop, Token::Continue},
};

const Opcode* findOpcode(const Instruction& instruction) {
  const auto* found = std::ranges::find(kOpcodes, instruction.mnemonic, &Opcode::name);
  return found != std::end(kOpcodes) ? found : nullptr;
}

bool isAbsolute(const Instruction& instruction) { return instruction.mnemonic.starts_with('J'); }

bool isNumber(const Operand& operand) {
  return operand.kind == OperandKind::Target || operand.kind == OperandKind::Integer;
}

bool isVariable(const Operand& operand) {
  return operand.kind == OperandKind::Register || operand.kind == OperandKind::Constant;
}

/// The condition on the flags that an instruction opens with: NEU for `CC.NEU`.
std::optional<std::string_view> conditionOf(const Instruction& instruction) {
  if (instruction.operands.empty()) return std::nullopt;
  const Operand& first = instruction.operands.front();
  return first.name == "CC" && first.suffixes.size() == 1 ? std::optional(first.suffixes.front())
                                                          : std::nullopt;
}

/// The address that the last operand stands for, or that a register is added to.
u64 targetOf(const Fetched& fetched) {
  const Instruction& instruction = fetched.instruction;
  const Operand last = instruction.operands.empty() ? Operand{} : instruction.operands.back();
  const u64 offset = isNumber(last) ? static_cast<u64>(last.value) : 0;
  if (last.kind == OperandKind::Target) return fetched.base + offset;
  return isAbsolute(instruction) ? offset : fetched.address() + kInstructionBytes + offset;
}

Expr conditionToRun(Context& context) {
  const Expr guard =
      context.expr(Type::Pred, context.kernel().condition(context.instruction().guard));
  const std::optional<std::string_view> condition = conditionOf(context.instruction());
  return condition ? guard & testFlags(context, *condition) : guard;
}

/// BRA.U is taken only if the whole warp agrees. Compilers guard what it skips, so that taking it
/// for each thread alone comes to the same.
Transfer lowerTransfer(KernelState& kernel, const Fetched& fetched, Kind kind) {
  Context context(kernel, fetched.instruction);
  context.ignore({"U", "LMT", "NOINC", "KEEPREFCOUNT", "TRAP", "DRAIN", "INT", "PAUSE"});
  Transfer transfer{conditionToRun(context).operand()};
  if (conditionOf(fetched.instruction)) context.next();
  const bool needsTarget = kind == Kind::Jump || kind == Kind::Call || kind == Kind::Push;
  if (kind == Kind::IndirectJump || kind == Kind::IndirectCall)
    transfer.destination = (context.source(Type::U32) + targetOf(fetched)).operand();
  if (needsTarget ||
      (context.operandsLeft() != 0 && (transfer.destination || kind == Kind::Breakpoint))) {
    if (!isNumber(context.next())) context.fail("it needs an address or a label that is defined");
  }
  context.finish();
  return transfer;
}

class PreVoltaFamily final : public Family {
 public:
  std::optional<Fetched> decode(u32 architecture, std::span<const std::byte> section, u64 base,
                                u64 offset) const override {
    const auto wordAt = [&](u64 at) {
      u64 word = 0;
      std::memcpy(&word, &section[at], sizeof word);
      return word;
    };
    if (isSchedulingSlot(architecture, offset)) offset += kInstructionBytes;
    if (offset % kInstructionBytes != 0 || offset + kInstructionBytes > section.size()) return {};
    const u64 group = groupBytes(architecture);
    const u64 scheduling = group != 0 ? wordAt(offset / group * group) : 0;
    return Fetched{pre_volta::decode(architecture, offset, wordAt(offset), scheduling), base,
                   base + offset + kInstructionBytes};
  }

  std::string print(const Instruction& instruction) const override {
    return sass::print(instruction);
  }

  Control control(const Fetched& fetched) const override {
    const Instruction& instruction = fetched.instruction;
    const Opcode* opcode = findOpcode(instruction);
    Control control{.conditional = !instruction.guard.always() || conditionOf(instruction)};
    if (opcode == nullptr) {
      return instruction.has("S") ? Control{Kind::Pop, control.conditional}
                                  : Control{.blocks = instruction.mnemonic == "BAR"};
    }
    // BPT.DRAIN only waits for earlier stores.
    if (instruction.has("DRAIN")) return {};
    control.kind = instruction.has("TRAP") ? Kind::Trap : opcode->kind;
    control.token = opcode->token;
    control.absolute = isAbsolute(instruction);
    control.target = targetOf(fetched);
    if (std::ranges::any_of(instruction.operands, isVariable)) {
      if (control.kind == Kind::Jump) control.kind = Kind::IndirectJump;
      if (control.kind == Kind::Call) control.kind = Kind::IndirectCall;
    }
    return control;
  }

  Transfer lower(KernelState& kernel, const Fetched& fetched) const override {
    const Instruction& instruction = fetched.instruction;
    if (const Opcode* opcode = findOpcode(instruction)) {
      const bool isBreakpoint = opcode->kind == Kind::Breakpoint;
      return lowerTransfer(kernel, fetched, isBreakpoint ? opcode->kind : control(fetched).kind);
    }
    // The instruction may overwrite the guard under which it pops the stack.
    Transfer transfer;
    if (instruction.has("S")) {
      Context context(kernel, instruction);
      transfer.condition =
          kernel.builder().value(ir::Op::Mov, Type::Pred, {conditionToRun(context).operand()});
    }
    pre_volta::lowerInstruction(kernel, instruction);
    return transfer;
  }

  bool returnsThroughRegister() const override { return false; }
};

}  // namespace

const Family& family() {
  static constexpr PreVoltaFamily kFamily;
  return kFamily;
}

}  // namespace margay::sass::pre_volta
