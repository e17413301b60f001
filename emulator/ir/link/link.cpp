#include "emulator/ir/link/link.h"

#include <fmt/core.h>

#include <deque>
#include <map>

#include "emulator/base/code_error.h"
#include "emulator/ir/link/call_graph.h"
#include "emulator/ir/link/stack_frames.h"

namespace margay::ir {
namespace {

constexpr u32 kMachineStackAlignment = 16;

/// One copy of a function in the program.
struct Instance {
  u32 function = 0;
  std::vector<Operand> registers;  ///< What each of the function's registers became.
  BlockId firstBlock = 0;
  OriginId firstOrigin = 0;
  BlockId returnBlock = 0;  ///< Where its Returns jump.

  Operand map(Operand operand) const { return operand.isReg ? registers[operand.id()] : operand; }
  std::vector<Operand> map(std::vector<Operand> operands) const {
    for (Operand& operand : operands) operand = map(operand);
    return operands;
  }
  OriginId mapOrigin(OriginId origin) const {
    return origin == kNone ? kNone : firstOrigin + origin;
  }
};

/// A function that is not inlined.
struct Subroutine {
  Operand returnSite;  ///< One of the function's own registers.
  std::optional<Instance> instance;
  std::vector<std::pair<u64, BlockId>> sites;
};

class Linker {
 public:
  Linker(std::vector<Function> functions, const LinkOptions& options)
      : functions_(std::move(functions)),
        graph_(functions_),
        inlined_(chooseInlined(functions_, graph_, options.sizeBudget)),
        frames_(layOutFrames(functions_, graph_, options.reservedLocalBytes)),
        subroutines_(functions_.size()),
        gpuFrameBytes_(options.gpuFrameBytes),
        gpuFrames_(functions_.size()),
        builder_(program_) {}

  Program run() {
    program_.name = functions_[0].name;
    for (const Function& function : functions_) program_.functions.push_back(function.name);
    if (frames_.bytes > kMaxLocalBytes) {
      throw CodeError(CodeError::Kind::BadPtx,
                      fmt::format("{} needs {} bytes of local memory a thread; the limit is {}",
                                  program_.name, frames_.bytes, kMaxLocalBytes));
    }
    program_.localBytes = static_cast<u32>(frames_.bytes);
    for (const std::vector<u32>& component : graph_.components()) {
      for (const u32 function : component) prepare(function);
    }
    // Local memory comes in multiples of this size, so the rounding needs no more of it.
    stackFloor_ = imm32(alignUp(program_.localBytes, kMachineStackAlignment));
    if (program_.usesStack) startStack();

    // The kernel's returnBlock stays as it is made, an exit.
    builder_.jump(instantiate(0, kNone).firstBlock);
    for (; !pending_.empty(); pending_.pop_front()) copyBlocks(pending_.front());
    for (Subroutine& subroutine : subroutines_) finish(subroutine);
    return std::move(program_);
  }

 private:
  void prepare(u32 index) {
    Function& function = functions_[index];
    const bool recursive = graph_.isRecursive(index);
    hasRecursion_ |= recursive;
    if (recursive) moveFrameToStack(function);
    if (index != 0) restoreStackOnReturn(function);
    if (!inlined_[index]) subroutines_[index].returnSite = Builder(function).reg(RegClass::B32);
    if (recursive) {
      saveAroundCalls(
          function, subroutines_[index].returnSite,
          [&](u32 callee) { return graph_.reenters(index, callee); }, gpuFrame(index),
          [&](u32 callee) { return gpuFrame(callee); });
    }
    program_.usesStack |= function.stack.has_value();
  }

  std::optional<u32> knownGpuFrame(u32 index) const {
    return gpuFrameBytes_ ? gpuFrameBytes_(functions_[index].name) : std::nullopt;
  }

