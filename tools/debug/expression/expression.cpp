#include "tools/debug/expression/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <compare>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "tools/debug/expression/source_types.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

using enum ir::Type;

constexpr u32 kMaxDepth = 200;
constexpr size_t kMaxLength = 4096;

struct TypeName {
  std::string_view name;
  ir::Type type;
};

/// A name comes before those that begin it, and a type's own name before its others.
constexpr TypeName kTypes[] = {{"unsigned char", U8},
                               {"unsigned short", U16},
                               {"unsigned long long", U64},
                               {"unsigned long", U64},
                               {"unsigned int", U32},
                               {"unsigned", U32},
                               {"long long", S64},
                               {"long", S64},
                               {"int", S32},
                               {"short", S16},
                               {"char", S8},
                               {"void", U8},
                               {"float", F32},
                               {"double", F64},
                               {"half", F16},
                               {"bool", Pred},
                               {"size_t", U64},
                               {"u8", U8},
                               {"s8", S8},
                               {"u16", U16},
                               {"s16", S16},
                               {"u32", U32},
                               {"s32", S32},
                               {"u64", U64},
                               {"s64", S64},
                               {"f16", F16},
                               {"f32", F32},
                               {"f64", F64}};
/// In the order of ir::Space.
constexpr std::string_view kSpaces[] = {"@generic", "@global", "@shared", "@local", "@constant"};

struct Operator {
  std::string_view sign;
  int precedence;
};

constexpr Operator kOperators[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<<", 8},
                                   {">>", 8}, {"<=", 7}, {">=", 7}, {"|", 3},  {"^", 4},
                                   {"&", 5},  {"<", 7},  {">", 7},  {"+", 9},  {"-", 9},
                                   {"*", 10}, {"/", 10}, {"%", 10}};

Value truth(bool holds) { return {{Pred}, holds ? 1U : 0U}; }

bool isNamePart(char c) { return isWordChar(c) || c == '$'; }

Type pointee(Type pointer) {
  --pointer.pointers;
  return pointer;
}

/// C's usual arithmetic conversions.
Type commonType(const Value& a, const Value& b) {
  for (const ir::Type type : {F64, F32, U64, S64, U32}) {
    if (a.type.stored() == type || b.type.stored() == type) return {type};
    if (type == F32 && (a.isFloat() || b.isFloat())) return {F32};
  }
  return {S32};
}

std::optional<bool> compare(std::string_view sign, std::partial_ordering order) {
  if (sign == "==" || sign == "!=") return (order == 0) == (sign == "==");
  if (sign == "<" || sign == "<=") return order < 0 || (sign.size() == 2 && order == 0);
  if (sign == ">" || sign == ">=") return order > 0 || (sign.size() == 2 && order == 0);
  return std::nullopt;
}

double applyToReals(std::string_view sign, double a, double b) {
  switch (sign[0]) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return a / b;
    default: throw CommandError(fmt::format("'{}' takes integers", sign));
  }
}

u64 applyToIntegers(char sign, s64 a, s64 b, bool isSigned) {
  const auto x = static_cast<u64>(a), y = static_cast<u64>(b);
  if ((sign == '/' || sign == '%') && y == 0) throw CommandError("division by zero");
  switch (sign) {
    case '+': return x + y;
    case '-': return x - y;
    case '*': return x * y;
    case '/': return !isSigned ? x / y : b == -1 ? -x : static_cast<u64>(a / b);
    case '%': return !isSigned ? x % y : b == -1 ? 0 : static_cast<u64>(a % b);
    case '&': return x & y;
    case '|': return x | y;
    case '^': return x ^ y;
    case '<': return y < 64 ? x << y : 0;
    default: return isSigned ? static_cast<u64>(a >> std::min<u64>(y, 63)) : y < 64 ? x >> y : 0;
  }
}

bool holds(const Value& value) { return decayed(value).holds(); }

