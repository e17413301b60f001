#include "emulator/ptx/lower/context.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/ptx/lower/bits.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/lower/special_registers.h"
#include "emulator/ptx/parse/expression.h"

namespace margay::ptx {
namespace {

constexpr size_t kMaxModifiers = 64;

/// To ptxas, a vector in braces is untyped unless all its registers are floats.
std::vector<Operand> typedElements(FunctionState& function, const Operand& vector) {
  const bool untyped = std::ranges::any_of(vector.elements, [&](const Operand& element) {
    const Symbol* symbol =
        isPlainName(element) ? function.findSymbol(element.name, element.position) : nullptr;
    return symbol && !isFloat(symbol->declaration->type);
  });
  std::vector<Operand> elements = vector.elements;
  for (Operand& element : elements) element.untyped = untyped;
  return elements;
}

}  // namespace

Context::Context(FunctionState& function, const Instruction& instruction)
    : function_(function), instruction_(instruction), modifiers_(instruction.modifiers) {
  if (modifiers_.size() > kMaxModifiers) fail("too many modifiers");
}

const Target& Context::target() const { return function_.module().target(); }

ir::Builder& Context::builder() const { return function_.builder(); }

ir::Operand Context::carry() const { return function_.carry(); }

bool Context::has(std::string_view modifier) const {
  return std::ranges::find(modifiers_, modifier, &Modifier::name) != modifiers_.end();
}

bool Context::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier, &Modifier::name);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

void Context::require(std::string_view modifier) {
  if (!take(modifier)) failMissing(fmt::format("'.{}'", modifier));
}

std::string_view Context::takeAny(std::initializer_list<std::string_view> modifiers) {
  const auto found = std::ranges::find_first_of(modifiers_, modifiers, {}, &Modifier::name);
  if (found == modifiers_.end()) return {};
  const std::string_view name = found->name;
  modifiers_.erase(found);
  return name;
}

Type Context::takeType(TypeSet allowed) {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    const std::optional<Type> type = findType(modifier->name);
    if (!type) continue;
    if (!allowed.contains(*type)) {
      fail(modifier->position, fmt::format("the type '.{}' is not allowed here", modifier->name));
    }
    modifiers_.erase(modifier);
    return *type;
  }
  failMissing("a type");
}

std::optional<Type> Context::peekType() const {
  for (const Modifier& modifier : modifiers_) {
    if (const std::optional<Type> type = findType(modifier.name)) return type;
  }
  return std::nullopt;
}

const Operand& Context::operand(size_t index) {
  if (index >= operandCount()) fail("too few operands");
  operandsUsed_ = std::max(operandsUsed_, index + 1);
  return instruction_.operands[index];
}

std::optional<Context::Register> Context::findRegister(const Operand& operand, Type type,
                                                       Fit fit) const {
  const Symbol* symbol =
      isPlainName(operand) ? function_.findSymbol(operand.name, operand.position) : nullptr;
  if (!symbol || !symbol->isRegister()) return std::nullopt;
  const Declaration& declared = *symbol->declaration;
  checkFit(operand, declared.type, type, fit);
  if (declared.lanes == 1 && operand.selector.empty()) {
    return Register{symbol->registers[0], declared.type};
  }
  if (operand.selector.empty()) fail(operand, quoted(operand.name) + " is a vector");
  const std::optional<u32> lane = laneOf(operand.selector);
  if (declared.lanes == 1 || !lane || *lane >= declared.lanes) {
    fail(operand,
         fmt::format("{} has no element {}", quoted(operand.name), quoted(operand.selector)));
  }
  return Register{symbol->registers[*lane], declared.type};
}

void Context::checkFit(const Operand& operand, Type declared, Type wanted, Fit fit) const {
  const bool sameWidth = operand.untyped && bitsOf(declared) == bitsOf(wanted);
  if (!sameWidth && !fits(declared, wanted, declared == Type::B128 ? Fit::Exact : fit)) {
    fail(operand, fmt::format("{} is .{}, which does not fit .{}", quoted(operand.name),
                              nameOf(declared), nameOf(wanted)));
  }
}

ir::Operand Context::read(const Operand& source, Type type, Fit fit) {
  // Inline assembly often has braces around a single register.
  if (source.kind == Operand::Kind::Vector && source.elements.size() == 1)
    return read(source.elements[0], type, fit);
  if (source.kind == Operand::Kind::Literal) {
    const std::optional<u64> bits = encode(source.literal, type);
    if (!bits) fail(source, fmt::format("this constant does not fit .{}", nameOf(type)));
    return ir::Operand::imm(ir::classOf(irType(type)), *bits);
  }
  if (!source.inverted && !source.offset) return readName(source, type, fit);

  Operand plain = source;
  plain.inverted = false;
  plain.offset.reset();
  const ir::Operand value = readName(plain, type, fit);
  if (source.inverted && type != Type::Pred) fail(source, "only a predicate can be inverted");
  if (!source.offset) return builder().logicalNot(value);
  if (type == Type::Pred || isFloat(type)) fail(source, "only an integer can have an offset");
  return truncate(builder(), addConstant(builder(), value, static_cast<u64>(*source.offset)),
                  ir::bitsOf(value.cls), bitsOf(type));
}

