#include "emulator/sass/lower/context.h"

#include <fmt/core.h>

#include "emulator/base/code_error.h"
#include "emulator/semantics/float_format.h"

namespace margay::sass {
namespace {

bool removeWord(Words& words, std::string_view word) {
  const auto found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) return false;
  words.erase(found);
  return true;
}

/// Constants change by their bits, since recipes leave float ops to the engines.
Expr withFloatSign(const Operand& source, Expr value) {
  if (value.isConstant()) {
    const u64 sign = semantics::isPair(value.type()) ? 0x8000'8000 : u64{1} << (value.width() - 1);
    const u64 bits = value.operand().bits & ~(source.absolute ? sign : 0);
    return value.like(bits ^ (source.negated ? sign : 0));
  }
  if (source.absolute) value = abs(value);
  return source.negated ? -value : value;
}

}  // namespace

Context::Context(KernelState& kernel, const Instruction& instruction)
    : kernel_(kernel), instruction_(instruction), modifiers_(instruction.modifiers) {}

bool Context::take(std::string_view modifier) { return removeWord(modifiers_, modifier); }

void Context::require(std::string_view modifier) {
  if (!take(modifier)) failMissing(modifier);
}

void Context::ignore(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) take(modifier);
}

const Operand& Context::peek() const {
  if (operandsLeft() == 0) fail("it has too few operands");
  return instruction_.operands[next_];
}

const Operand& Context::next() {
  const Operand& operand = peek();
  ++next_;
  return operand;
}

Operand Context::nextPredicate(bool absent) {
  if (operandsLeft() != 0 && isPredicate(peek().kind)) return next();
  return {.kind = OperandKind::Predicate, .inverted = !absent, .number = kTruePredicate};
}

void Context::skipPredicate() {
  if (!isDiscarded(nextPredicate())) fail(fmt::format("operand {} is not supported", next_));
}

u64 Context::nextImmediate() {
  if (peek().kind != OperandKind::Integer) fail(fmt::format("operand {} is no integer", next_ + 1));
  return static_cast<u64>(next().value);
}

u32 Context::following(u32 first, u32 offset) const {
  if (first == kZeroRegister) return first;
  if (first + offset > kZeroRegister) fail("its operands run past the last register");
  return first + offset;
}

Expr Context::readRegister(OperandKind kind, u32 number, Type type) {
  const auto word = [&](u32 offset) {
    return expr(Type::U32, kernel_.read(kind, following(number, offset), instruction_.guard));
  };
  return (bitsOf(type) == 64 ? pack(word(0), word(1)) : word(0)).as(type);
}

Expr Context::readConstant(const Operand& source, Type type, s64 extraOffset) {
  if (source.kind != OperandKind::Constant) fail("it needs a constant operand");
  if (!source.name.empty() && source.name != "c") fail("bindless constant banks are not supported");
  Expr index = constant(Type::U32, 0);
  if (source.base) index = index + readRegister(OperandKind::Register, *source.base, Type::U32);
  if (source.uniform)
    index = index + readRegister(OperandKind::UniformRegister, *source.uniform, Type::U32);
  const auto indexed = index.isConstant() ? std::nullopt : std::optional(index.operand());
  const ir::Operand value =
      kernel_.banks().read(builder(), source.number, indexed, source.value + extraOffset, type);
  return expr(typeOf(value.cls), value);
}

Expr Context::readPlain(const Operand& source, Type type) {
  if (isPredicate(source.kind) != (type == Type::Pred))
    fail(type == Type::Pred ? "a predicate is missing" : "a predicate stands in place of a value");
  if (type == Type::Pred)
    return expr(type, kernel_.read(source.kind, source.number, instruction_.guard));
  if (isRegister(source.kind)) return readRegister(source.kind, source.number, type);
  if (source.kind == OperandKind::Constant)
    return readConstant(source, typeOf(ir::classOf(type))).as(type);
  if (source.kind == OperandKind::Float) return constant(type, source.bits);
  if (source.kind != OperandKind::Integer) fail("one of its operands is not supported");
  return constant(type, static_cast<u64>(source.value));
}

Expr Context::read(const Operand& source, Type type) {
  if (!source.suffixes.empty())
    fail(fmt::format("an operand with .{} is not supported", source.suffixes.front()));
  Expr value = readPlain(source, type);
  if (isFloat(type)) return withFloatSign(source, value);
  if (source.absolute) value = abs(value.asSigned()).as(type);
  if (source.inverted) value = ~value;
  return source.negated ? -value : value;
}

std::vector<ir::Operand> Context::readVector(const Operand& first, Type type, u32 count) {
  if (count > 1 && !isRegister(first.kind)) fail("it needs a register operand");
  std::vector<ir::Operand> values;
  Operand element = first;
  for (u32 i = 0; i < count; ++i) {
    if (i != 0) element.number = following(first.number, bitsOf(type) == 64 ? 2 * i : i);
    values.push_back(read(element, type).operand());
  }
  return values;
}