Value apply(std::string_view sign, Value a, Value b) {
  a = decayed(a);
  b = decayed(b);
  if (sign == "+" && a.type.pointers == 0 && b.type.pointers != 0) std::swap(a, b);
  if (a.type.pointers != 0 && (sign == "+" || sign == "-")) {
    const u64 stride = pointee(a.type).stride();
    if (b.type.pointers != 0 && sign == "-")
      return {
          {S64},
          applyToIntegers('/', static_cast<s64>(a.bits - b.bits), static_cast<s64>(stride), true)};
    return {a.type, applyToIntegers(sign[0], a.integer(),
                                    static_cast<s64>(b.as({U64}).bits * stride), false)};
  }
  const Type type = commonType(a, b);
  a = a.as(type);
  b = b.as(type);
  const bool isSigned = ir::isSigned(type.scalar);
  const std::partial_ordering order = a.isFloat() ? a.real() <=> b.real()
                                      : isSigned  ? a.integer() <=> b.integer()
                                                  : a.bits <=> b.bits;
  if (const std::optional<bool> result = compare(sign, order)) return truth(*result);
  if (a.isFloat())
    return Value{{F64}, std::bit_cast<u64>(applyToReals(sign, a.real(), b.real()))}.as(type);
  return Value{{U64}, applyToIntegers(sign[0], a.integer(), b.integer(), isSigned)}.as(type);
}

/// A plain number points to an int.
Value dereference(const Scope& scope, Value pointer) {
  pointer = decayed(pointer);
  if (pointer.type.pointers == 0) pointer = pointer.as({S32, 1});
  const Type type = pointee(pointer.type);
  return fetch(
      scope, type,
      Place{"", type.pointers == 0 ? type.space : ir::Space::Generic, type.bank, pointer.bits});
}

Value subscripted(const Scope& scope, const Value& base, const Value& index) {
  if (base.type.isArray()) return elementOf(scope, base, decayed(index).as({U64}).bits);
  if (base.type.pointers == 0) throw CommandError("only a pointer has elements: cast it");
  return dereference(scope, apply("+", base, index));
}

/// `path` is names with dots between them.
Value membersOf(const Scope& scope, Value value, std::string_view path) {
  while (true) {
    const std::string_view name = path.substr(0, path.find('.'));
    const std::optional<Value> member = findMember(scope, value, name);
    if (!member) throw CommandError(fmt::format("{} has no member '{}'", value.type.name(), name));
    if (name == path) return *member;
    value = *member;
    path.remove_prefix(name.size() + 1);
  }
}

/// A register's name may have dots too.
Value lookUp(const Scope& scope, const std::string& name) {
  const size_t dot = name.find('.');
  const std::optional<Value> variable = scope.findInSource(name.substr(0, dot));
  if (!variable) return scope.lookUp(name);
  return dot == name.npos ? *variable : membersOf(scope, *variable, name.substr(dot + 1));
}

Value constantAt(const Scope& scope, u64 bank, const Value& offset) {
  if (bank >= ir::kBankCount) throw CommandError(fmt::format("there is no bank {:#x}", bank));
  return dereference(scope, decayed(offset).as({S32, 1, ir::Space::Const, static_cast<u32>(bank)}));
}

/// A pointer stays in its space unless the cast names another.
Value castTo(Type type, Value value) {
  value = decayed(value);
  if (type.space == ir::Space::Generic && type.pointers == 1 && value.type.pointers == 1)
    type = {type.scalar, 1, value.type.space, value.type.bank};
  return value.as(type);
}

