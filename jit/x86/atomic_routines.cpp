// Atomic operations, from the lowest lane up. Lanes in a row that share an address, as at a
// counter, are combined in a register and share one locked instruction.
#include "emulator/semantics/native_float.h"
#include "jit/x86/routine_rows.h"

namespace margay::jit::x86 {
namespace {

using ir::AtomicOp;
using ir::Type;
using Xbyak::Address;
using Xbyak::Reg64;

class AtomicWriter : RoutineRows {
 public:
  using RoutineRows::RoutineRows;

  void write() {
    if (routine_.unshared && routine_.stride != 0) wholeWarp();
    Xbyak::Label next, done;
    as_.test(as_.edx, as_.edx);
    as_.jz(done);
    const std::array<Reg64, 7> kept{as_.rcx, as_.rsi, as_.rdi, as_.r8, as_.r9, as_.r10, as_.r11};
    for (const Reg64& reg : kept) as_.push(reg);
    as_.mov(as_.r8, as_.rax);
    as_.L(next);
    pickLowestLane();
    as_.lea(as_.r10, as_.ptr[as_.r8 + as_.rsi]);
    routine_.op == AtomicOp::Add && !isFloat() && !routine_.unshared ? addRun() : replaceRun();
    as_.mov(as_.edx, as_.r9d);
    as_.test(as_.edx, as_.edx);
    as_.jnz(next);
    for (size_t i = kept.size(); i-- > 0;) as_.pop(kept[i]);
    as_.L(done);
    as_.ret();
    as_.L(nan_);
    as_.dd(semantics::kNanF32);
  }

 private:
  bool isFloat() const { return ir::isFloat(routine_.type); }
  Xbyak::Reg sized(const Reg64& reg) const { return narrowed(reg.getIdx(), routine_.size); }
  Xbyak::Reg word() const { return sized(as_.rcx); }

  /// Memory that only this worker sees needs no lock, and so no loop.
  void wholeWarp() {
    Xbyak::Label some;
    as_.cmp(as_.edx, allLanes());
    as_.jne(some);
    for (const Reg64& reg : {as_.rcx, as_.rsi, as_.r11}) as_.push(reg);
    for (u32 lane : machine::Lanes(allLanes())) {
      const Address memory = as_.ptr[memoryOf(lane)];
      if (routine_.op == AtomicOp::Add && !isFloat() && !routine_.returnsOld) {
        as_.mov(word(), as_.ptr[values(0, lane)]);
        as_.add(memory, word());
        continue;
      }
      as_.mov(word(), memory);
      copyToFloat();
      combine(values(0, lane));
      as_.mov(memory, word());
    }
    for (const Reg64& reg : {as_.r11, as_.rsi, as_.rcx}) as_.pop(reg);
    as_.ret();
    as_.L(some);
  }

  /// An operation that changes nothing writes nothing, so a spinning CAS, or a maximum that has
  /// settled, leaves the cache line shared. A release cannot do so, since a load may pass an
  /// earlier store.
  void replaceRun() {
    Xbyak::Label again, unchanged;
    const Xbyak::Reg old = sized(as_.rax);
    as_.mov(old, as_.ptr[as_.r10]);
    as_.L(again);
    as_.mov(word(), old);
    copyToFloat();
    combineRun();
    if (routine_.unshared) return as_.mov(as_.ptr[as_.r10], word());
    if (!routine_.releases) {
      as_.cmp(word(), old);
      as_.je(unchanged);
    }
    as_.lock();
    as_.cmpxchg(as_.ptr[as_.r10], word());
    as_.jne(again);
    as_.L(unchanged);
  }

  /// Integers are summed from zero, so that the locked instruction cannot fail.
  void addRun() {
    as_.xor_(as_.ecx, as_.ecx);
    combineRun();
    as_.lock();
    if (!routine_.returnsOld) return as_.add(as_.ptr[as_.r10], word());
    as_.xadd(as_.ptr[as_.r10], word());
    Xbyak::Label next;
    as_.xor_(as_.edx, as_.r9d);
    as_.L(next);
    as_.tzcnt(as_.edi, as_.edx);
    as_.add(as_.ptr[currentValues(LaneRoutine::kOldRow)], word());
    as_.blsr(as_.edx, as_.edx);
    as_.jnz(next);
  }