ir::Operand Context::readName(const Operand& source, Type type, Fit fit) {
  if (const std::optional<Register> found = findRegister(source, type, fit)) {
    return truncate(builder(), found->reg, bitsOf(found->declared), bitsOf(type));
  }
  const std::optional<SpecialValue> special =
      isPlainName(source) ? readSpecialRegister(*this, source) : std::nullopt;
  if (!special) failExpected(source, "a register or a constant");
  // Older code reads %tid and its like as 16 bits, and %gridid as 32.
  checkFit(source, special->type, type, Fit::Wider);
  return truncate(builder(), special->value, bitsOf(special->type), bitsOf(type));
}

void Context::write(const Operand& result, Type type, ir::Operand value, Fit fit) {
  if (result.kind == Operand::Kind::Sink) return;
  const std::optional<Register> found = findRegister(result, type, fit);
  if (!found) failExpected(result, "a register");
  builder().assign(found->reg, widen(builder(), value, type, bitsOf(found->declared)));
}

std::array<ir::Operand, 2> Context::halves(const Operand& wide) {
  if (wide.kind == Operand::Kind::Sink) {
    return {builder().reg(ir::RegClass::B64), builder().reg(ir::RegClass::B64)};
  }
  if (!findRegister(wide, Type::B128, Fit::Exact)) failExpected(wide, "a .b128 register");
  const Symbol& symbol = *function_.findSymbol(wide.name, wide.position);
  return {symbol.registers[0], symbol.registers[1]};
}

u64 Context::immediate(size_t index) {
  const Operand& source = operand(index);
  if (source.kind != Operand::Kind::Literal || source.literal.isFloat()) {
    fail(source, "expected an integer constant");
  }
  return source.literal.bits;
}

std::pair<const Operand*, const Operand*> Context::pair(size_t index) {
  const Operand& whole = operand(index);
  if (whole.kind != Operand::Kind::Pair) return {&whole, nullptr};
  return {&whole.elements[0], &whole.elements[1]};
}

std::vector<Operand> Context::elements(const Operand& vector, size_t count) const {
  if (vector.kind == Operand::Kind::Vector) {
    if (vector.elements.size() == count) return typedElements(function_, vector);
  } else if (count == 1) {
    return {vector};
  } else if (isPlainName(vector) && vector.selector.empty()) {
    const Symbol* symbol = function_.findSymbol(vector.name, vector.position);
    if (count == (symbol ? symbol->declaration->lanes : kAxes.size())) {
      std::vector<Operand> lanes(count, vector);
      for (size_t lane = 0; lane < count; ++lane) lanes[lane].selector = kAxes.substr(lane, 1);
      return lanes;
    }
  }
  failExpected(vector, fmt::format("a vector of {}", count));
}

Operand Context::bare(Operand operand) {
  operand.selector = {};
  operand.negated = false;
  return operand;
}

std::string Context::spelling() const {
  std::string text(opcode());
  for (const Modifier& modifier : instruction_.modifiers) text.append(".").append(modifier.name);
  return quoted(text);
}

void Context::fail(Position at, const std::string& message) const {
  function_.module().source().fail(at, message + " in " + spelling());
}

void Context::fail(const std::string& message) const { fail(instruction_.position, message); }

void Context::fail(const Operand& at, const std::string& message) const {
  fail(at.position, message);
}

void Context::failExpected(const Operand& at, std::string_view what) const {
  const bool declared = at.kind != Operand::Kind::Name ||
                        function_.findSymbol(at.name, at.position) ||
                        function_.findLabel(at.name) || function_.module().findFunction(at.name) ||
                        isSpecialRegister(at.name);
  fail(at, declared ? fmt::format("expected {}", what) : quoted(at.name) + " is not declared");
}

void Context::failMissing(std::string_view what) const { fail(fmt::format("missing {}", what)); }

void Context::unsupported(std::string_view what) const {
  function_.module().source().unsupported(
      instruction_.position, what.empty()
                                 ? spelling() + " is not supported"
                                 : fmt::format("{} is not supported in {}", what, spelling()));
}

void Context::finish() const {
  if (!modifiers_.empty()) {
    // ptxas lets some modifiers be repeated.
    if (std::ranges::count(instruction_.modifiers, modifiers_[0].name, &Modifier::name) > 1 &&
        !findType(modifiers_[0].name)) {
      unsupported("a repeated modifier");
    }
    fail(modifiers_[0].position,
         "unexpected modifier " + quoted("." + std::string(modifiers_[0].name)));
  }
  if (operandsUsed_ < operandCount())
    fail(instruction_.operands[operandsUsed_], "too many operands");
}

}  // namespace margay::ptx
