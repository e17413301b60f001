// What the function that lowers one instruction works with.
#pragma once

#include <span>
#include <string>

#include "emulator/base/choice.h"
#include "emulator/recipes/expr.h"
#include "emulator/sass/lower/kernel_state.h"

namespace margay::sass {

using ir::Type;
using ir::recipes::Expr;

/// A lowering function takes the modifiers that it knows, and the operands in their printed order.
/// Whatever it leaves is reported as an error. Its writes take effect together, in `finish`.
class Context {
 public:
  Context(KernelState& kernel, const Instruction& instruction);

  KernelState& kernel() const { return kernel_; }
  ir::Builder& builder() const { return kernel_.builder(); }
  u32 architecture() const { return kernel_.architecture(); }
  const Instruction& instruction() const { return instruction_; }

  Expr expr(Type type, ir::Operand value) const { return {builder(), type, value}; }
  Expr constant(Type type, u64 bits) const {
    return expr(type, ir::Operand::imm(ir::classOf(type), bits));
  }

  // ---- Modifiers, named without their dot. Of several that match, the first printed is taken ----
  bool has(std::string_view modifier) const { return modifiers_.has(modifier); }
  bool take(std::string_view modifier);
  void require(std::string_view modifier);
  /// Takes those that are there, for modifiers that change no result.
  void ignore(std::initializer_list<std::string_view> modifiers);
  u16 takeFlag(std::string_view modifier, u16 flag) { return take(modifier) ? flag : u16{0}; }
  template <class T, size_t N>
  std::optional<T> take(const Choice<T> (&choices)[N]) {
    for (const std::string_view modifier : modifiers_) {
      for (const Choice<T>& choice : choices) {
        if (choice.name == modifier && take(modifier)) return choice.value;
      }
    }
    return std::nullopt;
  }
  template <class T, size_t N>
  T require(const Choice<T> (&choices)[N]) {
    if (const std::optional<T> value = take(choices)) return *value;
    failMissing(choices[0].name);
  }

  // ---- Operands ----
  size_t operandsLeft() const { return instruction_.operands.size() - next_; }
  /// Fails if there is none.
  const Operand& peek() const;
  const Operand& next();
  /// The next operand if it is a predicate, and otherwise `absent` (PT or !PT), taking nothing.
  Operand nextPredicate(bool absent = true);
  /// Takes a predicate result whose meaning is unknown, if there is one. It has to be discarded.
  void skipPredicate();
  /// The next operand, which has to be an integer.
  u64 nextImmediate();

  /// A register (a pair if `type` has 64 bits), predicate, immediate or constant, with its
  /// negation, inversion and absolute value applied. An operand with a suffix is refused.
  Expr read(const Operand& source, Type type);
  Expr source(Type type) { return read(next(), type); }
  /// `count` consecutive values of `type`, from the register that `first` names.
  std::vector<ir::Operand> readVector(const Operand& first, Type type, u32 count);
  /// A bank's value of any integer type, even at an index.
  Expr readConstant(const Operand& source, Type type, s64 extraOffset = 0);
  /// R or UR `number`, or the pair that starts there.
  Expr readRegister(OperandKind kind, u32 number, Type type);

  /// To a predicate, a register, or a pair for a 64-bit value.
  void write(const Operand& result, const Expr& value) { writeVector(result, {{value.operand()}}); }
  void writeVector(const Operand& first, std::span<const ir::Operand> values);
  /// The value of the latest write, even of one to RZ.
  ir::Operand lastResult() const { return lastResult_; }
  /// Records, once the writes are made, how the carry written to `predicate` came about.
  void noteCarry(const Operand& predicate, std::vector<CarrySource::Term> terms,
                 u32 second = kTruePredicate);

  /// Emits an op with `count` results in new temporaries.
  std::vector<ir::Operand> emit(ir::Op op, const ir::Mods& mods, std::vector<ir::Operand> sources,
                                u32 count = 0, ir::RegClass cls = ir::RegClass::B32);

  // ---- Errors. Each throws CodeError, with the instruction's name, address and word ----
  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void failMissing(std::string_view modifier) const;

  /// The uniform registers and predicates among its writes.
  std::vector<Operand> uniformResults() const;

  /// Reports what the lowering function left, and makes its writes where `condition` holds.
  void finish(ir::Operand condition = ir::immPred(true));

 private:
  struct Write {
    OperandKind kind;
    u32 number;
    ir::Operand value;
  };

  Expr readPlain(const Operand& source, Type type);
  /// The value in a form that later writes to registers leave alone.
  ir::Operand preserved(ir::Operand value);
  /// The register `offset` past `first`. RZ is followed by RZ.
  u32 following(u32 first, u32 offset) const;

  KernelState& kernel_;
  const Instruction& instruction_;
  Words modifiers_;  ///< Those not yet taken.
  size_t next_ = 0;
  std::vector<Write> writes_;
  ir::Operand lastResult_;
  std::optional<std::pair<Operand, CarrySource>> carry_;
};

/// Removes a suffix from an operand, and says whether it was there.
bool takeSuffix(Operand& operand, std::string_view suffix);

template <class T, size_t N>
std::optional<T> takeSuffix(Operand& operand, const Choice<T> (&choices)[N]) {
  for (const Choice<T>& choice : choices) {
    if (takeSuffix(operand, choice.name)) return choice.value;
  }
  return std::nullopt;
}

/// RZ, URZ, PT or UPT, to which a write does nothing.
bool isDiscarded(const Operand& result);

/// An operand without its negation, inversion and absolute value.
Operand bare(Operand operand);

Expr pack(const Expr& low, const Expr& high);
inline Expr lowWord(const Expr& pair) { return pair.asUnsigned().to(Type::U32); }
inline Expr highWord(const Expr& pair) { return (pair.asUnsigned() >> 32).to(Type::U32); }

}  // namespace margay::sass
