#include "emulator/sass/lower/volta/control.h"

#include "emulator/sass/decode/printer.h"
#include "emulator/sass/decode/volta/decoder.h"
#include "emulator/sass/lower/context.h"
#include "emulator/sass/lower/volta/lower.h"
#include "emulator/sass/lower/volta/quads.h"

namespace margay::sass::volta {
namespace {

using Kind = Control::Kind;

/// One instruction's lowering. `condition` starts as its guard.
struct Steering : Context {
  Steering(KernelState& kernel, const Fetched& place)
      : Context(kernel, place.instruction),
        fetched(place),
        condition(expr(Type::Pred, kernel.condition(place.instruction.guard))) {}

  bool nextIs(OperandKind kind) const { return operandsLeft() != 0 && peek().kind == kind; }
  bool nextIsRegister() const { return operandsLeft() != 0 && isRegister(peek().kind); }
  void takeCondition() { condition = condition & read(nextPredicate(), Type::Pred); }
  u64 takeTarget() {
    if (!nextIs(OperandKind::Target) && !nextIs(OperandKind::Integer)) fail("it needs a target");
    return static_cast<u64>(next().value);
  }
  /// Returns the register of its lanes.
  ir::Operand takeBarrier() {
    const Operand& barrier = next();
    if (barrier.kind != OperandKind::Barrier) fail("it needs a convergence barrier");
    return kernel().groups().barrier(barrier.number);
  }
  Expr group() { return expr(Type::U32, kernel().groups().current()); }
  /// The lanes of the group for which a predicate holds.
  Expr ballot(const Expr& vote) {
    return expr(Type::U32,
                builder().value(ir::Op::Ballot, {.type = Type::U32, .flags = ir::kImplicit},
                                {group().operand(), vote.operand()}));
  }

