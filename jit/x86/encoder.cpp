// Control flow, and the ways into and out of generated code. Hot code comes first, then cold.
#include "jit/x86/encoder.h"

#include "emulator/machine/x86/special_functions.h"
#include "jit/x86/lane_routines.h"
#include "jit/x86/operands.h"

namespace margay::jit::x86 {
namespace {

using Xbyak::Reg64;

class Encoder : Assembler {
 public:
  Encoder(const Function& function, NativeCode& native)
      : Assembler(4096 + 8 * function.code.size(), function.target),
        function_(function),
        native_(native),
        lifetimes_(function),
        regs_(function, lifetimes_, *this, native.frameBytes),
        operands_{function, *this, regs_, native.sharedOffset()},
        routines_(function.routines.size()) {
    for (AsmLabel& routine : routines_) routine = newAsmLabel();
  }

  Report run() {
    emitWayIn();
    emitWayOut();
    emitCall(call_, false);
    emitCall(coldCall_, true);
    if (native_.hasYieldPoints) emitLapEnd();
    native_.start = getSize();
    mov(r15d, inFrame(offsetof(Frame, active)));
    size_t coldStart = 0;
    for (bool cold : {false, true}) {
      coldStart = getSize();
      for (u32 place = 0; place < function_.code.size(); ++place) {
        if (lifetimes_.isCold(place) == cold) encode(place);
      }
    }
    regs_.emitEdges();
    for (size_t i = 0; i < routines_.size(); ++i) {
      align(32);
      locate(routines_[i]);
      emitLaneRoutine(*this, function_.routines[i], native_.contextRows);
    }
    linkJumps();
    ready();
    native_.code.install({getCode(), getSize()});
    native_.frameBytes = alignUp(regs_.frameBytes(), 64U);
    describeSuspendPoints();
    return {.code = {native_.code.data(), getSize()},
            .hotCode = {native_.code.data() + native_.start, coldStart - native_.start},
            .dataWords = std::move(dataWords_),
            .gathers = gathers_,
            .innerLoopSpills = regs_.innerLoopSpills()};
  }

 private:
  std::array<Reg64, 6> calleeSaved() const { return {rbx, rbp, r12, r13, r14, r15}; }
  std::array<Reg64, 7> callerSaved() const { return {rcx, rsi, rdi, r8, r9, r10, r11}; }

  template <class Test>
  void jumpAfter(Test test, Condition condition, AsmLabel asmLabel) {
    const size_t start = getSize();
    test();
    jumpIf(condition, start, asmLabel);
  }

  /// `Frame* (ExecutionContext*, Frame*)`.
  void emitWayIn() {
    for (const Reg64& reg : calleeSaved()) push(reg);
    push(rax);  // Aligns the stack.
    mov(rbx, rdi);
    mov(rbp, rsi);
    mov(inContext(offsetof(ExecutionContext, hostStack)), rsp);
    if (function_.restingFloatMode != function_.defaultFloatMode)
      vldmxcsr(inContext(function_.restingFloatMode));
    jmp(inFrame(offsetof(Frame, resume)));
  }

  void emitWayOut() {
    native_.leave = getSize();
    locate(leave_);
    mov(rsp, inContext(offsetof(ExecutionContext, hostStack)));
    if (function_.restingFloatMode != function_.defaultFloatMode)
      vldmxcsr(inContext(function_.defaultFloatMode));
    pop(rax);
    mov(rax, rbp);
    for (size_t i = calleeSaved().size(); i-- > 0;) pop(calleeSaved()[i]);
    vzeroupper();
    ret();
  }

  /// Moves every vector and mask that may be allocated to the stack, or back.
  void keepVectors(bool saves) {
    const auto count = [&](File file) {
      return static_cast<u32>(std::popcount(allocatable(file)));
    };
    const u32 bytes = alignUp(count(File::Vector) * vectorBytes() + count(File::Mask) * 8, 16U);
    if (saves) sub(rsp, bytes);
    size_t at = 0;
    for (const u32 number : machine::Lanes(allocatable(File::Vector))) {
      const Xbyak::Ymm vector = whole(static_cast<int>(number));
      saves ? vmovups(ptr[rsp + at], vector) : vmovups(vector, ptr[rsp + at]);
      at += vectorBytes();
    }
    for (const u32 number : machine::Lanes(allocatable(File::Mask))) {
      const Xbyak::Opmask mask(static_cast<int>(number));
      saves ? kmovq(ptr[rsp + at], mask) : kmovq(mask, ptr[rsp + at]);
      at += 8;
    }
    if (!saves) add(rsp, bytes);
  }

