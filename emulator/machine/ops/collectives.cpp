// Ops that exchange values between the lanes of a warp.
#include <limits>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/x86/avx2.h"
#include "emulator/machine/x86/host_features.h"
#include "emulator/semantics/evaluate.h"
#include "emulator/semantics/shuffle.h"

namespace margay::machine {
namespace {

/// Sets each lane's result to `function(lane, its live members)`.
template <class Function>
void mapMembers(const WarpOp& op, Function function) {
  std::array<u64, kWarpSize> results;
  for (u32 lane : op.lanes()) results[lane] = function(lane, op.src32(0, lane) & op.mask());
  for (u32 lane : op.lanes()) op.setDst(0, lane, results[lane]);
}

void ballot(const WarpOp& op) {
  const LaneMask votes = trueLanes(op.srcRow<u32>(1)) & op.mask();
  const u32* members = op.srcRow<u32>(0);
  alignas(32) u32 results[kWarpSize];
  for (u32 lane = 0; lane < kWarpSize; ++lane) results[lane] = votes & members[lane];
  commit(op.dstRow<u32>(0), results, op.mask());
}

void match(const WarpOp& op) {
  mapMembers(op, [&](u32 lane, LaneMask members) {
    LaneMask same = 0;
    for (u32 other : Lanes(members)) same |= LaneMask{op.src(1, other) == op.src(1, lane)} << other;
    return same;
  });
}

void redux(const WarpOp& op) {
  LaneMask reduced = 0;
  u64 total = 0;
  mapMembers(op, [&](u32 lane, LaneMask members) {
    members |= LaneMask{1} << lane;
    if (members != reduced) {
      reduced = members;
      total = op.src(1, firstLane(members));
      for (u32 other : Lanes(members & (members - 1)))
        total = semantics::combine(op.mods(), total, op.src(1, other), 0);
    }
    return total;
  });
}

template <class T>
[[gnu::flatten]] MARGAY_AVX2 void matchRows(const WarpOp& op) {
  const T* values = op.srcRow<T>(1);
  const u32* members = op.srcRow<u32>(0);
  alignas(32) u32 results[kWarpSize];
  for (u32 lane = 0; lane < kWarpSize; ++lane)
    results[lane] = avx2::lanesHolding(values, values[lane]) & members[lane] & op.mask();
  commit(op.dstRow<u32>(0), results, op.mask());
}

/// Mostly the active lanes are the members of each, and so have one result.
template <class T, T kNeutral, class Combine>
void reduceRow(const WarpOp& op) {
  const u32* members = op.srcRow<u32>(0);
  const T* values = op.srcRow<T>(1);
  LaneMask missing = 0;
  T total = kNeutral;
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    const u32 active = (op.mask() & kLaneBits<u32>[lane]) != 0 ? ~0U : 0;
    missing |= ~members[lane] & active;
    total = Combine{}(total, static_cast<T>(((values[lane] ^ kNeutral) & active) ^ kNeutral));
  }
  if ((missing & op.mask()) != 0) return redux(op);
  commitSame(op.dstRow<u32>(0), static_cast<u32>(total), op.mask());
}

template <class T>
Handler integerRedux(ir::AtomicOp how) {
  using Limits = std::numeric_limits<T>;
  using Least = decltype([](T a, T b) { return a < b ? a : b; });
  using Greatest = decltype([](T a, T b) { return a < b ? b : a; });
  switch (how) {
    case ir::AtomicOp::Add: return vectorised<reduceRow<u32, 0, std::plus<>>>();
    case ir::AtomicOp::And: return vectorised<reduceRow<u32, ~0U, std::bit_and<>>>();
    case ir::AtomicOp::Or: return vectorised<reduceRow<u32, 0, std::bit_or<>>>();
    case ir::AtomicOp::Xor: return vectorised<reduceRow<u32, 0, std::bit_xor<>>>();
    case ir::AtomicOp::Min: return vectorised<reduceRow<T, Limits::max(), Least>>();
    case ir::AtomicOp::Max: return vectorised<reduceRow<T, Limits::min(), Greatest>>();
    default: return redux;
  }
}

}  // namespace

void shuffle(const WarpOp& op) {
  const auto mode = op.mods().as<ir::ShuffleMode>();
  alignas(32) u32 values[kWarpSize] = {}, valid[kWarpSize] = {};
  for (u32 lane : op.lanes()) {
    const auto source =
        semantics::shuffleSource(mode, lane, op.srcRow<u32>(2)[lane], op.srcRow<u32>(3)[lane]);
    const u32 from = source.value_or(lane);
    values[lane] = hasLane(op.mask(), from) ? op.srcRow<u32>(1)[from] : 0;
    valid[lane] = source ? 1 : 0;
  }
  commit(op.dstRow<u32>(0), values, op.mask());
  commit(op.dstRow<u32>(1), valid, op.mask());
}

Handler syncHandler(const ir::Inst& inst) { return inst.dsts.empty() ? doNothing : readActiveMask; }

Handler ballotHandler(const ir::Inst& /*inst*/) { return vectorised<ballot>(); }

Handler matchHandler(const ir::Inst& inst) {
  if (!hostHasAvx2()) return match;
  return inst.srcs[1].cls == ir::RegClass::B64 ? matchRows<u64> : matchRows<u32>;
}

Handler reduxHandler(const ir::Inst& inst) {
  if (inst.mods.type == ir::Type::U32) return integerRedux<u32>(inst.mods.as<ir::AtomicOp>());
  return inst.mods.type == ir::Type::S32 ? integerRedux<s32>(inst.mods.as<ir::AtomicOp>()) : redux;
}

}  // namespace margay::machine
