// Appends low-level instructions, and places the constants that they use.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "jit/x86/lir.h"

namespace margay::jit::x86 {

/// `base + (index << shift) + offset`.
struct Pointer {
  Reg base = kNone;
  Reg index = kNone;
  s64 offset = 0;
  u8 shift = 0;  ///< At most 3.

  Pointer operator+(s64 bytes) const { return {base, index, offset + bytes, shift}; }
};

inline Pointer inFrame(size_t offset) { return {kFrame, kNone, static_cast<s64>(offset)}; }
inline Pointer inContext(size_t offset) { return {kContext, kNone, static_cast<s64>(offset)}; }

using Words = std::array<u32, kMostSliceLanes>;  ///< Past a slice's lanes they are zero.

class Builder {
 public:
  Builder(Function& function, NativeCode& native) : function_(function), native_(native) {}

  Function& function() { return function_; }
  bool hasMasks() const { return function_.target == Target::Avx512; }
  u32 sliceLanes() const { return native_.geometry.sliceLanes; }
  u8 vectorBytes() const { return native_.geometry.vectorBytes(); }

  /// Where instructions go. Returns where they went before.
  std::vector<Inst>* appendTo(std::vector<Inst>* list) { return std::exchange(list_, list); }
  /// The slice that they work for. Returns the one before.
  u32 setSlice(u32 slice) { return std::exchange(slice_, slice); }
  void emit(Inst inst);

  Reg newScalar() { return newReg({}); }
  Reg newVector() { return newReg({.file = File::Vector}); }
  Reg newLike(Reg other) { return newReg({.file = function_.regs[other].file}); }
  Reg newReg(const RegInfo& info);
  Label newLabel() { return function_.labels++; }

  /// Reserves zeroed bytes in the context, and returns their offset.
  u32 reserve(size_t bytes, size_t alignment);
  Reg constant(u64 value);
  std::optional<u64> constantOf(Reg reg) const;
  Reg words(const Words& values);
  Reg splat(u32 value);
  Reg splat64(u64 value);
  /// The vector whose element i is `function(i)`.
  template <class Function>
  Reg wordsOf(Function function) {
    Words values{};
    for (u32 i = 0; i < sliceLanes(); ++i) values[i] = static_cast<u32>(function(i));
    return words(values);
  }
  /// With AVX-512.
  Reg maskConstant(u32 bits);
  /// Of a vector constant or a launch value, in the context.
  u32 offsetOf(Reg reg) const { return static_cast<u32>(function_.regs[reg].value); }
  /// Says that `vector` already holds `scalar` in every element of `size` bytes.
  void noteBroadcast(Reg scalar, u8 size, Reg vector) { broadcasts_[{scalar, size}] = vector; }

  Reg vector(Code code, Reg a, Reg b = kNone, s64 imm = 0);
  Reg vectorImm(Code code, Reg a, s64 imm) { return vector(code, a, kNone, imm); }
  Reg fma(u8 size, Reg a, Reg b, Reg c, bool negated = false, ir::Round round = ir::Round::Nearest);
  Reg blend(u8 size, Reg mask, Reg ifSet, Reg ifClear);
  Reg compareFloats(u8 size, Reg a, Reg b, s64 predicate);
  Reg permuteTwo(Reg indices, Reg low, Reg high);
  /// An instruction from CompareInts to BitsOfMask.
  Reg mask(Code code, u8 size, Reg a, Reg b = kNone, Condition condition = Condition::Equal);
  Reg broadcast(u8 size, Reg scalar);
  Reg loadVector(Pointer from, Code code = Code::LoadVector, u8 size = 4, bool isSigned = false);

  Reg scalar(Code code, u8 size, Reg a, Reg b = kNone, s64 imm = 0);
  Reg scalarImm(Code code, u8 size, Reg a, u64 b) {
    return scalar(code, size, a, constant(b & lowBits(size * 8U)));
  }
  Reg invertLanes(Reg mask);
  /// The active lanes that are in a mask, or that are not.
  Reg activeLanes(Reg mask, bool inMask);
  Reg extend(u8 size, Reg a, u32 fromBytes, bool isSigned);
  Reg choose(Condition condition, u8 size, Reg a, Reg b, Reg ifTrue, Reg ifFalse);
  Reg load(u8 size, Pointer from);

  void move(Reg dst, Reg src) {
    emit({.code = Code::Move, .dst = dst, .src = {src, kNone, kNone, kNone}});
  }
  void store(u8 size, Pointer to, Reg value, Reg mask = kNone);
  void storeVector(Pointer to, Reg value, Reg mask = kNone) {
    store(vectorBytes(), to, value, mask);
  }
  void storeNarrowed(u8 size, Pointer to, Reg value, Reg mask);
  void callRoutine(const LaneRoutine& routine, Pointer address, Reg lanes);
  void mark(Label label, bool cold = false) {
    emit({.code = Code::Mark, .flag = cold, .label = label});
  }
  void jump(Label label) { emit({.code = Code::Jump, .label = label}); }
  void branch(Condition condition, u8 size, Reg a, Reg b, Label label);
  void branchIfAny(Reg predicate, Label label);

 private:
  Reg define(Reg dst, Inst inst);

  Function& function_;
  NativeCode& native_;
  std::vector<Inst>* list_ = nullptr;
  u32 slice_ = 0;
  std::map<u64, Reg> scalars_;
  std::map<u32, Reg> masks_;
  std::map<Reg, Reg> inverses_;
  std::map<Words, Reg> vectors_;
  std::map<std::pair<Reg, u8>, Reg> broadcasts_;
};

}  // namespace margay::jit::x86
