#include "emulator/sass/translate/translate.h"

#include "emulator/ir/link/link.h"
#include "emulator/sass/translate/banks.h"
#include "emulator/sass/translate/guest_facts.h"
#include "emulator/sass/translate/lower_reconvergence.h"
#include "emulator/sass/translate/services.h"
#include "emulator/sass/translate/unread_groups.h"

namespace margay::sass {
namespace {

using ir::BlockId;
using ir::imm32;
using ir::Op;
using ir::Type;
using Kind = Control::Kind;

constexpr u32 kStackPointer = 1;

/// What all the routines of a kernel are lowered with.
struct Unit {
  Code& code;
  const Entry& entry;
  const LowerOptions& options;
  const Family& family;
  const std::vector<Routine>& routines;
  Convergence convergence;
  KernelBanks banks;
  std::vector<std::vector<ir::RegId>> masks;  ///< Groups::masks, for each routine.
  bool usesStack = false;  ///< Whether it may need more than the stack that the compiler counted.
};

bool isStackPointer(const Operand& operand) {
  return operand.kind == OperandKind::Register && operand.number == kStackPointer;
}

bool writesStackPointer(const FlowNode& node) {
  const std::vector<Operand>& operands = node.fetched.instruction.operands;
  return !operands.empty() && isStackPointer(operands[0]);
}

/// A kernel loads R1 from a bank. In a fragment of a listing it may be any other value.
bool setsUpStack(const Routine& kernel) {
  return std::ranges::any_of(kernel.nodes, [](const FlowNode& node) {
    return writesStackPointer(node) &&
           node.fetched.instruction.operands.back().kind == OperandKind::Constant;
  });
}

/// The compiler counts neither what pointers lead to, nor recursion, nor `alloca`.
bool outgrowsCountedStack(const Unit& unit) {
  const auto isVariable = [](const Operand& operand) {
    return isRegister(operand.kind) && !isStackPointer(operand) && operand.number != kZeroRegister;
  };
  const auto hasCode = [&](u32 callee) { return !unit.routines[callee].nodes.empty(); };
  const auto outgrows = [&](const FlowNode& node) {
    if (node.control.kind == Kind::IndirectCall) return std::ranges::any_of(node.callees, hasCode);
    return writesStackPointer(node) &&
           std::ranges::any_of(node.fetched.instruction.operands, isVariable);
  };
  for (u32 index = 0; index < unit.routines.size(); ++index) {
    if (unit.convergence.isRecursive(index) ||
        std::ranges::any_of(unit.routines[index].nodes, outgrows))
      return true;
  }
  return false;
}

ir::Function declare(const Unit& unit, const Callee& callee) {
  ir::Function function;
  function.name = callee.name;
  ir::Builder builder(function);
  function.machineStackTop = builder.reg(ir::RegClass::B32);
  if (unit.family.returnsThroughRegister()) function.results = {builder.reg(ir::RegClass::B32)};
  return function;
}

/// Stands for a function that cannot be lowered, but that only a pointer might lead to. The trap
/// carries the reason as its instruction's text.
ir::Function trapping(const Unit& unit, const Callee& callee, const CodeError& error) {
  ir::Function function = declare(unit, callee);
  function.origins.push_back({error.what()});
  ir::Builder builder(function);
  builder.setOrigin(0);
  builder.trap(ir::TrapKind::Trap);
  return function;
}

/// Node n has origin n.
class RoutineLowering {
 public:
  RoutineLowering(Unit& unit, u32 index, ir::Builder& builder, ir::Function& function)
      : unit_(unit),
        index_(index),
        nodes_(unit.routines[index].nodes),
        function_(function),
        builder_(builder),
        kernel_(builder, unit.entry.architecture, unit.banks, unit.entry.sharedBytes,
                unit.entry.narrowBase),
        joins_(unit.convergence, unit.routines[index], index, kernel_),
        blocks_(nodes_.size(), ir::kNone) {}

  void run() {
    for (const FlowNode& node : nodes_) addOrigin(node.fetched);
    if (index_ == 0) kernel_.groups().start();
    const std::vector<u32> leaders = makeBlocks();
    builder_.jump(blocks_[0]);
    for (const u32 leader : leaders) lowerBlock(leader);
    unit_.masks[index_] = kernel_.groups().masks();
  }

 private:
  static bool transfers(const FlowNode& node) {
    return node.control.kind != Kind::Next && node.control.kind < Kind::Gather;
  }

  void addOrigin(const Fetched& fetched) {
    ir::Origin& origin = function_.origins.emplace_back(ir::Origin{
        unit_.family.print(fetched.instruction), static_cast<u32>(fetched.instruction.address)});
    unit_.code.findSource(fetched, origin);
    if (!unit_.options.marks) return;
    origin.inlinedAt = unit_.code.inlinedCalls(fetched);
    describeInstruction(unit_.family, fetched, origin);
  }