/// An array of no known type is already its own address.
Value addressOf(const Value& value) {
  if (!value.place && value.type.pointers != 0) return value;
  if (!value.place || !value.place->reg.empty()) throw CommandError("only memory has an address");
  return addressOf(value.type, *value.place);
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Expression whole() {
    Expression result = conditional();
    if (!trim(rest_).empty()) fail("an operator");
    return result;
  }

 private:
  [[noreturn]] void fail(std::string_view wanted) const {
    const std::string_view found = trim(rest_);
    throw CommandError(found.empty()
                           ? fmt::format("expected {} at the end", wanted)
                           : fmt::format("expected {} at '{}'", wanted, printable(found)));
  }

  bool at(std::string_view token) {
    rest_ = trim(rest_);
    return rest_.starts_with(token) && !(isNamePart(token.back()) && rest_.size() > token.size() &&
                                         isNamePart(rest_[token.size()]));
  }

  bool take(std::string_view token) {
    if (!at(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("'{}'", token));
  }

  Expression conditional() {
    Expression test = binary(0);
    if (!take("?")) return test;
    Expression yes = nested(&Parser::conditional);
    expect(":");
    return [test = std::move(test), yes = std::move(yes), no = nested(&Parser::conditional)](
               const Scope& scope) { return holds(test(scope)) ? yes(scope) : no(scope); };
  }

  Expression binary(int above) {
    Expression left = unary();
    while (true) {
      const Operator* op = std::ranges::find_if(kOperators, [&](auto& o) { return at(o.sign); });
      if (op == std::end(kOperators) || op->precedence <= above) return left;
      take(op->sign);
      left = [op, a = std::move(left), b = binary(op->precedence)](const Scope& scope) {
        const Value first = a(scope);
        if (op->sign == "||") return truth(holds(first) || holds(b(scope)));
        if (op->sign == "&&") return truth(holds(first) && holds(b(scope)));
        return apply(op->sign, first, b(scope));
      };
    }
  }

  Expression unary() { return nested(&Parser::prefixed); }

  Expression nested(Expression (Parser::*part)()) {
    if (++depth_ > kMaxDepth)
      throw CommandError(fmt::format("an expression may nest {} deep", kMaxDepth));
    Expression result = (this->*part)();
    --depth_;
    return result;
  }

  Expression prefixed() {
    if (const std::optional<Type> type = cast())
      return [to = *type, inner = unary()](const Scope& scope) { return castTo(to, inner(scope)); };
    for (const char sign : std::string_view("-~!*&")) {
      if (!take({&sign, 1})) continue;
      return [sign, inner = unary()](const Scope& scope) {
        const Value value = inner(scope);
        switch (sign) {
          case '-': return apply("*", {{S32}, ~u32{0}}, value);
          case '~': return apply("^", Value{{S32}, ~u32{0}}, value);
          case '!': return truth(!holds(value));
          case '*': return dereference(scope, value);
          default: return addressOf(value);
        }
      };
    }
    Expression result = primary();
    while (true) {
      if (take("[")) {
        result = [base = std::move(result), index = subscript()](const Scope& scope) {
          return subscripted(scope, base(scope), index(scope));
        };
      } else if (take("->") || take(".")) {
        result = [base = std::move(result), path = name()](const Scope& scope) {
          return membersOf(scope, base(scope), path);
        };
      } else {
        return result;
      }
    }
  }

  Expression subscript() {
    Expression index = conditional();
    expect("]");
    return index;
  }

  std::optional<Type> cast() {
    const std::string_view start = rest_;
    if (!take("(")) return std::nullopt;
    Type type;
    const auto* space = std::ranges::find_if(kSpaces, [&](auto name) { return take(name); });
    const bool hasSpace = space != std::end(kSpaces);
    if (hasSpace) type.space = static_cast<ir::Space>(space - kSpaces);
    if (type.space == ir::Space::Const) type.bank = ir::kBankCount;
    const TypeName* name = std::ranges::find_if(kTypes, [&](auto& t) { return take(t.name); });
    if (name == std::end(kTypes)) {
      if (hasSpace) fail("a type");
      if (at("@")) fail("@global, @shared, @local, @constant or @generic");
      rest_ = start;
      return std::nullopt;
    }
    type.scalar = name->type;
    while (take("*")) ++type.pointers;
    expect(")");
    return type;
  }

  Expression primary() {
    if (take("(")) {
      Expression inner = conditional();
      expect(")");
      return inner;
    }
    if (const bool marked = take("$c["); marked || take("c[")) return constant(marked);
    for (const bool value : {false, true}) {
      if (take(value ? "true" : "false")) return [value](const Scope&) { return truth(value); };
    }
    if (!rest_.empty() && isDigit(rest_[0]))
      return [value = number()](const Scope&) { return value; };
    return [name = name()](const Scope& scope) { return lookUp(scope, name); };
  }

  std::string name() {
    size_t size = at("$%") ? 2 : at("%") ? 1 : 0;
    while (size < rest_.size()) {
      const bool qualifies = rest_.substr(size).starts_with("::");
      if (!qualifies && !isNamePart(rest_[size]) && rest_[size] != '.') break;
      size += qualifies ? 2 : 1;
    }
    if (size == 0) fail("a number, a register or a name");
    const std::string text(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return text;
  }

  /// Unless it is `marked` with a dollar, a variable named c hides the banks.
  Expression constant(bool marked) {
    Expression first = subscript();
    return [marked, first = std::move(first),
            second = take("[") ? subscript() : nullptr](const Scope& scope) {
      if (const auto variable = marked ? std::nullopt : scope.findInSource("c")) {
        const Value element = subscripted(scope, *variable, first(scope));
        return second ? subscripted(scope, element, second(scope)) : element;
      }
      if (!second)
        throw CommandError("no variable here is named c, and a constant is c[BANK][OFFSET]");
      return constantAt(scope, first(scope).bits, second(scope));
    };
  }

  Value number() {
    size_t size = 0;
    while (size < rest_.size() && (isNamePart(rest_[size]) || rest_[size] == '.')) ++size;
    const std::string_view word = rest_.substr(0, size);
    if (const auto count = toUnsigned(word.substr(0, word.find_last_not_of("uUlL") + 1))) {
      rest_.remove_prefix(size);
      const bool wide = *count > UINT32_MAX || word.find_first_of("lL") != word.npos;
      const bool positive = word.find_first_of("uU") != word.npos || *count > INT64_MAX ||
                            (!wide && *count > INT32_MAX && word.find_first_of("xX") == 1);
      return {{positive ? (wide ? U64 : U32) : wide || *count > INT32_MAX ? S64 : S32}, *count};
    }
    std::string_view after = rest_;
    const std::optional<double> real = takeNumber<double>(after);
    if (!real || rest_.find_first_of(".eE") >= rest_.size() - after.size())
      fail("a number of at most 64 bits");
    rest_ = after;
    return Value{{F64}, std::bit_cast<u64>(*real)}.as({take("f") ? F32 : F64});
  }

  std::string_view rest_;
  u32 depth_ = 0;
};

}  // namespace

std::string_view spaceName(ir::Space space) { return kSpaces[static_cast<u8>(space)].substr(1); }

std::string Type::name() const {
  std::string text = source != nullptr
                         ? sourceName()
                         : std::string(std::ranges::find(kTypes, scalar, &TypeName::type)->name);
  if (pointers != 0 && space != ir::Space::Generic)
    text = fmt::format("@{} {}", spaceName(space), text);
  return text + std::string(pointers, '*');
}

Expression parseExpression(std::string_view text) {
  if (text.size() > kMaxLength)
    throw CommandError(fmt::format("an expression may have {} characters", kMaxLength));
  return Parser(text).whole();
}

std::pair<std::string_view, std::string_view> splitRepeat(std::string_view text) {
  const size_t at = text.rfind('@');
  const std::string_view element = trim(text.substr(0, at));
  if (at == text.npos || element.empty() || element.ends_with('(')) return {text, ""};
  if (at + 1 == text.size()) throw CommandError("expected a count after '@'");
  return {element, text.substr(at + 1)};
}

}  // namespace margay::tools::debug
