#include "jit/lower/lowering.h"

#include "emulator/ir/printer.h"
#include "emulator/machine/x86/float_mode.h"
#include "jit/analysis/emitters.h"
#include "jit/analysis/launch_values.h"
#include "jit/lower/calls.h"

namespace margay::jit {
namespace {

using ir::Op;
using ir::Special;
using Home = x86::RegInfo::Home;

void lowerLaunchValue(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  const u32 bytes = l.geometry.vectorBytes(), offset = l.b.reserve(bytes + sizeof(u64), bytes);
  LaunchValue value{node.op, node.mods, node.cls == ir::RegClass::B64, node.bits, offset};
  for (const ValueId arg : node.args) {
    const Node& source = l.graph[arg];
    value.sources.push_back(source.isConstant() ? l.b.offsetOf(l.b.splat64(source.bits))
                                                : l.launchScalars.at(arg));
  }
  l.native.launchValues.push_back(std::move(value));
  const Reg scalar =
      l.b.newReg({.home = Home::Context, .value = l.launchScalars[id] = offset + bytes});
  if (node.cls == ir::RegClass::Pred)
    return l.values.defineBits(id, l.b.scalar(Code::Sub, 4, l.b.constant(0), scalar));
  l.b.noteBroadcast(
      scalar, l.values.sizeOf(id),
      l.b.newReg({.file = x86::File::Vector, .home = Home::Context, .value = offset}));
  l.values.defineBases(id, {scalar});
}

void lowerThreadId(Lowering& l, ValueId id, u32 axis) {
  if (!l.shapes[id].isLinear()) {
    return l.values.defineSlices(id, l.eachSlice([&](u32 s) {
      const size_t offset =
          offsetof(Frame, threadIds) + (axis * kWarpSize + s * l.geometry.sliceLanes) * sizeof(u32);
      return Slice{l.b.newReg({.file = x86::File::Vector, .home = Home::Frame, .value = offset})};
    }));
  }
  Bases bases{};
  for (u32 row = 0; row < l.values.baseCount(id); ++row) {
    const bool startsAtZero = axis == 0 && l.geometry.block.x <= l.geometry.rowPitch;
    const size_t offset = offsetof(Frame, rowIds) + (axis * kMaxSlices + row) * sizeof(u64);
    bases[row] =
        startsAtZero ? l.b.constant(0) : l.b.newReg({.home = Home::Frame, .value = offset});
  }
  l.values.defineBases(id, bases);
}

void lowerSpecial(Lowering& l, ValueId id) {
  const ir::Mods& mods = l.graph[id].mods;
  const auto which = mods.as<Special>();
  if (which <= Special::TidZ) return lowerThreadId(l, id, mods.aux);
  Bases bases{};
  if (which == Special::LaneId) {
    for (u32 row = 0; row < l.geometry.rows; ++row)
      bases[row] = l.b.constant(row * l.geometry.rowLanes);
  } else if (which == Special::WarpId) {
    bases[0] = l.b.load(4, x86::inFrame(offsetof(Frame, warpId)));
  } else if (which >= Special::BlockIdX && which <= Special::BlockIdZ) {
    const u32 axis = mods.aux - static_cast<u32>(Special::BlockIdX);
    bases[0] = l.b.newReg(
        {.home = Home::Context, .value = offsetof(ExecutionContext, blockId) + axis * sizeof(u64)});
  } else {
    return lowerLaunchValue(l, id);
  }
  l.values.defineBases(id, bases);
}

bool isPlainBarrier(const Graph& graph, const Node& node) {
  return node.op == Op::Barrier && node.mods.as<ir::BarrierMode>() == ir::BarrierMode::Sync &&
         std::ranges::all_of(node.args, [&](ValueId arg) {
           return graph[arg].isConstant() && graph[arg].bits == 0;
         });
}

/// As machine::mustStop has it, a lane that is alone goes on.
void lowerYieldAfterLoad(Lowering& l, ValueId id) {
  if (l.geometry.block.volume() <= kWarpSize) return;
  l.native.hasYieldPoints = true;
  l.restFloatMode();
  const std::vector<ValueId>& conditions = l.graph[id].args;
  const Label onward = l.b.newLabel(), holds = l.b.newLabel();
  std::optional<Values::Skippable> rare;
  if (!conditions.empty()) {
    l.b.branch(Condition::Overlap, 4, l.values.bits(conditions[0]), x86::kActive, holds);
    rare.emplace(l.values, true);
    l.b.mark(holds, true);
  }
  l.b.branch(Condition::Disjoint, 4, x86::kActive,
             l.b.scalarImm(Code::Add, 4, x86::kActive, kAllLanes), onward);
  suspend(l, machine::Stop::Kind::Sync, addSite(l, id, Rows::InFrame), SuspendPoint::Ring::Yields);
  l.b.jump(onward);
  l.b.mark(onward);
}

/// Returns false if the op must go through its handler.
bool lowerEffect(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  switch (node.op) {
    case Op::Load:
    case Op::Store:
    case Op::Atomic: return lowerAccess(l, id);
    case Op::ActiveMask: {
      const Reg copy = l.b.newScalar();
      l.b.move(copy, x86::kActive);
      l.values.defineBases(id + 1, {copy});
      return true;
    }
    case Op::ReadVariable:
    case Op::WriteVariable: lowerVariable(l, id); return true;
    case Op::ReadLane: return lowerReadLane(l, id);
    case Op::Fence:
      if (node.mods.ordering.scope >= ir::Scope::Device) l.b.emit({.code = Code::Fence});
      return true;
    case Op::Sleep: return true;
    default: break;
  }
  const ir::OpKind kind = ir::info(node.op).kind;
  if (kind != ir::OpKind::Barrier) return kind == ir::OpKind::Collective && lowerCollective(l, id);
  if (isPlainBarrier(l.graph, node)) {
    suspend(l, machine::Stop::Kind::Sync, addSite(l, id, Rows::InFrame), SuspendPoint::Ring::Waits);
  } else if (node.op == Op::YieldPoint &&
             node.mods.as<ir::YieldReason>() == ir::YieldReason::SharedLoad) {
    lowerYieldAfterLoad(l, id);
  } else {
    HandlerCall(l, id).always();
  }
  return true;
}

/// Sizes the rows in which handlers find their operands. Each source may bring its term along,
/// and an address its index.
void reserveRows(Lowering& l) {
  constexpr size_t kRoutineRows = 9;
  size_t inContext = kRoutineRows, inFrame = 0;
  for (ValueId id = 0; id < l.graph.nodes.size(); ++id) {
    const Node& node = l.graph[id];
    if (node.uses == 0 || (node.kind != Node::Kind::Effect && node.kind != Node::Kind::Pure))
      continue;
    size_t rows = (node.kind == Node::Kind::Effect ? node.bits + 1 : 1) + node.args.size();
    for (ValueId arg : node.args) rows += l.shapes[arg].term != kNone ? 1U : 0U;
    inContext = std::max(inContext, rows);
    if (ir::info(node.op).kind >= ir::OpKind::Collective && !isPlainBarrier(l.graph, node))
      inFrame = std::max(inFrame, rows);
  }
  for (BlockId id = 0; id < l.graph.blocks.size(); ++id)
    l.native.waitingMasks += l.shapes.flow().gathers(id) ? 1U : 0U;
  l.native.contextRows = l.b.reserve(inContext * kRowBytes, kWidestVector);
  l.native.frameRows = static_cast<u32>(
      alignUp(sizeof(Frame) + l.native.waitingMasks * sizeof(LaneMask), size_t{kWidestVector}));
  l.native.frameBytes = static_cast<u32>(l.native.frameRows + inFrame * kRowBytes);
}

}  // namespace

Lowering::Lowering(const Graph& source, const Shapes& itsShapes, x86::Function& function,
                   NativeCode& target)
    : graph(source),
      geometry(source.geometry),
      shapes(itsShapes),
      speculation(source, shapes),
      groups(source, shapes, speculation),
      isLaunchValue(findLaunchValues(source)),
      native(target),
      b(function, target),
      bodies(source.blocks.size()),
      values(source, shapes, b, bodies),
      wantsScalar(source.nodes.size()) {
  s64 flushing = 0;
  for (ValueId id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph[id];
    if (node.uses == 0 || isLaunchValue[id]) continue;
    if (node.isFloatOp()) {
      flushing += node.mods.has(ir::kFtz) ? 1 : -1;
    } else if (node.kind == Node::Kind::Effect) {
      if (!node.args.empty()) wantsScalar[node.args[0]] = true;
    } else if (shapes[id].isLinear() && !isFlatFloat(id)) {
      for (ValueId arg : node.args) wantsScalar[arg] = true;
    }
  }
  flush = restingFlush = flushing > 0;
  function.labels = static_cast<u32>(graph.blocks.size());
  finish = b.newLabel();
  function.defaultFloatMode = floatModeOffset(ir::Round::Nearest, false);
  function.restingFloatMode = floatModeOffset(ir::Round::Nearest, restingFlush);
  function.changesFloatMode = restingFlush;
}

bool Lowering::isFlatFloat(ValueId phi) const {
  return graph[phi].kind == Node::Kind::Phi && shapes[phi].isFlat() &&
         std::ranges::any_of(graph[phi].args, [&](ValueId arg) {
           return graph[arg].isFloatOp() && ir::isFloat(graph[arg].mods.type) &&
                  graph[arg].cls != ir::RegClass::Pred;
         });
}

u32 Lowering::floatModeOffset(ir::Round rounding, bool flushes) {
  return b.offsetOf(b.splat(machine::floatMode(rounding, flushes)));
}

void Lowering::needFloatMode(std::optional<ir::Round> rounding, std::optional<bool> flushes) {
  if (rounding.value_or(round) == round && flushes.value_or(flush) == flush) return;
  round = rounding.value_or(ir::Round::Nearest);
  flush = flushes.value_or(restingFlush);
  b.function().changesFloatMode = true;
  b.emit({.code = Code::SetFloatMode, .imm = floatModeOffset(round, flush)});
}

Label Lowering::skipLabel() const {
  const BlockId waiting = shapes.flow().firstWaiting(block);
  return waiting != kNone ? waiting : finish;
}

void lowerNode(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  if (node.is(Op::Special)) return lowerSpecial(l, id);
  if (node.kind == Node::Kind::Bank || l.isLaunchValue[id]) return lowerLaunchValue(l, id);
  if (node.kind == Node::Kind::Pure && hasEmitter(node)) return lowerPure(l, id);
  if (node.mods.has(ir::kReentrant) && !l.shapes[node.args[0]].isUniform())
    return HandlerCall(l, id).always();
  if (node.kind == Node::Kind::Effect && lowerEffect(l, id)) return;
  // Traps, clocks and services are calls by their nature, so they are no news.
  if (node.op != Op::Trap && node.op != Op::Clock && node.op != Op::Service)
    l.slowOps.insert(ir::mnemonic(node.op, node.mods));
  if (ir::info(node.op).kind != ir::OpKind::Collective) return HandlerCall(l, id).always();
  HandlerCall call(l, id);
  l.b.branch(Condition::NotEqual, 4, x86::kActive, l.b.load(4, x86::inFrame(offsetof(Frame, live))),
             call.slowPath());
  call.endChecks();
  call.finishThroughHandler();
}

std::vector<std::string> lower(const Graph& graph, const Shapes& shapes, x86::Function& function,
                               NativeCode& native) {
  Lowering lowering(graph, shapes, function, native);
  reserveRows(lowering);
  lowerControl(lowering);
  return {lowering.slowOps.begin(), lowering.slowOps.end()};
}

}  // namespace margay::jit
