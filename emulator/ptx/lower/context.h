// What the function that lowers one instruction works with.
#pragma once

#include <string>

#include "emulator/base/choice.h"
#include "emulator/ir/builder.h"
#include "emulator/ptx/parse/syntax.h"
#include "emulator/ptx/parse/target.h"

namespace margay::ptx {

class FunctionState;

/// The guard is already dealt with. A lowering function takes the modifiers that it knows, in any
/// order, reads all sources, computes into temporaries, and then writes the results. A modifier
/// that it leaves, or an operand past the last that it asks for, is reported as an error.
///
/// A value of under 32 bits is zero-extended in a B32, whatever its sign, when read and when
/// written. What `read` returns may be the guest's register itself.
class Context {
 public:
  Context(FunctionState& function, const Instruction& instruction);

  std::string_view opcode() const { return instruction_.opcode; }
  const Instruction& instruction() const { return instruction_; }
  const Target& target() const;
  ir::Builder& builder() const;
  FunctionState& function() const { return function_; }
  /// The thread's CC.CF, a Pred register.
  ir::Operand carry() const;

  // ---- Modifiers, named without their dot. Of several that match, the first written is taken ----
  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  void require(std::string_view modifier);
  /// Returns the one that it took, or an empty name.
  std::string_view takeAny(std::initializer_list<std::string_view> modifiers);
  template <class T, size_t N>
  std::optional<T> take(const Choice<T> (&choices)[N]) {
    for (const Modifier& modifier : modifiers_) {
      for (const Choice<T>& choice : choices) {
        if (choice.name == modifier.name && take(choice.name)) return choice.value;
      }
    }
    return std::nullopt;
  }
  /// `what` completes "missing ...", as in "a rounding mode".
  template <class T, size_t N>
  T require(const Choice<T> (&choices)[N], std::string_view what) {
    if (const std::optional<T> value = take(choices)) return *value;
    failMissing(what);
  }
  /// Takes the next type, which must be there and among `allowed`.
  Type takeType(TypeSet allowed);
  /// The type that takeType would meet.
  std::optional<Type> peekType() const;

  // ---- Operands, counted from 0, results included ----
  size_t operandCount() const { return instruction_.operands.size(); }
  /// Fails if there is no such operand.
  const Operand& operand(size_t index);

  /// A register, `!p`, an element of a vector register, a special register or an immediate.
  ir::Operand read(const Operand& source, Type type, Fit fit = Fit::Exact);
  ir::Operand read(size_t index, Type type, Fit fit = Fit::Exact) {
    return read(operand(index), type, fit);
  }
  /// Writes to a register or to `_`. A wider register gets the value extended by the type's sign.
  void write(const Operand& result, Type type, ir::Operand value, Fit fit = Fit::Exact);
  void write(size_t index, Type type, ir::Operand value, Fit fit = Fit::Exact) {
    write(operand(index), type, value, fit);
  }
  /// The two halves of a .b128 register, low first.
  std::array<ir::Operand, 2> halves(const Operand& wide);
  /// The register that an operand plainly names, if it does, checked against the type.
  struct Register {
    ir::Operand reg;
    Type declared;
  };
  std::optional<Register> findRegister(const Operand& operand, Type type, Fit fit) const;
  /// An operand that has to be an integer constant.
  u64 immediate(size_t index);

  /// The two sides of `p|q`; the second is null if the operand is a plain `p`.
  std::pair<const Operand*, const Operand*> pair(size_t index);
  /// The `count` elements of `{a, b}` or of a vector register. A scalar is a vector of one.
  std::vector<Operand> elements(const Operand& vector, size_t count) const;
  /// The operand without its selector and minus sign. `read` and `write` refuse both, so that only
  /// the video instructions, which interpret them, accept them.
  static Operand bare(Operand operand);

  // ---- Errors. Each throws CodeError, with the position and the instruction's name ----
  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void fail(const Operand& at, const std::string& message) const;
  /// For a name that is not `what`, such as "a register", or is not declared at all.
  [[noreturn]] void failExpected(const Operand& at, std::string_view what) const;
  [[noreturn]] void failMissing(std::string_view what) const;
  /// Valid PTX that Margay does not run. With no `what`, it is the instruction as a whole.
  [[noreturn]] void unsupported(std::string_view what = {}) const;

  /// Reports what the lowering function left.
  void finish() const;

 private:
  [[noreturn]] void fail(Position at, const std::string& message) const;
  std::string spelling() const;
  ir::Operand readName(const Operand& source, Type type, Fit fit);
  void checkFit(const Operand& operand, Type declared, Type wanted, Fit fit) const;

  FunctionState& function_;
  const Instruction& instruction_;
  std::vector<Modifier> modifiers_;  ///< Those not yet taken.
  size_t operandsUsed_ = 0;
};

}  // namespace margay::ptx