  /// Applies to rcx the lowest lanes of edx that share an address, and leaves the rest in r9d.
  void combineRun() {
    Xbyak::Label next, done;
    as_.mov(as_.r9d, as_.edx);
    as_.tzcnt(as_.edi, as_.edx);
    as_.L(next);
    combine(currentValues(0));
    as_.blsr(as_.r9d, as_.r9d);
    if (routine_.stride.value_or(0) != 0) return;
    as_.jz(done);
    as_.tzcnt(as_.edi, as_.r9d);
    if (routine_.stride) {
      as_.jmp(next);
    } else {
      as_.cmp(as_.esi, as_.ptr[offsets(0) + as_.rdi * 4]);
      as_.je(next);
    }
    as_.L(done);
  }

  void copyToFloat() {
    if (isFloat()) as_.vmovq(as_.xmm15, as_.rcx);
  }

  /// Applies one lane to rcx. See semantics::combine.
  void combine(const Xbyak::RegExp& lane) {
    const Address operand = as_.ptr[lane];
    const bool isSigned = ir::isSigned(routine_.type);
    if (routine_.returnsOld) as_.mov(as_.ptr[lane + LaneRoutine::kOldRow * kRowBytes], word());
    if (isFloat()) return routine_.type == Type::F32 ? addSingle(operand) : addDouble(operand);
    switch (routine_.op) {
      case AtomicOp::Add: return as_.add(word(), operand);
      case AtomicOp::And: return as_.and_(word(), operand);
      case AtomicOp::Or: return as_.or_(word(), operand);
      case AtomicOp::Xor: return as_.xor_(word(), operand);
      case AtomicOp::Exchange: return as_.mov(word(), operand);
      case AtomicOp::Min:
        as_.cmp(word(), operand);
        return isSigned ? as_.cmovg(word(), operand) : as_.cmova(word(), operand);
      case AtomicOp::Max:
        as_.cmp(word(), operand);
        return isSigned ? as_.cmovl(word(), operand) : as_.cmovb(word(), operand);
      case AtomicOp::Inc:
        as_.lea(sized(as_.r11), as_.ptr[as_.rcx + 1]);
        as_.cmp(word(), operand);
        as_.mov(as_.ecx, 0);
        return as_.cmovb(word(), sized(as_.r11));
      case AtomicOp::Dec:
        as_.dec(word());
        as_.cmp(word(), operand);
        return as_.cmovae(word(), operand);
      case AtomicOp::Cas:
        as_.cmp(word(), operand);
        return as_.cmove(word(), as_.ptr[lane + kRowBytes]);
    }
  }

  void addSingle(const Address& operand) {
    as_.vaddss(as_.xmm15, as_.xmm15, operand);
    as_.vucomiss(as_.xmm15, as_.xmm15);
    as_.vmovd(as_.ecx, as_.xmm15);
    as_.cmovp(as_.ecx, as_.ptr[as_.rip + nan_]);
  }

  /// Global memory's adder passes a NaN on untouched, the operand's if both are one.
  void addDouble(const Address& operand) {
    as_.vaddsd(as_.xmm15, as_.xmm15, operand);
    if (routine_.unshared) return as_.vmovq(as_.rcx, as_.xmm15);
    Xbyak::Label done;
    as_.mov(as_.r11, as_.rcx);
    as_.vmovq(as_.rcx, as_.xmm15);
    as_.vucomisd(as_.xmm15, as_.xmm15);
    as_.jnp(done);
    for (bool isOperand : {false, true}) {
      if (isOperand) as_.mov(as_.r11, operand);
      as_.vmovq(as_.xmm15, as_.r11);
      as_.vucomisd(as_.xmm15, as_.xmm15);
      as_.cmovp(as_.rcx, as_.r11);
    }
    copyToFloat();
    as_.L(done);
  }

  Xbyak::Label nan_;
};

}  // namespace

void emitAtomicRoutine(Assembler& as, const LaneRoutine& routine, u32 contextRows) {
  AtomicWriter(as, routine, contextRows).write();
}

}  // namespace margay::jit::x86
