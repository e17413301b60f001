#include "jit/x86/builder.h"

#include <cstring>

namespace margay::jit::x86 {

void Builder::emit(Inst inst) {
  inst.slice = static_cast<u8>(slice_);
  list_->push_back(inst);
}

Reg Builder::define(Reg dst, Inst inst) {
  inst.dst = dst;
  emit(inst);
  return dst;
}

Reg Builder::newReg(const RegInfo& info) {
  function_.regs.push_back(info);
  return static_cast<Reg>(function_.regs.size() - 1);
}

u32 Builder::reserve(size_t bytes, size_t alignment) {
  const size_t offset = alignUp(native_.data.size(), alignment);
  native_.data.resize(offset + bytes);
  return static_cast<u32>(offset);
}

Reg Builder::constant(u64 value) {
  const auto [place, fresh] = scalars_.try_emplace(value);
  if (fresh) place->second = newReg({.home = RegInfo::Home::Immediate, .value = value});
  return place->second;
}

std::optional<u64> Builder::constantOf(Reg reg) const {
  if (reg == kNone || function_.regs[reg].home != RegInfo::Home::Immediate) return std::nullopt;
  return function_.regs[reg].value;
}

Reg Builder::words(const Words& values) {
  const auto [place, fresh] = vectors_.try_emplace(values);
  if (fresh) {
    const u32 offset = reserve(vectorBytes(), vectorBytes());
    std::memcpy(&native_.data[offset], values.data(), vectorBytes());
    place->second = newReg({.file = File::Vector, .home = RegInfo::Home::Context, .value = offset});
  }
  return place->second;
}

Reg Builder::maskConstant(u32 bits) {
  const auto [place, fresh] = masks_.try_emplace(bits);
  if (fresh) {
    const u32 offset = reserve(sizeof(u64), sizeof(u64));
    std::memcpy(&native_.data[offset], &bits, sizeof bits);
    place->second = newReg({.file = File::Mask, .home = RegInfo::Home::Context, .value = offset});
  }
  return place->second;
}

Reg Builder::splat(u32 value) {
  return wordsOf([&](u32) { return value; });
}

Reg Builder::splat64(u64 value) {
  return wordsOf([&](u32 i) { return value >> i % 2 * 32; });
}

Reg Builder::vector(Code code, Reg a, Reg b, s64 imm) {
  return define(newVector(), {.code = code, .src = {a, b, kNone, kNone}, .imm = imm});
}

Reg Builder::fma(u8 size, Reg a, Reg b, Reg c, bool negated, ir::Round round) {
  return define(newVector(), {.code = Code::Fma,
                              .size = size,
                              .flag = negated,
                              .src = {a, b, c, kNone},
                              .imm = static_cast<s64>(round)});
}

Reg Builder::blend(u8 size, Reg mask, Reg ifSet, Reg ifClear) {
  return define(newVector(),
                {.code = Code::Blend, .size = size, .src = {ifClear, ifSet, mask, kNone}});
}

Reg Builder::compareFloats(u8 size, Reg a, Reg b, s64 predicate) {
  return define(
      newReg({.file = hasMasks() ? File::Mask : File::Vector}),
      {.code = Code::CompareFloats, .size = size, .src = {a, b, kNone, kNone}, .imm = predicate});
}

Reg Builder::permuteTwo(Reg indices, Reg low, Reg high) {
  return define(newVector(), {.code = Code::PermuteTwo, .src = {indices, low, high, kNone}});
}

Reg Builder::mask(Code code, u8 size, Reg a, Reg b, Condition condition) {
  const File file = code == Code::FillMask     ? File::Vector
                    : code == Code::BitsOfMask ? File::Scalar
                                               : File::Mask;
  return define(newReg({.file = file}),
                {.code = code, .size = size, .condition = condition, .src = {a, b, kNone, kNone}});
}

Reg Builder::broadcast(u8 size, Reg scalar) {
  if (const auto value = constantOf(scalar))
    return size == 8 ? splat64(*value) : splat(static_cast<u32>(*value));
  if (const auto known = broadcasts_.find({scalar, size}); known != broadcasts_.end())
    return known->second;
  return define(newVector(),
                {.code = Code::Broadcast, .size = size, .src = {scalar, kNone, kNone, kNone}});
}

Reg Builder::loadVector(Pointer from, Code code, u8 size, bool isSigned) {
  return define(newVector(), {.code = code,
                              .size = size,
                              .flag = isSigned,
                              .src = {from.base, from.index, kNone, kNone},
                              .imm = from.offset,
                              .shift = from.shift});
}

Reg Builder::scalar(Code code, u8 size, Reg a, Reg b, s64 imm) {
  const auto left = constantOf(a), right = constantOf(b);
  const bool keepsOnZero = code == Code::Add || code == Code::Sub || code == Code::Or ||
                           (code >= Code::ShiftLeft && code <= Code::ShiftRightSigned);
  if ((keepsOnZero && right == 0) || (code == Code::Mul && right == 1)) return a;
  if (code == Code::Add && left == 0) return b;
  if ((code == Code::Mul || code == Code::ShiftLeft) && left == 0) return a;
  if (code == Code::Add && left && right) return constant((*left + *right) & lowBits(size * 8U));
  if (code == Code::And && left && right) return constant(*left & *right);
  return define(newScalar(), {.code = code, .size = size, .src = {a, b, kNone, kNone}, .imm = imm});
}

Reg Builder::invertLanes(Reg mask) {
  const Reg inverse = scalarImm(Code::Xor, 4, mask, kAllLanes);
  inverses_[inverse] = mask;
  return inverse;
}

Reg Builder::activeLanes(Reg mask, bool inMask) {
  const auto inverse = inverses_.find(mask);
  if (inverse != inverses_.end()) return activeLanes(inverse->second, !inMask);
  return scalar(inMask ? Code::And : Code::AndNot, 4, mask, kActive);
}

Reg Builder::extend(u8 size, Reg a, u32 fromBytes, bool isSigned) {
  return define(newScalar(), {.code = Code::Extend,
                              .size = size,
                              .flag = isSigned,
                              .src = {a, kNone, kNone, kNone},
                              .imm = fromBytes});
}

Reg Builder::choose(Condition condition, u8 size, Reg a, Reg b, Reg ifTrue, Reg ifFalse) {
  return define(
      newScalar(),
      {.code = Code::Choose, .size = size, .condition = condition, .src = {a, b, ifTrue, ifFalse}});
}

Reg Builder::load(u8 size, Pointer from) {
  return define(newScalar(), {.code = Code::Load,
                              .size = size,
                              .src = {from.base, from.index, kNone, kNone},
                              .imm = from.offset,
                              .shift = from.shift});
}

void Builder::store(u8 size, Pointer to, Reg value, Reg mask) {
  emit({.code = mask != kNone ? Code::StoreMasked : Code::Store,
        .size = size,
        .src = {to.base, to.index, value, mask},
        .imm = to.offset,
        .shift = to.shift});
}

void Builder::storeNarrowed(u8 size, Pointer to, Reg value, Reg mask) {
  store(size, to, value, mask);
  list_->back().code = Code::StoreNarrowed;
}

void Builder::callRoutine(const LaneRoutine& routine, Pointer address, Reg lanes) {
  std::vector<LaneRoutine>& routines = function_.routines;
  const auto number = static_cast<u32>(std::ranges::find(routines, routine) - routines.begin());
  if (number == routines.size()) routines.push_back(routine);
  emit({.code = Code::LaneRoutine,
        .src = {address.base, address.index, lanes, kNone},
        .imm = address.offset,
        .label = number,
        .shift = address.shift});
}

void Builder::branch(Condition condition, u8 size, Reg a, Reg b, Label label) {
  emit({.code = Code::Branch,
        .size = size,
        .condition = condition,
        .src = {a, b, kNone, kNone},
        .label = label});
}

void Builder::branchIfAny(Reg predicate, Label label) {
  emit({.code = Code::BranchIfAny, .src = {predicate, kNone, kNone, kNone}, .label = label});
}

}  // namespace margay::jit::x86
