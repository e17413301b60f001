#include "emulator/recipes/grid_groups.h"

#include <algorithm>

#include "emulator/recipes/specials.h"
#include "emulator/recipes/transfers.h"

namespace margay::ir::recipes {
namespace {

using Arguments = std::span<const Operand>;

constexpr u32 kGridScope = 1;
constexpr u32 kErrorUnknown = 999;
/// A handle is the address of the launch's workspace, whose second word is the barrier. The inline
/// grid_group::sync uses that word too: the arrivals of one round add up to its top bit.
constexpr u32 kBarrierOffset = 4;
constexpr u32 kPhaseBit = 1U << 31;

Expr rank(Builder& builder, Special index, Special size) {
  Expr sum = special(builder, index, 2);
  for (const u32 axis : {1U, 0U}) {
    sum = sum * special(builder, size, axis);
    sum = sum + special(builder, index, axis);
  }
  return sum;
}

Expr threadRank(Builder& builder) { return rank(builder, Special::TidX, Special::BlockDimX); }
Expr blockRank(Builder& builder) { return rank(builder, Special::BlockIdX, Special::GridDimX); }

Expr isValid(Builder& builder, Operand handle) {
  return Expr(builder, Type::U64, handle).compare(Compare::Ne, 0);
}

Operand errorUnless(Builder& builder, const Expr& valid) {
  return builder.select(valid.operand(), imm32(0), imm32(kErrorUnknown));
}

/// One thread of each block does this.
void meetOtherBlocks(Builder& builder, Operand handle) {
  const Mods fence{.ordering = {MemoryOrder::SeqCst}};
  const Mods add{.type = Type::U32,
                 .space = Space::Global,
                 .ordering = {MemoryOrder::Relaxed},
                 .aux = static_cast<u32>(AtomicOp::Add)};
  const Mods poll{.type = Type::U32, .space = Space::Global, .ordering = {MemoryOrder::Relaxed}};
  const Expr blocks = volume(builder, Special::GridDimX);
  const Expr share = equal(blockRank(builder), 0).select(blocks.like(kPhaseBit + 1) - blocks, 1);
  builder.emit(Op::Fence, fence, {}, {});
  const Operand before =
      builder.value(Op::Atomic, add, {handle, imm32(kBarrierOffset), share.operand()});
  const BlockId again = builder.newBlock(), after = builder.newBlock();
  builder.jump(again);
  builder.moveTo(again);
  const Expr now = share.like(builder.value(Op::Load, poll, {handle, imm32(kBarrierOffset)}));
  builder.branch(equal((now ^ before) & kPhaseBit, 0).operand(), again, after);
  builder.moveTo(after);
  builder.emit(Op::Fence, fence, {}, {});
}

Operand getHandle(Builder& builder, Arguments arguments) {
  const Expr ofGrid = equal(Expr(builder, Type::U32, arguments[0]), kGridScope);
  return builder.select(ofGrid.operand(), builder.special(Special::GridWorkspace), imm64(0));
}

Operand synchronize(Builder& builder, Arguments arguments) {
  const auto meetOtherThreads = [&] {
    builder.emit(Op::Barrier, {.aux = static_cast<u32>(BarrierMode::Sync)}, {},
                 {imm32(0), imm32(0)});
  };
  const Expr valid = isValid(builder, arguments[0]);
  emitIf(builder, valid.operand(), [&] {
    meetOtherThreads();
    emitIf(builder, equal(threadRank(builder), 0).operand(),
           [&] { meetOtherBlocks(builder, arguments[0]); });
    meetOtherThreads();
  });
  return errorUnless(builder, valid);
}

/// The first two arguments point to a figure for threads and one for grids. A GPU gives 1 both for
/// the number of grids and for this one's rank.
Operand report(Builder& builder, Arguments arguments, const Expr& threads) {
  const Expr valid = isValid(builder, arguments[2]);
  const auto store = [&](Operand address, const Expr& figure) {
    builder.emit(Op::Store, {.type = Type::U32}, {},
                 {address, imm32(0), valid.select(figure, 0).operand()});
  };
  store(arguments[0], threads);
  store(arguments[1], threads.like(1));
  return errorUnless(builder, valid);
}

Operand getSize(Builder& builder, Arguments arguments) {
  const Expr blocks = volume(builder, Special::GridDimX);
  return report(builder, arguments, blocks * volume(builder, Special::BlockDimX));
}

Operand getRank(Builder& builder, Arguments arguments) {
  const Expr first = blockRank(builder) * volume(builder, Special::BlockDimX);
  return report(builder, arguments, first + threadRank(builder));
}

constexpr GridCall kCalls[] = {
    {"cudaCGGetIntrinsicHandle", "w", "l", getHandle},
    {"cudaCGSynchronize", "lw", "w", synchronize},
    {"cudaCGSynchronizeGrid", "lw", "w", synchronize},
    {"cudaCGGetSize", "lll", "w", getSize},
    {"cudaCGGetRank", "lll", "w", getRank},
};

}  // namespace

const GridCall* findGridCall(std::string_view symbol) {
  const auto* found = std::ranges::find(kCalls, symbol, &GridCall::name);
  return found != std::end(kCalls) ? found : nullptr;
}

}  // namespace margay::ir::recipes