  /// Runs the site whose number is in eax, and keeps the scalars. For a cold call it keeps every
  /// register, so that the call costs the code around it nothing. A hot one spills what is live.
  void emitCall(AsmLabel entry, bool keepsAll) {
    locate(entry);
    for (const Reg64& reg : callerSaved()) push(reg);
    if (keepsAll) keepVectors(true);
    vzeroupper();
    if (function_.changesFloatMode) {
      vstmxcsr(inContext(offsetof(ExecutionContext, savedFloatMode)));
      vldmxcsr(inContext(function_.defaultFloatMode));
    }
    mov(rdi, rbx);
    mov(rsi, rbp);
    mov(edx, eax);
    mov(ecx, r15d);
    call(inContext(offsetof(ExecutionContext, call)));
    jumpAfter([&] { cmp(eax, static_cast<u32>(CallResult::Faulted)); }, Condition::Equal, leave_);
    if (function_.changesFloatMode) vldmxcsr(inContext(offsetof(ExecutionContext, savedFloatMode)));
    if (keepsAll) keepVectors(false);
    for (size_t i = callerSaved().size(); i-- > 0;) pop(callerSaved()[i]);
    ret();
  }

  void resumeAt(const Xbyak::Label& label) {
    lea(rax, ptr[rip + label]);
    mov(inFrame(offsetof(Frame, resume)), rax);
  }

  void runNextFrame() {
    mov(rbp, inFrame(offsetof(Frame, next)));
    jmp(inFrame(offsetof(Frame, resume)));
  }

  void emitLapEnd() {
    const AsmLabel again = newAsmLabel();
    const auto yielded = dword[rbx + offsetof(ExecutionContext, yielded)];
    native_.lapEnd = getSize();
    mov(eax, yielded);
    jumpAfter([&] { test(eax, eax); }, Condition::Equal, again);
    jumpAfter([&] { cmp(eax, inContext(offsetof(ExecutionContext, running))); },
              Condition::NotEqual, leave_);
    mov(yielded, 0);
    locate(again);
    runNextFrame();
  }

  void encodeSuspend(const Inst& inst) {
    Xbyak::Label resumed;
    regs_.flush();
    mov(inFrame(offsetof(Frame, active)), r15d);
    resumeAt(resumed);
    const SuspendPoint::Ring ring = native_.suspendPoints[static_cast<size_t>(inst.imm)].ring;
    if (ring == SuspendPoint::Ring::Yields) inc(dword[rbx + offsetof(ExecutionContext, yielded)]);
    if (ring == SuspendPoint::Ring::Waits && inst.label != kNone) {
      jumpAfter([&] { cmp(r15d, inFrame(offsetof(Frame, lanes))); }, Condition::NotEqual, leave_);
    }
    ring == SuspendPoint::Ring::Leaves ? jumpTo(leave_) : runNextFrame();
    if (inst.label != kNone) {
      native_.suspendPoints[static_cast<size_t>(inst.imm)].skip = getSize();
      xor_(r15d, r15d);
      jumpTo(regs_.edgeTo(inst.label));
    }
    dataWords_.push_back(getSize());
    dd(static_cast<u32>(inst.imm));
    L(resumed);
    mov(r15d, inFrame(offsetof(Frame, active)));
  }

  void encodeFinish() {
    Xbyak::Label exited;
    mov(dword[rbp + offsetof(Frame, lanes)], 0);
    resumeAt(exited);
    jumpAfter([&] { dec(dword[rbx + offsetof(ExecutionContext, running)]); }, Condition::Equal,
              leave_);
    runNextFrame();
    L(exited);  // A jump of its own is predicted apart from the one above.
    runNextFrame();
    regs_.stop();
  }

  void encodeBranch(const Inst& inst) {
    const Xbyak::Reg32e left = operands_.useScalar(inst.src[0], inst.size);
    const Location right = operands_.findScalar(inst.src[1], inst.size);
    jumpAfter([&] { encodeTest(operands_, inst, left, right); }, inst.condition,
              regs_.edgeTo(inst.label));
  }

  void encodeRoutineCall(const Inst& inst, bool cold) {
    if (function_.routines[inst.label].kind == LaneRoutine::Kind::Load && !cold) ++gathers_;
    const Xbyak::RegExp address = operands_.address(inst);
    transfer({.value = static_cast<u64>(rdx.getIdx())}, regs_.find(inst.src[2]));
    lea(rax, ptr[address]);
    callTo(routines_[inst.label]);
  }

  void encodeSpecialFunction(const Inst& inst) {
    regs_.flush();
    lea(rdi, inContext(native_.contextRows));
    mov(rax, inContext(offsetof(ExecutionContext, specialFunctions)));
    call(qword[rax + static_cast<size_t>(inst.imm) * sizeof(machine::SpecialFunction)]);
  }

