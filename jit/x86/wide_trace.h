// Records the operations on vectors of 16 words, and emits them as AVX-512 code. It uses only the
// registers from zmm16 on and the mask registers, which the allocator leaves alone.
#pragma once

#include <bit>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>

#include "jit/x86/assembler.h"

namespace margay::jit::x86 {

class WideTrace {
 public:
  static constexpr u32 kLanes = 16;
  /// The first inputs are in this register and the next, and the results replace them.
  static constexpr int kFirstRegister = 16;

  /// The result of a step; or with no trace, `bits` in every lane.
  struct Value {
    WideTrace* trace = nullptr;
    u32 bits = 0;
  };

  /// Where a step's values are. `last` is its last source, which may be in memory.
  struct Places {
    Xbyak::Zmm result, first;
    const Xbyak::Operand& last;
    Xbyak::Opmask mask;  ///< The one that it gives or takes.
  };
  using Emit = std::function<void(Assembler&, const Places&)>;

  enum class Kind : u8 {
    Plain,
    Compare,  ///< It gives a mask.
    Early,    ///< It writes its result before it reads its sources.
  };

  /// The code finds `constants` at rdx.
  explicit WideTrace(std::vector<u32>& constants) : constants_(constants) {}

  Value input(u32 index);
  Value step(Emit emit, std::optional<Value> first, std::optional<Value> last,
             Kind kind = Kind::Plain, std::optional<Value> mask = {});
  /// Adds whole vectors to the constants, and returns their offset in bytes.
  size_t addTable(std::span<const u32> words);

  size_t size() const { return steps_.size(); }
  /// The trace starts with two independent runs of `strand` steps, which are interleaved.
  void emit(Assembler& assembler, size_t strand) const;

 private:
  struct Step {
    Emit emit;
    Kind kind;
    u32 result, first, last, mask;  ///< Each is a value's number, or kNone.
    u32 constant;                   ///< The index of `last` among the constants, or kNone.
  };

  static constexpr u32 kInputs = 2;

  std::optional<std::vector<int>> allocate(std::span<const Step* const> order) const;

  std::vector<u32>& constants_;
  std::vector<Step> steps_;
  u32 values_ = kInputs;
};

/// A value whose operators add steps to its trace. Of two operands, one must have a trace.
template <class T>
struct Wide {
  using Value = WideTrace::Value;
  using Places = WideTrace::Places;
  using Binary = void (Assembler::*)(const Xbyak::Xmm&, const Xbyak::Xmm&, const Xbyak::Operand&);
  using Shift = void (Assembler::*)(const Xbyak::Xmm&, const Xbyak::Operand&, u8);
  static constexpr bool kSigned = std::is_signed_v<T>, kFloat = std::is_same_v<T, float>;

  Wide(T constant) : value{nullptr, std::bit_cast<u32>(constant)} {}
  explicit Wide(Value other) : value(other) {}
  template <class Other>
  explicit Wide(Wide<Other> other) : value(other.value) {}

  static WideTrace& traceOf(Wide a, Wide b) {
    WideTrace* trace = a.value.trace != nullptr ? a.value.trace : b.value.trace;
    if (trace == nullptr) throw std::logic_error("a step of a wide trace has only constants");
    return *trace;
  }

  template <class Op>
  static Wide binary(Op op, Wide a, Wide b) {
    const auto emit = [op](Assembler& as, const Places& p) { (as.*op)(p.result, p.first, p.last); };
    return Wide(traceOf(a, b).step(emit, a.value, b.value));
  }
  template <class Op>
  static Wide commutative(Op op, Wide a, Wide b) {
    return a.value.trace != nullptr ? binary(op, a, b) : binary(op, b, a);
  }
  static Wide shift(Shift byConstant, Binary byVector, Wide a, Wide count) {
    if (count.value.trace != nullptr) return binary(byVector, a, count);
    if (count.value.bits == 0) return a;
    const auto emit = [=](Assembler& as, const Places& p) {
      (as.*byConstant)(p.result, p.first, static_cast<u8>(count.value.bits));
    };
    return Wide(a.value.trace->step(emit, a.value, {}));
  }
  /// Gives a mask. `predicate` is vpcmpd's.
  static Value compare(u8 predicate, Wide a, Wide b) {
    const auto emit = [=](Assembler& as, const Places& p) {
      kSigned ? as.vpcmpd(p.mask, p.first, p.last, predicate)
              : as.vpcmpud(p.mask, p.first, p.last, predicate);
    };
    return traceOf(a, b).step(emit, a.value, b.value, WideTrace::Kind::Compare);
  }

  friend Wide operator+(Wide a, Wide b) {
    return kFloat ? commutative(&Assembler::vaddps, a, b) : commutative(&Assembler::vpaddd, a, b);
  }
  friend Wide operator*(Wide a, Wide b) {
    return kFloat ? commutative(&Assembler::vmulps, a, b) : commutative(&Assembler::vpmulld, a, b);
  }
  friend Wide operator-(Wide a, Wide b) { return binary(&Assembler::vpsubd, a, b); }
  friend Wide operator&(Wide a, Wide b) { return commutative(&Assembler::vpandd, a, b); }
  friend Wide operator|(Wide a, Wide b) { return commutative(&Assembler::vpord, a, b); }
  friend Wide operator^(Wide a, Wide b) { return commutative(&Assembler::vpxord, a, b); }
  friend Wide operator<<(Wide a, Wide b) {
    return shift(&Assembler::vpslld, &Assembler::vpsllvd, a, b);
  }
  friend Wide operator>>(Wide a, Wide b) {
    return kSigned ? shift(&Assembler::vpsrad, &Assembler::vpsravd, a, b)
                   : shift(&Assembler::vpsrld, &Assembler::vpsrlvd, a, b);
  }
  friend Wide operator-(Wide a) { return T{0} - a; }
  friend Wide operator~(Wide a) { return a ^ ~T{0}; }
  friend Value operator==(Wide a, Wide b) { return compare(0, a, b); }
  friend Value operator<(Wide a, Wide b) { return compare(1, a, b); }
  friend Value operator>=(Wide a, Wide b) { return compare(5, a, b); }
  friend Value operator>(Wide a, Wide b) { return compare(6, a, b); }
  Wide& operator+=(Wide other) { return *this = *this + other; }

  Value value;
};

}  // namespace margay::jit::x86
