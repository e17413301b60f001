#include "emulator/sass/translate/lower_reconvergence.h"

namespace margay::sass {

using ir::imm32;
using ir::Op;
using ir::Type;

MeetingLowering::MeetingLowering(const Convergence& convergence, const Routine& routine, u32 index,
                                 KernelState& kernel)
    : steps_(routine.steps),
      ofSteps_(convergence.meetingsOfSteps(index)),
      ofStacks_(convergence.meetingsOfStacks(index)),
      builder_(kernel.builder()),
      groups_(kernel.groups()) {
  const auto declare = [&](u32 barrier, const Meeting& meeting) {
    if (meeting.mustWait && !running_.contains(barrier))
      running_[barrier] = builder_.reg(ir::RegClass::B32);
  };
  for (const auto& [step, meeting] : ofSteps_)
    declare(steps_[step].callees.empty() ? steps_[step].control.barrier : kCall, meeting);
  for (u32 stack = 1; stack < ofStacks_.size(); ++stack) declare(kCall + stack, ofStacks_[stack]);
}

void MeetingLowering::lowerBarrier(u32 step, ir::Operand condition) {
  const Control& control = steps_[step].control;
  const ir::Operand lanes = groups_.barrier(control.barrier);
  const Meeting meeting = meetingAt(step);
  const bool gathers = control.kind == Control::Kind::Gather;
  if (control.kind == Control::Kind::Meet) {
    if (control.conditional) return;
    wait(control.barrier, meeting);
    regroup(control.barrier, meeting);
  } else if (gathers && !control.conditional) {
    return gather(control.barrier, meeting);
  }
  // A barrier forgets the lanes that pass it or leave it.
  const ir::Operand value = gathers ? groups_.current() : imm32(0);
  if (control.conditional) {
    builder_.emit(Op::Select, {.type = Type::U32}, {lanes}, {condition, value, lanes});
  } else {
    builder_.assign(lanes, value);
  }
  if (running_.contains(control.barrier) && !meeting.isExact)
    builder_.assign(running_.at(control.barrier), imm32(0));
}

void MeetingLowering::push(u32 stack) { gather(kCall + stack, ofStacks_[stack]); }

void MeetingLowering::pop(u32 stack) {
  wait(kCall + stack, ofStacks_[stack]);
  regroup(kCall + stack, ofStacks_[stack]);
}

bool MeetingLowering::popsAnywhere(u32 stack) const {
  return ofStacks_[stack].isExact && !ofStacks_[stack].mustWait;
}

void MeetingLowering::beforeCall(u32 step) { gather(kCall, meetingAt(step)); }

void MeetingLowering::afterCall(u32 step, bool reconverges) {
  wait(kCall, meetingAt(step));
  // Where all must return, taking the group as it was spares the callee following it.
  if (reconverges || meetingAt(step).isExact) regroup(kCall, meetingAt(step));
}

Meeting MeetingLowering::meetingAt(u32 step) const {
  const auto found = ofSteps_.find(step);
  return found != ofSteps_.end() ? found->second : Meeting{};
}

void MeetingLowering::gather(u32 barrier, const Meeting& meeting) {
  builder_.assign(groups_.barrier(barrier), groups_.current());
  if (!running_.contains(barrier)) return;
  builder_.assign(running_.at(barrier),
                  meeting.mustWait ? builder_.value(Op::ActiveMask, Type::U32, {}) : imm32(0));
}

void MeetingLowering::wait(u32 barrier, const Meeting& meeting) {
  if (meeting.mustWait)
    builder_.emit(Op::Reconverge, {.flags = ir::kImplicit, .aux = barrier}, {},
                  {running_.at(barrier)});
}

void MeetingLowering::regroup(u32 barrier, const Meeting& meeting) {
  if (meeting.isExact) return builder_.assign(groups_.current(), groups_.barrier(barrier));
  groups_.reconverge(barrier, meeting.flags, meeting.merges);
}

}  // namespace margay::sass
