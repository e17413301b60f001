#include "emulator/ir/link/stack_frames.h"

#include <algorithm>
#include <utility>

#include "emulator/base/code_error.h"
#include "emulator/ir/analysis/live_registers.h"

namespace margay::ir {
namespace {

/// Bounds the code that saving adds to one function.
constexpr size_t kMaxSaves = size_t{1} << 21;

/// Moves the entry's code to a new block, and has `emit` write what runs before it.
template <class Emit>
void addPrologue(Function& function, Emit emit) {
  Builder builder(function);
  const BlockId oldEntry = builder.newBlock();
  std::swap(function.blocks[0], function.blocks[oldEntry]);
  for (Block& block : function.blocks) {
    std::ranges::replace(block.end.targets, BlockId{0}, oldEntry);
  }
  if (!function.origins.empty()) builder.setOrigin(0);
  emit(builder);
  builder.jump(oldEntry);
}

void restoreOnReturn(Function& function, Operand reg) {
  Builder builder(function);
  const Operand onEntry = builder.reg(RegClass::B32);
  addPrologue(function, [&](Builder& prologue) { prologue.assign(onEntry, reg); });
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    if (function.blocks[id].end.kind != Terminator::Kind::Return) continue;
    builder.moveTo(id);
    builder.setOrigin(function.blocks[id].end.origin);
    builder.assign(reg, onEntry);
  }
}

/// A call that ends its block, which jumps to a block that nothing else leads to.
struct CallSite {
  BlockId block;
  std::vector<Operand> live;  ///< After the call.
};

std::vector<CallSite> isolateCalls(Function& function, const std::function<bool(u32)>& reenters) {
  Builder builder(function);
  std::vector<CallSite> sites;
  const auto blockCount = static_cast<BlockId>(function.blocks.size());
  for (BlockId id = 0; id < blockCount; ++id) {
    Block original = std::exchange(function.blocks[id], {});
    builder.moveTo(id);
    for (Inst& inst : original.insts) {
      const bool splits = inst.op == Op::Call && reenters(inst.mods.aux);
      function.blocks[builder.block()].insts.push_back(std::move(inst));
      if (!splits) continue;
      sites.push_back({builder.block()});
      const BlockId rest = builder.newBlock();
      builder.jump(rest);
      builder.moveTo(rest);
    }
    function.blocks[builder.block()].end = original.end;
  }
  return sites;
}

void findLive(const Function& function, Operand alsoLive, const Stack& stack,
              std::vector<CallSite>& sites) {
  std::vector<Operand> returned = function.results;
  returned.push_back(alsoLive);
  const LiveRegisters live(function, returned);
  size_t saves = 0;
  for (CallSite& site : sites) {
    for (const RegId reg : live.at(function.blocks[site.block].end.targets[0])) {
      if (reg == stack.pointer.id() || reg == stack.floor.id() || reg == stack.room.id()) continue;
      if (function.sharesRegister(reg)) continue;
      if (function.machineStackTop && reg == function.machineStackTop->id()) continue;
      site.live.push_back(Operand::reg(function.registers[reg].cls, reg));
    }
    if ((saves += site.live.size()) > kMaxSaves) {
      throw CodeError(CodeError::Kind::Unsupported,
                      "too many registers are live across the recursive calls of " + function.name);
    }
  }
}

Mods slotMods(Operand reg) {
  return {.type = reg.cls == RegClass::B64 ? Type::U64 : Type::U32, .space = Space::Local};
}

/// It errs low, by a word for each of the guest's registers however wide, so that a kernel which
/// fits a GPU's stack fits here.
u32 bytesOnGpu(const Function& function, GpuFrame frame, const std::vector<Operand>& saved) {
  if (frame.exact) return frame.bytes;
  const auto words = std::ranges::count_if(saved, [&](const Operand& reg) {
    return reg.cls != RegClass::Pred && !function.registers[reg.id()].name.empty();
  });
  return alignUp(frame.bytes + static_cast<u32>(words) * 4, kStackAlignment);
}

void saveAround(Function& function, const Stack& stack, CallSite& site, GpuFrame frame,
                const std::function<GpuFrame(u32)>& frameOf) {
  Builder builder(function);
  Inst call = std::move(function.blocks[site.block].insts.back());
  function.blocks[site.block].insts.pop_back();
  const BlockId rest = function.blocks[site.block].end.targets[0];
  builder.moveTo(site.block);
  builder.setOrigin(call.origin);

  std::vector<Operand>& saved = site.live;
  std::vector<Operand> results = call.dsts;
  std::ranges::sort(results, {}, &Operand::bits);
  std::erase_if(saved, [&](const Operand& reg) {
    return std::ranges::binary_search(results, reg.bits, {}, &Operand::bits);
  });
  // With the wide ones first, every slot is aligned.
  std::stable_partition(saved.begin(), saved.end(),
                        [](const Operand& reg) { return reg.cls == RegClass::B64; });
  std::vector<u32> offsets{0};
  for (const Operand& reg : saved)
    offsets.push_back(offsets.back() + bitsOf(slotMods(reg).type) / 8);
  // Even a call that saves nothing takes room, so that endless recursion overflows.
  const Operand bytes = imm32(alignUp(std::max(offsets.back(), 1U), kStackAlignment));

  const Operand onGpu = imm32(bytesOnGpu(function, frame, saved));
  if (!function.machineStackTop) takeRoom(builder, stack, onGpu, frameOf(call.mods.aux).bytes);
  growStack(builder, stack, bytes, kStackAlignment);
  for (size_t slot = 0; slot < saved.size(); ++slot) {
    const Operand reg = saved[slot];
    const Operand word = reg.cls == RegClass::Pred ? builder.select(reg, imm32(1), imm32(0)) : reg;
    builder.emit(Op::Store, slotMods(reg), {}, {stack.pointer, imm32(offsets[slot]), word});
  }
  builder.emit(Op::Call, call.mods, std::move(call.dsts), std::move(call.srcs));
  for (size_t slot = 0; slot < saved.size(); ++slot) {
    const Operand reg = saved[slot];
    const Operand word =
        builder.value(Op::Load, slotMods(reg), {stack.pointer, imm32(offsets[slot])});
    builder.assign(reg, reg.cls == RegClass::Pred
                            ? builder.compare(Compare::Ne, Type::U32, word, imm32(0))
                            : word);
  }
  builder.emit(Op::Add, {.type = Type::U32}, {stack.pointer}, {stack.pointer, bytes});
  if (!function.machineStackTop)
    builder.emit(Op::Add, {.type = Type::U32}, {stack.room}, {stack.room, onGpu});
  builder.jump(rest);
}

}  // namespace

