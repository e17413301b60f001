#include "emulator/sass/translate/lower_reconvergence.h"

namespace margay::sass {

using ir::imm32;
using ir::Op;
using ir::Type;

ReconvergenceLowering::ReconvergenceLowering(const Convergence& convergence, const Routine& routine,
                                             u32 index, KernelState& kernel)
    : nodes_(routine.nodes),
      ofNodes_(convergence.joinsOfNodes(index)),
      ofStacks_(convergence.joinsOfStacks(index)),
      builder_(kernel.builder()),
      groups_(kernel.groups()) {
  const auto declare = [&](u32 barrier, const Join& join) {
    if (join.mustWait && !running_.contains(barrier))
      running_[barrier] = builder_.reg(ir::RegClass::B32);
  };
  for (const auto& [node, join] : ofNodes_)
    declare(nodes_[node].callees.empty() ? nodes_[node].control.barrier : kCall, join);
  for (u32 stack = 1; stack < ofStacks_.size(); ++stack) declare(kCall + stack, ofStacks_[stack]);
}

void ReconvergenceLowering::lowerBarrier(u32 node, ir::Operand condition) {
  const Control& control = nodes_[node].control;
  const ir::Operand lanes = groups_.barrier(control.barrier);
  const Join join = joinAt(node);
  const bool gathers = control.kind == Control::Kind::Gather;
  if (control.kind == Control::Kind::Meet) {
    if (control.conditional) return;
    wait(control.barrier, join);
    regroup(control.barrier, join);
  } else if (gathers && !control.conditional) {
    return gather(control.barrier, join);
  }
  // A barrier forgets the lanes that pass it or leave it.
  const ir::Operand value = gathers ? groups_.current() : imm32(0);
  if (control.conditional) {
    builder_.emit(Op::Select, {.type = Type::U32}, {lanes}, {condition, value, lanes});
  } else {
    builder_.assign(lanes, value);
  }
  if (running_.contains(control.barrier) && !join.isExact)
    builder_.assign(running_.at(control.barrier), imm32(0));
}

void ReconvergenceLowering::push(u32 stack) { gather(kCall + stack, ofStacks_[stack]); }

void ReconvergenceLowering::pop(u32 stack) {
  wait(kCall + stack, ofStacks_[stack]);
  regroup(kCall + stack, ofStacks_[stack]);
}

bool ReconvergenceLowering::popsAnywhere(u32 stack) const {
  return ofStacks_[stack].isExact && !ofStacks_[stack].mustWait;
}

void ReconvergenceLowering::beforeCall(u32 node) { gather(kCall, joinAt(node)); }

void ReconvergenceLowering::afterCall(u32 node, bool reconverges) {
  wait(kCall, joinAt(node));
  // Where all must return, taking the group as it was spares the callee following it.
  if (reconverges || joinAt(node).isExact) regroup(kCall, joinAt(node));
}

Join ReconvergenceLowering::joinAt(u32 node) const {
  const auto found = ofNodes_.find(node);
  return found != ofNodes_.end() ? found->second : Join{};
}

void ReconvergenceLowering::gather(u32 barrier, const Join& join) {
  builder_.assign(groups_.barrier(barrier), groups_.current());
  if (!running_.contains(barrier)) return;
  builder_.assign(running_.at(barrier),
                  join.mustWait ? builder_.value(Op::ActiveMask, Type::U32, {}) : imm32(0));
}

void ReconvergenceLowering::wait(u32 barrier, const Join& join) {
  if (join.mustWait)
    builder_.emit(Op::Reconverge, {.flags = ir::kImplicit, .aux = barrier}, {},
                  {running_.at(barrier)});
}

void ReconvergenceLowering::regroup(u32 barrier, const Join& join) {
  if (join.isExact) return builder_.assign(groups_.current(), groups_.barrier(barrier));
  groups_.reconverge(barrier, join.flags, join.merges);
}

}  // namespace margay::sass