  const Fetched& fetched;
  Expr condition;
  std::optional<ir::Operand> destination;
  bool isUniform = false;
};

bool isAbsolute(const Instruction& instruction) {
  return instruction.has("ABS") || instruction.mnemonic.starts_with("JM");
}

/// The address that an instruction's last operand stands for.
u64 targetOf(const Fetched& fetched) {
  const Instruction& instruction = fetched.instruction;
  if (instruction.operands.empty()) return 0;
  const Operand& last = instruction.operands.back();
  const bool present = last.kind == OperandKind::Target || last.kind == OperandKind::Integer;
  const u64 offset = present ? static_cast<u64>(last.value) : 0;
  if (isAbsolute(instruction)) return offset;
  return (last.kind == OperandKind::Target ? fetched.base : fetched.next) + offset;
}

/// Whether the group differs from a mask. Lanes that have exited may make them differ, which is
/// harmless: the path for a divergent warp is right for any warp.
Expr isDivergent(Steering& s) {
  s.isUniform = !s.nextIs(OperandKind::Register);
  const Expr mask = s.nextIsRegister() ? s.source(Type::U32) : s.constant(Type::U32, kAllLanes);
  const Expr lanes = s.condition.is(1) && mask.is(kAllLanes) ? s.group() : s.ballot(s.condition);
  return lanes.compare(ir::Compare::Ne, mask);
}

void lowerBranch(Steering& s) {
  const Guard& guard = s.instruction().guard;
  s.isUniform = (guard.always() || guard.uniform) && !s.nextIs(OperandKind::Predicate);
  s.takeCondition();
  if (s.take("DIV")) {
    s.condition = isDivergent(s);
  } else if (s.take("CONV")) {
    s.condition = ~isDivergent(s);
  } else if (s.take("U") && s.take("ANY")) {
    s.condition = s.ballot(s.condition).compare(ir::Compare::Ne, 0);
    s.isUniform = true;
  }
  s.takeTarget();
}

/// CALL, RET and the indirect jumps: a register or a constant, if there is one, plus an offset.
void lowerTransfer(Steering& s) {
  s.ignore({"REL", "ABS", "NOINC", "NODEC"});
  s.takeCondition();
  if (s.nextIsRegister() || s.nextIs(OperandKind::Constant)) {
    s.destination = (s.source(Type::U32) + targetOf(s.fetched)).operand();
    if (s.operandsLeft() == 0) return;
  } else if (s.instruction().mnemonic != "CALL") {
    s.fail("it needs a register");
  }
  s.takeTarget();
}

void lowerExit(Steering& s) {
  s.ignore({"KEEPREFCOUNT", "NO_ATEXIT", "PREEMPTED"});
  s.takeCondition();
}

void lowerBreakpoint(Steering& s) {
  s.ignore({"TRAP", "INT"});
  if (s.operandsLeft() != 0) s.nextImmediate();
}

void lowerBarrier(Steering& s) {
  s.ignore({"RECONVERGENT", "RELIABLE"});
  s.takeCondition();
  s.takeBarrier();
  if (s.instruction().mnemonic == "BSSY") s.takeTarget();
}

/// Each function has barriers of its own here, so what it saves of its caller's is 0.
void lowerBarrierMove(Steering& s) {
  s.ignore({"32"});
  const auto update = [&](ir::Operand barrier, ir::Operand lanes) {
    if (s.condition.is(1)) return s.builder().assign(barrier, lanes);
    s.builder().emit(ir::Op::Select, {.type = Type::U32}, {barrier},
                     {s.condition.operand(), lanes, barrier});
  };
  if (!s.nextIs(OperandKind::Register)) {
    const ir::Operand barrier = s.takeBarrier();
    if (!s.nextIs(OperandKind::Barrier)) return update(barrier, s.source(Type::U32).operand());
    const ir::Operand source = s.takeBarrier();
    update(barrier, source);
    if (s.take("CLEAR")) update(source, ir::imm32(0));
    return;
  }
  const Operand& result = s.next();
  const ir::Operand barrier = s.takeBarrier();
  if (!isDiscarded(result))
    s.write(result, s.expr(Type::U32, s.builder().value(ir::Op::Mov, Type::U32, {barrier})));
  if (s.take("CLEAR")) update(barrier, ir::imm32(0));
}

void lowerProgramCounter(Steering& s) {
  const Operand& result = s.next();
  const u64 offset = s.operandsLeft() != 0 ? s.takeTarget() : s.instruction().address;
  s.write(result, s.constant(Type::U64, s.fetched.base + offset));
}

/// Lanes meet from any two of these. With .COLLECTIVE, the vote or shuffle that follows acts across
/// the mask even if they are at different addresses.
void lowerWarpSync(Steering& s) {
  const bool exclusive = s.take("EXCLUSIVE");
  s.takeCondition();
  const bool collective = s.take("COLLECTIVE");
  const Expr named = s.take("ALL") ? s.constant(Type::U32, kAllLanes) : s.source(Type::U32);
  if (collective) s.takeTarget();
  Groups& groups = s.kernel().groups();
  if (s.condition.is(1)) {
    groups.synchronise(named.operand(), exclusive);
  } else {
    const ir::Operand others = groups.split(s.condition.operand());
    groups.synchronise(s.condition.select(named, 0).operand(), exclusive);
    s.builder().emit(ir::Op::Select, {.type = Type::U32}, {groups.current()},
                     {s.condition.operand(), groups.current(), others});
  }
  if (collective)
    s.kernel().setCollective(s.builder().value(ir::Op::Mov, Type::U32, {named.operand()}));
}

void lowerEndCollective(Steering& s) {
  s.takeCondition();
  s.kernel().setCollective(std::nullopt);
}

struct Opcode {
  std::string_view name;
  Kind kind;
  void (*lower)(Steering&);
};

constexpr Opcode kOpcodes[] = {
    {"BRA", Kind::Jump, lowerBranch},
    {"JMP", Kind::Jump, lowerBranch},
    {"BRX", Kind::IndirectJump, lowerTransfer},
    {"BRXU", Kind::IndirectJump, lowerTransfer},
    {"JMX", Kind::IndirectJump, lowerTransfer},
    {"JMXU", Kind::IndirectJump, lowerTransfer},
    {"CALL", Kind::Call, lowerTransfer},
    {"RET", Kind::Return, lowerTransfer},
    {"EXIT", Kind::Exit, lowerExit},
    {"BPT", Kind::Breakpoint, lowerBreakpoint},
    {"BSSY", Kind::Gather, lowerBarrier},
    {"BSYNC", Kind::Meet, lowerBarrier},
    {"BREAK", Kind::Leave, lowerBarrier},
    {"BMOV", Kind::Next, lowerBarrierMove},
    {"LEPC", Kind::Next, lowerProgramCounter},
    {"ULEPC", Kind::Next, lowerProgramCounter},
    {"WARPSYNC", Kind::Next, lowerWarpSync},
    {"ENDCOLLECTIVE", Kind::Next, lowerEndCollective},
    {"YIELD", Kind::Next, [](Steering& s) { s.takeCondition(); }},
};

/// What an instruction may do to the threads that wait for these.
Control waitingOf(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  const auto namesAll = [](const Operand& operand) {
    return operand.kind == OperandKind::Integer &&
           static_cast<LaneMask>(operand.value) == kAllLanes;
  };
  return {.yields = name == "YIELD" || name == "NANOSLEEP",
          .blocks = name == "WARPSYNC" || name == "BAR",
          .gathersWarp =
              name == "WARPSYNC" &&
              (instruction.has("ALL") || std::ranges::any_of(instruction.operands, namesAll))};
}

const Opcode* findOpcode(const Instruction& instruction) {
  const auto* found = std::ranges::find(kOpcodes, instruction.mnemonic, &Opcode::name);
  return found != std::end(kOpcodes) ? found : nullptr;
}

class VoltaFamily final : public Family {
 public:
  std::optional<Fetched> decode(u32 architecture, std::span<const std::byte> section, u64 base,
                                u64 offset) const override {
    if (offset % kInstructionBytes != 0 || section.size() - offset < kInstructionBytes) return {};
    return Fetched{volta::decode(architecture, offset, readWord(&section[offset])), base,
                   base + offset + kInstructionBytes};
  }