  bool fallsThrough(u32 place, Label label) const {
    if (lifetimes_.isCold(place)) return false;
    do {
      ++place;
    } while (lifetimes_.isCold(place));
    return place == lifetimes_.placeOf(label);
  }

  void encode(u32 place) {
    const Inst& inst = function_.code[place];
    regs_.begin(place);
    if (inst.code < Code::CompareInts) return encodeVector(operands_, inst);
    if (inst.code < Code::Move) return encodeMask(operands_, inst);
    switch (inst.code) {
      case Code::Mark: return regs_.mark(inst.label);
      case Code::Jump: return regs_.jump(inst.label, fallsThrough(place, inst.label));
      case Code::LoopJump: return regs_.loopJump(inst);
      case Code::Branch: return encodeBranch(inst);
      case Code::BranchIfAny: {
        const int holds = regs_.use(inst.src[0]);
        hasMasks() ? kortestw(Xbyak::Opmask(holds), Xbyak::Opmask(holds))
                   : vptest(Xbyak::Ymm(holds), Xbyak::Ymm(holds));
        return jumpIf(Condition::NotEqual, getSize(), regs_.edgeTo(inst.label));
      }
      case Code::CheckBudget:
        sub(dword[rbx + static_cast<size_t>(inst.imm)],
            static_cast<u32>(function_.regs[inst.src[0]].value));
        return jumpIf(Condition::Less, getSize(), regs_.edgeTo(inst.label));
      case Code::Call:
        if (!lifetimes_.isCold(place)) regs_.flush(false);
        mov(eax, static_cast<u32>(inst.imm));
        callTo(lifetimes_.isCold(place) ? coldCall_ : call_);
        if (inst.dst != kNone) mov(Xbyak::Reg32(regs_.define(inst.dst)), eax);
        return;
      case Code::LaneRoutine: return encodeRoutineCall(inst, lifetimes_.isCold(place));
      case Code::SpecialFunction: return encodeSpecialFunction(inst);
      case Code::Suspend: return encodeSuspend(inst);
      case Code::Finish: return encodeFinish();
      default: return encodeScalar(operands_, inst);
    }
  }

  /// Lists the slots that are live at each suspend point where strands may merge. The groups are
  /// the nodes of a segment tree over those, so that a slot is in few however many it outlasts.
  void describeSuspendPoints() {
    std::vector<u32> places;
    const auto suspendAt = [&](u32 place) -> SuspendPoint& {
      return native_.suspendPoints[static_cast<size_t>(function_.code[place].imm)];
    };
    for (u32 place = 0; place < function_.code.size(); ++place) {
      if (function_.code[place].code == Code::Suspend && suspendAt(place).site != kNone)
        places.push_back(place);
    }
    const auto leafFrom = [&](u32 place) {
      return places.size() +
             static_cast<size_t>(std::ranges::lower_bound(places, place) - places.begin());
    };
    std::vector<std::vector<LiveSlot>>& groups = native_.liveSlots;
    groups.resize(2 * places.size());
    for (Reg reg = kPinnedCount; reg < function_.regs.size(); ++reg) {
      if (regs_.slotOf(reg) == kNone) continue;
      const RegInfo& info = function_.regs[reg];
      const LiveSlot slot{regs_.slotOf(reg),
                          static_cast<u8>(info.file == File::Vector ? vectorBytes()
                                          : info.file == File::Mask ? 2
                                                                    : 8),
                          info.role, info.firstLane};
      for (size_t first = leafFrom(lifetimes_[reg].start), end = leafFrom(lifetimes_[reg].end);
           first < end; first /= 2, end /= 2) {
        if (first % 2 != 0) groups[first++].push_back(slot);
        if (end % 2 != 0) groups[--end].push_back(slot);
      }
    }
    for (const u32 place : places) {
      for (size_t node = leafFrom(place); node != 0; node /= 2) {
        if (!groups[node].empty()) suspendAt(place).live.emplace_back(groups[node]);
      }
    }
  }

  const Function& function_;
  NativeCode& native_;
  Lifetimes lifetimes_;
  Allocator regs_;
  Operands operands_;
  const AsmLabel leave_ = newAsmLabel(), call_ = newAsmLabel(), coldCall_ = newAsmLabel();
  std::vector<AsmLabel> routines_;
  std::vector<size_t> dataWords_;
  u32 gathers_ = 0;
};

}  // namespace

Report encode(const Function& function, NativeCode& native) {
  return Encoder(function, native).run();
}

}  // namespace margay::jit::x86