  /// Returns the nodes that begin blocks, in the order of the code.
  std::vector<u32> makeBlocks() {
    std::vector<bool> continues(nodes_.size());
    for (const FlowNode& node : nodes_) {
      if (!transfers(node) && nodes_[node.next].predecessors == 1) continues[node.next] = true;
    }
    std::vector<u32> leaders;
    for (u32 number = 0; number < nodes_.size(); ++number) {
      if (!continues[number]) leaders.push_back(number);
    }
    std::ranges::stable_sort(leaders, {}, [&](u32 n) { return nodes_[n].fetched.address(); });
    for (const u32 leader : leaders) blocks_[leader] = builder_.newBlock();
    return leaders;
  }

  void lowerBlock(u32 number) {
    builder_.moveTo(blocks_[number]);
    kernel_.startBlock();
    kernel_.setCollective(std::nullopt);
    kernel_.unserved().reset();
    do {
      const FlowNode& node = nodes_[number];
      builder_.setOrigin(number);
      if (unit_.options.marks) {
        builder_.emit(Op::Mark, {}, {}, {kernel_.condition(node.fetched.instruction.guard)});
        // A debugger may change any register between two instructions.
        kernel_.startBlock();
      }
      const Transfer transfer = unit_.family.lower(kernel_, node.fetched);
      if (transfers(node)) return lowerTransfer(number, transfer);
      if (unit_.usesStack && writesStackPointer(node)) checkStack();
      if (node.control.kind != Kind::Next) joins_.lowerBarrier(number, transfer.condition);
      if (node.pushed != 0) joins_.push(node.pushed);
      number = node.next;
    } while (blocks_[number] == ir::kNone);
    builder_.jump(blocks_[number]);
  }

  /// Leaves the builder where the lanes that take a conditional transfer go.
  void branch(const FlowNode& node, const Transfer& transfer) {
    Groups& groups = kernel_.groups();
    const BlockId here = builder_.block(), taken = builder_.newBlock();
    BlockId onward = blocks_[node.next];
    // Lanes that end are in nobody's way.
    if (!transfer.isUniform && node.control.kind < Kind::Exit) {
      const ir::Operand others = groups.split(transfer.condition);
      builder_.moveTo(onward = builder_.newBlock());
      builder_.assign(groups.current(), others);
      builder_.jump(blocks_[node.next]);
      builder_.moveTo(here);
    }
    builder_.branch(transfer.condition, taken, onward);
    builder_.moveTo(taken);
  }

  void lowerTransfer(u32 number, const Transfer& transfer) {
    const FlowNode& node = nodes_[number];
    if (node.control.conditional) branch(node, transfer);
    if (node.popped != 0) return lowerPop(node);
    if (!node.callees.empty()) joins_.beforeCall(number);
    if (transfer.destination &&
        (node.control.kind != Kind::Return || unit_.convergence.joinsCallers(index_)))
      kernel_.groups().splitBy(*transfer.destination);
    switch (node.control.kind) {
      case Kind::Jump: return builder_.jump(blocks_[node.targets[0]]);
      case Kind::IndirectJump: return lowerIndirectJump(node, transfer.destination.value());
      case Kind::Call:
      case Kind::IndirectCall: return lowerCall(number, transfer);
      case Kind::Return:
        if (transfer.destination) builder_.assign(function_.results.at(0), *transfer.destination);
        return builder_.ret();
      case Kind::Trap: return builder_.trap(ir::TrapKind::Trap);
      case Kind::Breakpoint: return builder_.trap(ir::TrapKind::Breakpoint);
      default: return builder_.exit();
    }
  }

  /// The pops of an entry that waits share a block, so that the lanes leave it as one.
  void lowerPop(const FlowNode& node) {
    if (!joins_.popsAnywhere(node.popped)) {
      const auto [place, fresh] = pops_.try_emplace(node.popped);
      if (fresh) place->second = builder_.newBlock();
      builder_.jump(place->second);
      if (!fresh) return;
      builder_.moveTo(place->second);
    }
    joins_.pop(node.popped);
    builder_.jump(blocks_[node.targets[0]]);
  }

  void lowerIndirectJump(const FlowNode& node, ir::Operand destination) {
    std::vector<std::pair<u64, BlockId>> cases;
    for (size_t i = 0; i < node.targets.size(); ++i) {
      cases.emplace_back(node.targetAddresses[i], blocks_[node.targets[i]]);
    }
    builder_.dispatch(destination, std::move(cases), trapBlock(ir::TrapKind::BadJump));
  }

  void lowerCall(u32 number, const Transfer& transfer) {
    const FlowNode& node = nodes_[number];
    const BlockId start = builder_.block(), after = builder_.newBlock();
    std::vector<std::pair<u64, BlockId>> cases;
    for (const u32 callee : node.callees) {
      cases.emplace_back(unit_.routines[callee].function.address, builder_.newBlock());
      builder_.moveTo(cases.back().second);
      emitCall(callee, node.targetAddresses[0], after);
    }
    builder_.moveTo(start);
    if (node.control.kind == Kind::Call) {
      builder_.jump(cases[0].second);
    } else {
      builder_.dispatch(transfer.destination.value(), std::move(cases),
                        trapBlock(ir::TrapKind::BadJump));
    }
    builder_.moveTo(after);
    joins_.afterCall(number, !unit_.family.returnsThroughRegister());
    builder_.jump(blocks_[node.targets[0]]);
  }