  GpuFrame gpuFrame(u32 index) {
    constexpr u32 kReturnAddressBytes = 8;
    std::optional<GpuFrame>& frame = gpuFrames_[index];
    if (!frame) {
      const std::optional<u32> known = knownGpuFrame(index);
      frame = {known.value_or(functions_[index].frameBytes + kReturnAddressBytes),
               known.has_value()};
    }
    return *frame;
  }

  /// A GPU's stack has the size of the device's limit, or what the compiler counted if that is
  /// more.
  void startStack() {
    if (!functions_[0].origins.empty()) builder_.setOrigin(0);
    const auto apply = [&](Op op, Operand a, u32 b) {
      return builder_.value(op, Type::U32, {a, imm32(b)});
    };
    // The estimate errs low: the frames of other functions need not be live during a recursion.
    const Function& kernel = functions_[0];
    const u32 counted =
        knownGpuFrame(0).value_or(kernel.machineStackTop ? program_.localBytes : kernel.frameBytes);
    const u32 fixed = program_.localBytes = alignUp(program_.localBytes, kMachineStackAlignment);
    stackPointer_ = builder_.special(Special::LocalBytes);
    const Operand limit = apply(Op::Div, apply(Op::Sub, stackPointer_, fixed), kStackSlack);
    const Operand size = apply(Op::Max, limit, alignUp(counted, kMachineStackAlignment));
    stackRoom_ = apply(Op::Sub, size, counted);
    // Machine code keeps its own stack from address 0, below the one that the linker uses.
    stackFloor_ = kernel.machineStackTop ? size : imm32(fixed);
  }

  /// Makes room for a copy, and queues the copying of its code.
  const Instance& instantiate(u32 index, OriginId caller) {
    const Function& function = functions_[index];
    Instance& instance = pending_.emplace_back(Instance{index, mapRegisters(index)});
    instance.firstBlock = static_cast<BlockId>(program_.blocks.size());
    program_.blocks.resize(program_.blocks.size() + function.blocks.size());
    instance.returnBlock = builder_.newBlock();
    instance.firstOrigin = static_cast<OriginId>(program_.origins.size());
    for (Origin origin : function.origins) {
      origin.function = index;
      origin.caller = origin.caller == kNone ? caller : instance.mapOrigin(origin.caller);
      program_.origins.push_back(std::move(origin));
    }
    return instance;
  }

  std::vector<Operand> mapRegisters(u32 index) {
    const Function& function = functions_[index];
    std::vector<Operand> mapped;
    mapped.reserve(function.registers.size());
    for (RegId id = 0; id < function.registers.size(); ++id) {
      const Register& reg = function.registers[id];
      Operand own;
      Operand& slot = function.sharesRegister(id) ? sharedRegisters_[reg.name] : own;
      if (!slot.isReg) slot = builder_.reg(reg.cls, reg.name);
      mapped.push_back(slot);
    }
    if (function.machineStackTop) mapped[function.machineStackTop->id()] = stackFloor_;
    for (const auto& [reg, addend] : function.frameAddresses) {
      mapped[reg.id()] = Operand::imm(reg.cls, frames_.addresses[index] + addend);
    }
    if (function.stack) {
      mapped[function.stack->pointer.id()] = stackPointer_;
      mapped[function.stack->floor.id()] = stackFloor_;
      mapped[function.stack->room.id()] = stackRoom_;
    }
    return mapped;
  }

  void copyBlocks(const Instance& instance) {
    BlockId id = instance.firstBlock;
    for (const Block& block : functions_[instance.function].blocks) {
      builder_.moveTo(id++);
      for (const Inst& inst : block.insts) {
        Inst copy{inst.op, inst.mods, instance.map(inst.dsts), instance.map(inst.srcs),
                  instance.mapOrigin(inst.origin)};
        if (hasRecursion_ && info(inst.op).kind == OpKind::Collective)
          copy.mods.flags |= kReentrant;
        if (inst.op == Op::Call) {
          expandCall(copy);
        } else {
          program_.blocks[builder_.block()].insts.push_back(std::move(copy));
        }
      }
      copyEnd(instance, block.end);
    }
  }

