// Barriers of a warp, a block and a cluster, and the other ways in which a thread waits.
#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/opcodes.h"

namespace margay::ptx {
namespace {

using ir::BarrierMode;
using ir::Op;
using enum ir::MemoryOrder;

void lowerClusterBarrier(Context& context) {
  if (context.take("arrive")) {
    const ir::MemoryOrder order = takeOrder(context, {Release, Relaxed}).value_or(Release);
    return context.builder().emit(Op::ClusterArrive, {.ordering = {order, ir::Scope::Cluster}}, {},
                                  {});
  }
  context.require("wait");
  context.take("acquire");
  context.builder().emit(Op::ClusterWait, {.ordering = {Acquire, ir::Scope::Cluster}}, {}, {});
}

/// The barrier's number and its count of threads, from operand `first` on.
std::vector<ir::Operand> readBarrier(Context& context, size_t first, bool counted) {
  const ir::Operand id = context.read(first, Type::U32);
  if (!id.isReg && id.bits >= kBarrierCount) {
    context.fail(context.operand(first), "a barrier's number must be below 16");
  }
  const ir::Operand threads = counted ? context.read(first + 1, Type::U32) : ir::imm32(0);
  if (!threads.isReg && threads.bits % kWarpSize != 0) {
    context.fail(context.operand(first + 1), "the count of threads must be a multiple of 32");
  }
  return {id, threads};
}

void lowerReducingBarrier(Context& context, u16 flags) {
  static constexpr Choice<BarrierMode> kModes[] = {
      {"popc", BarrierMode::Popc}, {"and", BarrierMode::And}, {"or", BarrierMode::Or}};
  const BarrierMode mode = context.require(kModes, "a reduction");
  const Type type = context.takeType({mode == BarrierMode::Popc ? Type::U32 : Type::Pred});
  const bool counted = context.operandCount() > 3;
  std::vector<ir::Operand> srcs = readBarrier(context, 1, counted);
  srcs.push_back(context.read(counted ? 3 : 2, Type::Pred));
  const ir::Operand result = context.builder().reg(ir::classOf(irType(type)));
  context.builder().emit(Op::Barrier, {.flags = flags, .aux = static_cast<u32>(mode)}, {result},
                         std::move(srcs));
  context.write(0, type, result);
}

void lowerBlockBarrier(Context& context, u16 flags) {
  static constexpr Choice<BarrierMode> kModes[] = {{"sync", BarrierMode::Sync},
                                                   {"arrive", BarrierMode::Arrive}};
  context.take("cta");
  if (context.take("red")) return lowerReducingBarrier(context, flags);
  const BarrierMode mode = context.require(kModes, "'.sync', '.arrive' or '.red'");
  const bool counted = mode == BarrierMode::Arrive || context.operandCount() > 1;
  context.builder().emit(Op::Barrier, {.flags = flags, .aux = static_cast<u32>(mode)}, {},
                         readBarrier(context, 0, counted));
}

void lowerBar(Context& context) {
  if (!context.take("warp")) return lowerBlockBarrier(context, ir::kAligned);
  context.require("sync");
  context.builder().emit(Op::WarpSync, {}, {}, {context.read(0, Type::B32)});
}

void lowerBarrier(Context& context) {
  const u16 flags = context.take("aligned") ? ir::kAligned : u16{0};
  context.take("cluster") ? lowerClusterBarrier(context) : lowerBlockBarrier(context, flags);
}

void lowerSleep(Context& context) {
  context.builder().emit(Op::Sleep, {}, {}, {context.read(0, context.takeType({Type::U32}))});
}

/// A grid starts only once those that it depends on have ended, so there is nothing to wait for.
void lowerGridDependency(Context& context) {
  if (context.takeAny({"wait", "launch_dependents"}).empty()) {
    context.failMissing("'.wait' or '.launch_dependents'");
  }
}

constexpr Opcode kOpcodes[] = {
    {"bar", lowerBar},
    {"barrier", lowerBarrier},
    {"nanosleep", lowerSleep},
    {"griddepcontrol", lowerGridDependency},
};

}  // namespace

std::span<const Opcode> barrierOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