  void emitCall(u32 callee, u64 returnAddress, BlockId after) {
    const Callee& function = unit_.routines[callee].function;
    if (isService(function)) {
      callService(kernel_, function.name, unit_.entry.pointerBytes);
    } else if (!unit_.family.returnsThroughRegister()) {
      builder_.emit(Op::Call, {.aux = callee}, {}, {});
    } else {
      const ir::Operand destination = builder_.reg(ir::RegClass::B32);
      builder_.emit(Op::Call, {.aux = callee}, {destination}, {});
      return builder_.dispatch(destination, {{returnAddress, after}},
                               trapBlock(ir::TrapKind::BadJump));
    }
    builder_.jump(after);
  }

  /// Without this, deep recursion would be reported as a stray access to local memory.
  void checkStack() {
    const ir::Operand pointer = kernel_.reg(OperandKind::Register, kStackPointer);
    const BlockId fits = builder_.newBlock();
    builder_.branch(builder_.compare(ir::Compare::Lt, Type::S32, pointer, imm32(0)),
                    trapBlock(ir::TrapKind::StackOverflow), fits);
    builder_.moveTo(fits);
  }

  /// Leaves the builder where it was.
  BlockId trapBlock(ir::TrapKind kind) {
    const BlockId here = builder_.block(), block = builder_.newBlock();
    builder_.moveTo(block);
    builder_.trap(kind);
    builder_.moveTo(here);
    return block;
  }

  Unit& unit_;
  const u32 index_;
  const std::vector<FlowNode>& nodes_;
  ir::Function& function_;
  ir::Builder& builder_;
  KernelState kernel_;
  ReconvergenceLowering joins_;
  std::vector<BlockId> blocks_;  ///< For the nodes that begin one.
  std::map<u32, BlockId> pops_;  ///< By the content of the older stack.
};

ir::Function lowerRoutine(Unit& unit, u32 index) {
  const Routine& routine = unit.routines[index];
  if (routine.error) throw CodeError(*routine.error);
  ir::Function function = declare(unit, routine.function);
  if (routine.nodes.empty()) return function;
  ir::Builder builder(function);
  builder.setOrigin(0);
  unit.banks.setStackTop(function.machineStackTop.value());
  RoutineLowering(unit, index, builder, function).run();
  flagAlignedBarriers(routine, function);
  return function;
}

/// For each routine, whether the kernel reaches it with no pointer.
std::vector<bool> findDirectlyCalled(const std::vector<Routine>& routines) {
  std::vector<bool> called(routines.size());
  called[0] = true;
  for (std::vector<u32> open{0}; !open.empty();) {
    const Routine& routine = routines[open.back()];
    open.pop_back();
    for (const FlowNode& node : routine.nodes) {
      if (node.control.kind != Kind::Call || called[node.callees[0]]) continue;
      called[node.callees[0]] = true;
      open.push_back(node.callees[0]);
    }
  }
  return called;
}

}  // namespace

LoweredKernel translate(Code& code, const Entry& entry, const LowerOptions& options) {
  const Family& family = familyOf(entry.architecture);
  const std::vector<Routine> routines = findRoutines(code, family, entry.function);
  Unit unit{
      code, entry, options, family, routines, Convergence(routines), KernelBanks(code, entry)};
  unit.masks.resize(routines.size());
  unit.usesStack = setsUpStack(routines[0]) && outgrowsCountedStack(unit);

  const std::vector<bool> direct = findDirectlyCalled(routines);
  std::vector<ir::Function> functions;
  for (u32 index = 0; index < routines.size(); ++index) {
    try {
      functions.push_back(lowerRoutine(unit, index));
    } catch (const CodeError& error) {
      if (direct[index]) throw;
      functions.push_back(trapping(unit, routines[index].function, error));
    }
  }
  dropUnreadGroups(functions, unit.masks);
  functions[0].frameBytes = entry.function.frameBytes;
  if (unit.usesStack) ir::useStack(functions[0]);
  ir::LinkOptions linking;
  if (unit.convergence.inlinesAll()) linking.sizeBudget = ~u32{0};
  LoweredKernel result;
  result.program = ir::link(std::move(functions), linking);
  // It is no register of the guest's, and holds a group only where one is needed.
  for (ir::Register& reg : result.program.registers) {
    if (reg.name == kGroupName) reg.name.clear();
  }
  result.program.files = code.files();
  result.program.sharedBytes = entry.sharedBytes + unit.banks.trailingSharedBytes();
  if (result.program.usesTmem) result.program.tmemPairBarrier = entry.tmemPairBarrier;
  result.banks = options.marks ? unit.banks.takeAll() : unit.banks.takeIndexed();
  return result;
}

}  // namespace margay::sass