  std::string print(const Instruction& instruction) const override {
    return sass::print(instruction);
  }

  Control control(const Fetched& fetched) const override {
    const Instruction& instruction = fetched.instruction;
    Control control = waitingOf(instruction);
    const Opcode* opcode = findOpcode(instruction);
    if (opcode == nullptr || opcode->kind == Kind::Next) return control;
    control.kind = instruction.has("TRAP") ? Kind::Trap : opcode->kind;
    control.conditional =
        !instruction.guard.always() || instruction.has("DIV") || instruction.has("CONV");
    control.absolute = isAbsolute(instruction);
    control.target = targetOf(fetched);
    for (const Operand& operand : instruction.operands) {
      control.conditional |= isPredicate(operand.kind);
      if (operand.kind == OperandKind::Barrier) control.barrier = operand.number;
      const bool variable = isRegister(operand.kind) || operand.kind == OperandKind::Constant;
      if (variable && control.kind == Kind::Call) control.kind = Kind::IndirectCall;
    }
    return control;
  }

  Transfer lower(KernelState& kernel, const Fetched& fetched) const override {
    if (lowerInQuad(kernel, fetched.instruction)) return {};
    const Opcode* opcode = findOpcode(fetched.instruction);
    if (opcode == nullptr) {
      lowerInstruction(kernel, fetched.instruction);
      return {};
    }
    Steering steering(kernel, fetched);
    opcode->lower(steering);
    steering.finish(steering.condition.operand());
    return {steering.condition.operand(), steering.destination, steering.isUniform};
  }

  bool returnsThroughRegister() const override { return true; }
};

}  // namespace

const Family& family() {
  static constexpr VoltaFamily kFamily;
  return kFamily;
}

}  // namespace margay::sass::volta