  void copyEnd(const Instance& instance, const Terminator& end) {
    builder_.setOrigin(instance.mapOrigin(end.origin));
    const BlockId first = instance.firstBlock;
    switch (end.kind) {
      case Terminator::Kind::Exit: return builder_.exit();
      case Terminator::Kind::Return: return builder_.jump(instance.returnBlock);
      case Terminator::Kind::Jump: return builder_.jump(first + end.targets[0]);
      case Terminator::Kind::Branch:
        return builder_.branch(instance.map(end.condition), first + end.targets[0],
                               first + end.targets[1]);
    }
  }

  void expandCall(const Inst& call) {
    builder_.setOrigin(call.origin);
    if (inlined_[call.mods.aux]) {
      const Instance& callee = instantiate(call.mods.aux, call.origin);
      transfer(call, callee, callee.returnBlock);
      return;
    }
    Subroutine& subroutine = subroutines_[call.mods.aux];
    if (!subroutine.instance) subroutine.instance = instantiate(call.mods.aux, kNone);
    const auto site = static_cast<u32>(subroutine.sites.size());
    subroutine.sites.emplace_back(site, builder_.newBlock());
    builder_.assign(subroutine.instance->map(subroutine.returnSite), imm32(site));
    transfer(call, *subroutine.instance, subroutine.sites.back().second);
  }

  /// Passes the arguments and jumps, then takes the results in `resume`, where it leaves off.
  void transfer(const Inst& call, const Instance& callee, BlockId resume) {
    const Function& function = functions_[callee.function];
    // A function that calls itself has the same registers on both sides.
    const bool mayOverlap = !inlined_[callee.function];
    assignAll(callee.map(function.parameters), call.srcs, mayOverlap);
    builder_.jump(callee.firstBlock);
    builder_.moveTo(resume);
    assignAll(call.dsts, callee.map(function.results), mayOverlap);
  }

  void assignAll(const std::vector<Operand>& dsts, std::vector<Operand> srcs, bool mayOverlap) {
    if (mayOverlap && srcs.size() > 1) {
      for (Operand& src : srcs) src = builder_.value(Op::Mov, typeOf(src.cls), {src});
    }
    for (size_t index = 0; index < dsts.size(); ++index) builder_.assign(dsts[index], srcs[index]);
  }

  void finish(Subroutine& subroutine) {
    if (!subroutine.instance) return;
    const Instance& instance = *subroutine.instance;
    builder_.moveTo(instance.returnBlock);
    builder_.setOrigin(functions_[instance.function].origins.empty() ? kNone
                                                                     : instance.firstOrigin);
    const BlockId last = subroutine.sites.back().second;
    subroutine.sites.pop_back();
    builder_.dispatch(instance.map(subroutine.returnSite), std::move(subroutine.sites), last);
  }

  std::vector<Function> functions_;
  CallGraph graph_;
  std::vector<bool> inlined_;
  FrameLayout frames_;
  std::vector<Subroutine> subroutines_;
  bool hasRecursion_ = false;
  decltype(LinkOptions::gpuFrameBytes) gpuFrameBytes_;
  std::vector<std::optional<GpuFrame>> gpuFrames_;
  Program program_;
  Builder builder_;
  Operand stackPointer_, stackFloor_, stackRoom_;
  std::map<std::string, Operand> sharedRegisters_;
  std::deque<Instance> pending_;
};

}  // namespace

Program link(std::vector<Function> functions, const LinkOptions& options) {
  Program program = Linker(std::move(functions), options).run();
  program.usesTmem = std::ranges::any_of(program.blocks, [](const Block& block) {
    return std::ranges::count(block.insts, Op::TmemAllocate, &Inst::op) != 0;
  });
  return program;
}

}  // namespace margay::ir