void moveFrameToStack(Function& function) {
  if (function.frameAddresses.empty()) return;
  const Stack stack = useStack(function);
  addPrologue(function, [&](Builder& builder) {
    growStack(builder, stack, imm32(function.frameBytes), function.frameAlignment);
    for (const auto& [reg, addend] : std::exchange(function.frameAddresses, {})) {
      const Operand base = reg.cls == RegClass::B64
                               ? builder.extend(Type::U64, Type::U32, stack.pointer)
                               : stack.pointer;
      builder.emit(Op::Add, {.type = typeOf(reg.cls)}, {reg},
                   {base, Operand::imm(reg.cls, addend)});
    }
  });
}

void restoreStackOnReturn(Function& function) {
  if (function.stack) restoreOnReturn(function, function.stack->pointer);
  if (function.allocates) restoreOnReturn(function, useStack(function).room);
}

void saveAroundCalls(Function& function, Operand alsoLive, const std::function<bool(u32)>& reenters,
                     GpuFrame frame, const std::function<GpuFrame(u32)>& frameOf) {
  const Stack stack = useStack(function);
  std::vector<CallSite> sites = isolateCalls(function, reenters);
  findLive(function, alsoLive, stack, sites);
  for (CallSite& site : sites) saveAround(function, stack, site, frame, frameOf);
}

}  // namespace margay::ir
