// Special registers, clocks, traps and the driver's services.
#include <chrono>

#include "emulator/machine/engine.h"
#include "emulator/machine/observer.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/shuffling.h"
#include "emulator/machine/state.h"
#include "emulator/machine/x86/host_features.h"

namespace margay::machine {
namespace {

using ir::Special;

u32 axisOf(Special which, Special x) { return static_cast<u32>(which) - static_cast<u32>(x); }

class LaneCaller final : public Caller {
 public:
  LaneCaller(const WarpOp& op, u32 lane) : op_(op), lane_(lane) {}

  Dim3 threadId() const override { return machine::threadId(op_.warp(), lane_); }
  Dim3 blockId() const override { return op_.warp().block->id; }
  void read(DevicePtr address, std::span<std::byte> into) override {
    accessing_ = true;
    for (size_t i = 0; i < into.size(); ++i)
      op_.read(lane_, ir::Space::Generic, address + i, into.subspan(i, 1));
    accessing_ = false;
  }
  void write(DevicePtr address, std::span<const std::byte> from) override {
    accessing_ = true;
    for (size_t i = 0; i < from.size(); ++i)
      op_.write(lane_, ir::Space::Generic, address + i, from.subspan(i, 1));
    accessing_ = false;
  }

  /// Whether an access threw, in which case the fault already names its place.
  bool faulted() const { return accessing_; }

 private:
  const WarpOp& op_;
  u32 lane_;
  bool accessing_ = false;
};

}  // namespace

u64 blockSpecial(const Block& block, Special which) {
  const Cluster& cluster = *block.cluster;
  const Launch& launch = *cluster.launch;
  switch (which) {
    case Special::BlockDimX:
    case Special::BlockDimY:
    case Special::BlockDimZ: return launch.block[axisOf(which, Special::BlockDimX)];
    case Special::BlockIdX:
    case Special::BlockIdY:
    case Special::BlockIdZ: return block.id[axisOf(which, Special::BlockIdX)];
    case Special::GridDimX:
    case Special::GridDimY:
    case Special::GridDimZ: return launch.grid[axisOf(which, Special::GridDimX)];
    case Special::ClusterDimX:
    case Special::ClusterDimY:
    case Special::ClusterDimZ: return launch.cluster[axisOf(which, Special::ClusterDimX)];
    case Special::SmId: return (cluster.sm + block.rank) % launch.smCount;
    case Special::SmCount: return launch.smCount;
    case Special::WarpsPerSm: return launch.warpsPerSm;
    case Special::ExplicitCluster: return launch.explicitCluster ? 1 : 0;
    case Special::DynamicSharedBytes: return launch.dynamicSharedBytes;
    case Special::LocalBytes: return cluster.localBytes;
    case Special::GridId: return launch.gridId;
    case Special::GridWorkspace: return launch.gridWorkspace;
    default: return 0;
  }
}

namespace {

void readSpecial(const WarpOp& op) {
  const auto which = op.mods().as<Special>();
  const Warp& warp = op.warp();
  if (which <= Special::TidZ) {
    const auto& ids = warp.block->cluster->threadIds[axisOf(which, Special::TidX)];
    commit(op.dstRow<u32>(0), &ids[warp.index * kWarpSize], op.mask());
  } else if (which == Special::LaneId) {
    for (u32 lane : op.lanes()) op.setDst(0, lane, lane);
  } else {
    broadcast(op, 0, which == Special::WarpId ? warp.index : blockSpecial(*warp.block, which));
  }
}

}  // namespace

Handler specialHandler(const ir::Inst& /*inst*/) { return vectorised<readSpecial>(); }

void readClock(const WarpOp& op) {
  const Shuffling* shuffling = op.launch().shuffling;
  const bool global = op.mods().aux != 0;
  const std::chrono::nanoseconds time = shuffling != nullptr ? shuffling->clock.read()
                                        : global
                                            ? std::chrono::system_clock::now().time_since_epoch()
                                            : std::chrono::steady_clock::now().time_since_epoch();
  const auto nanoseconds = static_cast<u64>(time.count());
  if (global) return broadcast(op, 0, nanoseconds);
  broadcast(op, 0, 2 * nanoseconds - nanoseconds / 50);  // The 1.98 GHz that the device reports.
}

void readActiveMask(const WarpOp& op) { broadcast(op, 0, op.mask()); }

void readLane(const WarpOp& op) {
  std::array<u64, kWarpSize> values{};
  for (u32 lane : op.lanes()) values[lane] = op.src(0, op.src32(1, lane) % kWarpSize);
  for (u32 lane : op.lanes()) op.setDst(0, lane, values[lane]);
}

void doNothing(const WarpOp& /*op*/) {}

void callService(const WarpOp& op) {
  Environment& device = *op.launch().environment;
  Observer* observer = op.launch().observer;
  const auto service = op.mods().as<ir::Service>();
  std::vector<u64> arguments(op.srcCount());
  for (u32 lane : op.lanes()) {
    for (u32 i = 0; i < op.srcCount(); ++i) arguments[i] = op.src(i, lane);
    LaneCaller caller(op, lane);
    try {
      const u64 result = observer != nullptr ? observer->call(device, service, arguments, caller)
                                             : device.call(service, arguments, caller);
      if (op.dstCount() != 0) op.setDst(0, lane, result);
    } catch (const Fault& fault) {
      if (caller.faulted()) throw;
      if (fault.kind() != Fault::Kind::Assert) op.fail(lane, fault.problem());
      if (op.mask() >> lane == 1) throw;  // Every lane prints its failed assertion first.
    }
  }
}

void cancelCluster(const WarpOp& op) {
  for (const u32 lane : op.lanes()) {
    const std::optional<u64> number = op.warp().block->cluster->parking->cancelCluster();
    const Dim3 corner = op.launch().cornerOf(number.value_or(0));
    op.setDst(0, lane, number ? 1 : 0);
    for (u32 axis = 0; axis < 3; ++axis) op.setDst(1 + axis, lane, corner[axis]);
  }
}

void trap(const WarpOp& op) {
  const u32 lane = firstLane(op.mask());
  switch (op.mods().as<ir::TrapKind>()) {
    case ir::TrapKind::StackOverflow: op.fail(lane, {Cause::StackOverflow});
    case ir::TrapKind::BadJump: op.fail(lane, {Cause::BadJump});
    case ir::TrapKind::NotMulticast: op.fail(lane, {Cause::NotMulticast});
    case ir::TrapKind::Breakpoint: op.fail(lane, {Cause::Breakpoint});
    default: op.fail(lane, {Cause::Trap});
  }
}

}  // namespace margay::machine
