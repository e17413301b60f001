// Barriers of a block and a cluster, fences, and the other ways in which a thread waits.
#include "emulator/sass/lower/address.h"
#include "emulator/sass/lower/opcodes.h"

namespace margay::sass {
namespace {

using ir::BarrierMode;
using ir::Op;
using enum ir::MemoryOrder;

/// The barrier's number and its count of threads. Where both are registers they are one, which has
/// the count in its upper half.
std::vector<ir::Operand> readBarrier(Context& context) {
  constexpr u32 kIdMask = 0xf, kCountMask = 0xfff;
  const bool inRegister = isRegister(context.peek().kind);
  const Expr id = context.source(Type::U32) & kIdMask;
  if (context.operandsLeft() == 0 || isPredicate(context.peek().kind))
    return {id.operand(), ir::imm32(0)};
  const u32 shift = inRegister && isRegister(context.peek().kind) ? 16 : 0;
  return {id.operand(), (context.source(Type::U32) >> shift & kCountMask).operand()};
}

void lowerBarrier(Context& context) {
  static constexpr Choice<BarrierMode> kPlain[] = {{"SYNC", BarrierMode::Sync},
                                                   {"ARV", BarrierMode::Arrive}};
  static constexpr Choice<BarrierMode> kReductions[] = {
      {"POPC", BarrierMode::Popc}, {"AND", BarrierMode::And}, {"OR", BarrierMode::Or}};
  context.ignore({"DEFER_BLOCKING"});
  std::vector<ir::Operand> sources = readBarrier(context);
  if (!context.take("RED")) {
    context.emit(Op::Barrier, {.aux = static_cast<u32>(context.require(kPlain))},
                 std::move(sources));
    return;
  }
  const BarrierMode mode = context.require(kReductions);
  const Type type = mode == BarrierMode::Popc ? Type::U32 : Type::Pred;
  sources.push_back(context.source(Type::Pred).operand());
  Expr outcome = context.expr(type, context.emit(Op::Barrier, {.aux = static_cast<u32>(mode)},
                                                 std::move(sources), 1, classOf(type))[0]);
  if (type == Type::Pred) outcome = outcome.select(context.constant(Type::U32, 1), 0);
  context.builder().assign(context.kernel().hidden(Hidden::BarrierResult), outcome.operand());
}

void lowerBarrierResult(Context& context) {
  context.require("RESULT");
  const Expr outcome = context.expr(
      Type::U32, context.builder().value(Op::Mov, Type::U32,
                                         {context.kernel().hidden(Hidden::BarrierResult)}));
  context.write(context.next(), outcome);
  context.write(context.nextPredicate(), outcome.compare(ir::Compare::Ne, 0));
}

template <Op kOp, ir::MemoryOrder kOrder>
void lowerClusterBarrier(Context& context) {
  context.emit(kOp, {.ordering = {kOrder, ir::Scope::Cluster}}, {});
}

void lowerMemoryBarrier(Context& context) {
  context.ignore({"ALL", "MMIO"});
  const std::optional<ir::Scope> scope = takeScope(context);
  if (!scope) context.failMissing("CTA");
  // Before Volta there is only the one kind, which PTX's membar is.
  const bool sequential = context.take("SC") || context.architecture() < kFirstVolta;
  context.emit(Op::Fence, {.ordering = {sequential ? SeqCst : AcqRel, *scope}}, {});
}

/// Every proxy is the same memory here, so a fence between them only keeps accesses in order.
void lowerProxyFence(Context& context) {
  context.require("VIEW");
  context.require("ASYNC");
  // This one waits for a warp's stores to tensor memory.
  if (context.take("T")) return void(context.emit(Op::ElidedWarpSync, {}, {}));
  const ir::Space space = context.take("G") ? ir::Space::Global : ir::Space::Generic;
  context.ignore({"S"});
  context.emit(Op::Fence,
               {.space = space, .ordering = {AcqRel, ir::Scope::Block}, .proxy = ir::Proxy::Async},
               {});
}

void lowerSleep(Context& context) {
  context.ignore({"RAND", "WARP", "SYNCS"});
  const Expr applies = context.read(context.nextPredicate(), Type::Pred);
  context.emit(Op::Sleep, {}, {applies.select(context.source(Type::U32), 0).operand()});
}

/// Every instruction is complete before the next begins, so the groups of copies that a scoreboard
/// counts matter only to tools. They may be of either kind. A set of scoreboards is waited for
/// whole.
void lowerDependencyBarrier(Context& context) {
  context.ignore({"LE", "ALL"});
  s64 pending = 0;
  while (context.operandsLeft() != 0) {
    const Operand& operand = context.next();
    pending = operand.kind == OperandKind::Integer ? operand.value : 0;
  }
  for (const u16 flags : {u16{0}, ir::kBulk})
    context.emit(Op::AsyncWait, {.flags = flags}, {ir::imm32(static_cast<u32>(pending))});
}

template <u16 kFlags>
void lowerCommit(Context& context) {
  context.emit(Op::AsyncCommit, {.flags = kFlags}, {});
}

/// Every thread has all the registers that it could ask for.
void lowerRegisterLimit(Context& context) {
  if (!context.take("DEALLOC")) context.require("TRY_ALLOC");
  context.require("CTAPOOL");
  context.write(context.nextPredicate(), context.constant(Type::Pred, 1));
  context.nextImmediate();
}

/// No performance counter ever counts.
void lowerTrigger(Context& context) {
  context.nextPredicate();
  context.nextImmediate();
}

/// From Volta, this is all that ptxas leaves of __syncwarp() in lanes that it knows are together.
void lowerNop(Context& context) {
  context.emit(Op::ElidedWarpSync, {}, {});
  if (context.architecture() >= kFirstVolta)
    context.emit(Op::WarpSync, {.flags = ir::kImplicit}, {context.kernel().members()});
}

/// These wait for earlier instructions, or for earlier grids, which have always ended.
void lowerNothing(Context& /*context*/) {}

constexpr Opcode kOpcodes[] = {
    {"BAR", lowerBarrier},
    {"B2R", lowerBarrierResult},
    {"UCGABAR_ARV", lowerClusterBarrier<Op::ClusterArrive, Release>},
    {"UCGABAR_WAIT", lowerClusterBarrier<Op::ClusterWait, Acquire>},
    {"MEMBAR", lowerMemoryBarrier},
    {"FENCE", lowerProxyFence},
    {"NANOSLEEP", lowerSleep},
    {"DEPBAR", lowerDependencyBarrier},
    {"USETMAXREG", lowerRegisterLimit},
    {"PMTRIG", lowerTrigger},
    {"NOP", lowerNop},
    {"ACQSHMINIT", lowerNothing},
    {"ERRBAR", lowerNothing},
    {"CGAERRBAR", lowerNothing},
    {"LDGDEPBAR", lowerCommit<0>},
    {"UTMACMDFLUSH", lowerCommit<ir::kBulk>},
    {"ACQBULK", lowerNothing},
    {"PREEXIT", lowerNothing},
};

}  // namespace

std::span<const Opcode> barrierOpcodes() { return kOpcodes; }

}  // namespace margay::sass
