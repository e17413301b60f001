// Atomics and fences. Shared memory belongs to one worker at a time, so it needs no locked access.
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/lane_memory.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/x86/wide_access.h"
#include "emulator/semantics/evaluate.h"

namespace margay::machine {
namespace {

template <class T>
T apply(const WarpOp& op, const ir::Mods& mods, u32 lane, T old) {
  const u64 operand = op.src(2, lane);
  if (mods.as<ir::AtomicOp>() == ir::AtomicOp::Add && !ir::isFloat(mods.type))
    return static_cast<T>(old + operand);
  return static_cast<T>(
      semantics::combine(mods, old, operand, op.srcCount() > 3 ? op.src(3, lane) : 0));
}

template <class T>
void atomic(const WarpOp& op) {
  LaneMemory memory(op, sizeof(T), Access::Update);
  ir::Mods mods = op.mods();
  std::array<T, kWarpSize> found;
  for (LaneMask left = op.mask(); left != 0;) {
    const u32 first = firstLane(left);
    const u64 address = memory.address(first);
    // Consecutive lanes with one address, as at a counter, share one locked instruction.
    LaneMask run = LaneMask{1} << first;
    std::byte* host = memory.find(address);
    if (host == nullptr) {
      host = op.locate(first, op.mods().space, address, sizeof(T), Access::Update);
    } else {
      for (u32 lane : Lanes(left & ~run)) {
        if (memory.address(lane) != address) break;
        run |= LaneMask{1} << lane;
      }
    }
    left &= ~run;
    mods.space = resolve(op.mods().space, address).space;
    const auto applyRun = [&](T word) {
      for (u32 lane : Lanes(run)) {
        found[lane] = word;
        word = apply(op, mods, lane, word);
      }
      return word;
    };
    T& word = *reinterpret_cast<T*>(host);
    if (mods.space == ir::Space::Shared) {
      word = applyRun(word);
    } else {
      const std::atomic_ref<T> shared(word);
      for (T old = shared.load(); !shared.compare_exchange_weak(old, applyRun(old));) {
      }
    }
  }
  if (op.dstCount() == 0) return;
  for (u32 lane : op.lanes()) op.setDst(0, lane, found[lane]);
}

void atomicQuad(const WarpOp& op) {
  for (u32 lane : op.lanes()) {
    auto& word = *reinterpret_cast<Quad*>(
        op.locate(lane, op.mods().space, op.address(0, lane), sizeof(Quad), Access::Update));
    const Quad operand{op.src(2, lane), op.src(3, lane)};
    Quad old = operand;
    if (op.mods().as<ir::AtomicOp>() == ir::AtomicOp::Cas) {
      compareExchange(word, old, {op.src(4, lane), op.src(5, lane)});
    } else {
      while (!compareExchange(word, old, operand)) {
      }
    }
    op.setDst(0, lane, old.low);
    op.setDst(1, lane, old.high);
  }
}

}  // namespace

Handler atomicHandler(const ir::Inst& inst) {
  if (inst.dsts.size() == 2) return atomicQuad;
  const u32 bits = ir::bitsOf(inst.mods.type);
  return bits == 16 ? atomic<u16> : bits == 32 ? atomic<u32> : atomic<u64>;
}

void fence(const WarpOp& op) {
  if (op.mods().ordering.scope >= ir::Scope::Device)
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace margay::machine