void Context::writeVector(const Operand& first, std::span<const ir::Operand> values) {
  if (!first.suffixes.empty())
    fail(fmt::format("a result with .{} is not supported", first.suffixes.front()));
  u32 offset = 0;
  const auto add = [&](ir::Operand value) {
    if (value.cls == ir::RegClass::Pred ? !isPredicate(first.kind) : !isRegister(first.kind))
      fail("a result is of the wrong kind");
    if (isDiscarded(first)) return;
    const u32 number = following(first.number, offset++);
    // Where two results name one predicate, the first wins.
    const auto same = [&](const Write& write) {
      return write.kind == first.kind && write.number == number;
    };
    if (!isPredicate(first.kind) || std::ranges::none_of(writes_, same))
      writes_.push_back({first.kind, number, value});
  };
  for (const ir::Operand& value : values) {
    lastResult_ = value;
    if (value.cls != ir::RegClass::B64) {
      add(value);
      continue;
    }
    add(lowWord(expr(Type::U64, value)).operand());
    add(highWord(expr(Type::U64, value)).operand());
  }
}

ir::Operand Context::preserved(ir::Operand value) {
  const bool named = value.isReg && !builder().body().registers[value.id()].name.empty();
  return named ? builder().value(ir::Op::Mov, typeOf(value.cls), {value}) : value;
}

void Context::noteCarry(const Operand& predicate, std::vector<CarrySource::Term> terms,
                        u32 second) {
  for (CarrySource::Term& term : terms) term.value = preserved(term.value);
  carry_.emplace(predicate, CarrySource{std::move(terms), instruction_.guard, second});
}

std::vector<ir::Operand> Context::emit(ir::Op op, const ir::Mods& mods,
                                       std::vector<ir::Operand> sources, u32 count,
                                       ir::RegClass cls) {
  std::vector<ir::Operand> results(count);
  for (ir::Operand& result : results) result = builder().reg(cls);
  builder().emit(op, mods, results, std::move(sources));
  return results;
}

void Context::fail(const std::string& message) const {
  std::string name(instruction_.mnemonic);
  for (const std::string_view modifier : instruction_.modifiers) name.append(".").append(modifier);
  // One that was typed has no word, and its listing says where it is.
  if (const Word word = instruction_.word; word != Word{}) {
    const std::string high = architecture() >= kFirstVolta ? fmt::format("{:016x}", word.high) : "";
    name += fmt::format(" at {:#06x} (word 0x{}{:016x})", instruction_.address, high, word.low);
  }
  throw CodeError(CodeError::Kind::Unsupported, fmt::format("{}: {}", name, message));
}

void Context::failMissing(std::string_view modifier) const {
  fail(fmt::format("this form is not supported; it needs a modifier such as .{}", modifier));
}

std::vector<Operand> Context::uniformResults() const {
  std::vector<Operand> results;
  for (const Write& write : writes_) {
    if (write.kind == OperandKind::UniformRegister || write.kind == OperandKind::UniformPredicate)
      results.push_back({.kind = write.kind, .number = write.number});
  }
  return results;
}

void Context::finish(ir::Operand condition) {
  if (!modifiers_.empty()) fail(fmt::format(".{} is not supported", modifiers_.front()));
  if (operandsLeft() != 0) fail(fmt::format("operand {} is not supported", next_ + 1));
  const Guard& guard = instruction_.guard;
  const bool selects = condition.isReg;
  // One write may overwrite the register that another copies, or the condition.
  if (writes_.size() > 1) condition = preserved(condition);
  for (Write& write : writes_) {
    if (selects || writes_.size() > 1) write.value = preserved(write.value);
  }
  bool changesGuard = false;
  for (const Write& write : writes_) {
    const Expr value = expr(typeOf(write.value.cls), write.value);
    const ir::Operand old = kernel_.reg(write.kind, write.number);
    kernel_.assign(write.kind, write.number,
                   expr(Type::Pred, condition).select(value, old).operand());
    changesGuard |= isPredicate(write.kind) && write.number == guard.number;
  }
  if (changesGuard) return;
  if (carry_) kernel_.setCarrySource(carry_->first, std::move(carry_->second));
  if (!selects) return;
  for (const Write& write : writes_)
    kernel_.setGuardedValue(write.kind, write.number, guard, write.value);
}

bool takeSuffix(Operand& operand, std::string_view suffix) {
  return removeWord(operand.suffixes, suffix);
}

bool isDiscarded(const Operand& result) {
  return isPredicate(result.kind) ? result.number == kTruePredicate
                                  : isRegister(result.kind) && result.number == kZeroRegister;
}

Operand bare(Operand operand) {
  operand.negated = operand.inverted = operand.absolute = false;
  return operand;
}

Expr pack(const Expr& low, const Expr& high) {
  return low.as(Type::U64).apply(ir::Op::Pack, {high});
}

}  // namespace margay::sass
