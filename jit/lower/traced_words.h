// A vector of words whose operators emit instructions, so that code which is written for the
// compiler's vectors can be run to make the JIT's.
#pragma once

#include <bit>
#include <stdexcept>

#include "jit/lower/predicates.h"

namespace margay::jit {

/// A register; or with no builder, `bits` in every lane.
struct TracedValue {
  Reg in(Builder& builder) const { return b != nullptr ? bits : builder.splat(bits); }

  Builder* b = nullptr;
  u32 bits = 0;
};

/// Of two operands, one must have a builder. A comparison gives a predicate, as a TracedValue.
template <class T>
struct Traced {
  static constexpr bool kSigned = std::is_signed_v<T>, kFloat = std::is_same_v<T, float>;

  Traced(T constant) : value{nullptr, std::bit_cast<u32>(constant)} {}
  Traced(Builder& b, Reg reg) : value{&b, reg} {}
  template <class Other>
  explicit Traced(Traced<Other> other) : value(other.value) {}

  static Builder& builderOf(Traced x, Traced y) {
    Builder* b = x.value.b != nullptr ? x.value.b : y.value.b;
    if (b == nullptr) throw std::logic_error("an operation on two constants was traced");
    return *b;
  }

  static Traced binary(Code code, Traced x, Traced y) {
    Builder& b = builderOf(x, y);
    return {b, b.vector(code, x.value.in(b), y.value.in(b))};
  }
  static Traced shift(Code byConstant, Code byVector, Traced x, Traced count) {
    if (count.value.b != nullptr) return binary(byVector, x, count);
    if (count.value.bits == 0) return x;
    return {*x.value.b, x.value.b->vectorImm(byConstant, x.value.bits, count.value.bits)};
  }
  static TracedValue compare(Condition ifSigned, Condition ifUnsigned, Traced x, Traced y) {
    Builder& b = builderOf(x, y);
    return {&b, compareInts(b, 4, kSigned ? ifSigned : ifUnsigned, x.value.in(b), y.value.in(b))};
  }

  friend Traced operator+(Traced x, Traced y) {
    return binary(kFloat ? Code::vaddps : Code::vpaddd, x, y);
  }
  friend Traced operator*(Traced x, Traced y) {
    return binary(kFloat ? Code::vmulps : Code::vpmulld, x, y);
  }
  friend Traced operator-(Traced x, Traced y) { return binary(Code::vpsubd, x, y); }
  friend Traced operator&(Traced x, Traced y) { return binary(Code::vpand, x, y); }
  friend Traced operator|(Traced x, Traced y) { return binary(Code::vpor, x, y); }
  friend Traced operator^(Traced x, Traced y) { return binary(Code::vpxor, x, y); }
  friend Traced operator<<(Traced x, Traced y) { return shift(Code::vpslld, Code::vpsllvd, x, y); }
  friend Traced operator>>(Traced x, Traced y) {
    return kSigned ? shift(Code::vpsrad, Code::vpsravd, x, y)
                   : shift(Code::vpsrld, Code::vpsrlvd, x, y);
  }
  friend Traced operator-(Traced x) { return T{0} - x; }
  friend Traced operator~(Traced x) { return x ^ ~T{0}; }
  friend TracedValue operator==(Traced x, Traced y) {
    return compare(Condition::Equal, Condition::Equal, x, y);
  }
  friend TracedValue operator<(Traced x, Traced y) {
    return compare(Condition::Less, Condition::Below, x, y);
  }
  friend TracedValue operator>=(Traced x, Traced y) {
    return compare(Condition::GreaterEqual, Condition::AboveEqual, x, y);
  }
  friend TracedValue operator>(Traced x, Traced y) { return y < x; }
  Traced& operator+=(Traced other) { return *this = *this + other; }

  TracedValue value;
};

}  // namespace margay::jit
