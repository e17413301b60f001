// The debugger's expressions: C's, over registers and the device's memory.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "emulator/ir/op.h"

namespace margay::debug_info {
struct Type;
}

namespace margay::tools::debug {

/// A command that cannot be carried out. The debugger says why, and goes on.
class CommandError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A variable of the source's has no value at this instruction.
class OptimisedOut : public CommandError {
 public:
  explicit OptimisedOut(std::string_view variable);
};

/// `global`, `shared` and so on.
std::string_view spaceName(ir::Space space);

/// Where a value is kept: in a register, or else in memory.
struct Place {
  std::string reg;
  ir::Space space = ir::Space::Generic;
  u32 bank = 0;  ///< As the guest numbers it.
  u64 address = 0;
  std::string highReg;  ///< The second of a pair, where that need not be the next.
};

struct Type {
  ir::Type scalar = ir::Type::S32;
  u32 pointers = 0;  ///< The number of stars.
  /// What the innermost pointer points into.
  ir::Space space = ir::Space::Generic;
  u32 bank = 0;
  const debug_info::Type* source = nullptr;  ///< What is under the stars, if the source named it.

  /// Whether it is a structure or an array. Such a value has a place and no bits.
  bool isCompound() const;
  bool isArray() const;
  /// From one element to the next.
  u64 stride() const;
  std::string sourceName() const;
  ir::Type stored() const { return pointers != 0 ? ir::Type::U64 : scalar; }
  u32 bytes() const { return (ir::bitsOf(stored()) + 7) / 8; }
  /// As a cast spells it.
  std::string name() const;
};

struct Value {
  Type type;
  u64 bits = 0;  ///< Zero-extended.
  std::optional<Place> place;

  s64 integer() const;
  double real() const;
  bool isFloat() const { return ir::isFloat(type.stored()); }
  bool holds() const { return isFloat() ? real() != 0 : bits != 0; }
  Value as(Type to) const;
  /// In one of gdb's formats, `xdutfc`, or by its type for 0.
  std::string text(char format = 0) const;
};

/// The thread that an expression is about. Members throw CommandError.
class Scope {
 public:
  /// A variable, and not a register.
  virtual std::optional<Value> findInSource(const std::string& name) const = 0;
  virtual Value lookUp(const std::string& name) const = 0;
  virtual u64 load(const Place& place, u32 bytes) const = 0;

 protected:
  ~Scope() = default;
};

using Expression = std::function<Value(const Scope&)>;

/// Throws CommandError, as the result does.
Expression parseExpression(std::string_view text);
/// Splits `ELEMENT@COUNT`. The count is empty if there is none.
std::pair<std::string_view, std::string_view> splitRepeat(std::string_view text);

}  // namespace margay::tools::debug
