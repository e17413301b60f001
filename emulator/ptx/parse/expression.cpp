#include "emulator/ptx/parse/expression.h"

#include <fmt/core.h>

#include <bit>

#include "emulator/base/numbers.h"

namespace margay::ptx {
namespace {

using Kind = Literal::Kind;

constexpr std::string_view kWarpSizeName = "WARP_SZ";

struct BinaryOperator {
  std::string_view text;
  int precedence;
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
    {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
    {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10},
};

Literal truth(bool value) { return {Kind::Signed, value ? 1U : 0U}; }
Literal real(double value) { return {Kind::F64, std::bit_cast<u64>(value)}; }

double toDouble(Literal literal) {
  switch (literal.kind) {
    case Kind::Signed: return static_cast<double>(static_cast<s64>(literal.bits));
    case Kind::Unsigned: return static_cast<double>(literal.bits);
    case Kind::F32: return std::bit_cast<float>(static_cast<u32>(literal.bits));
    default: return std::bit_cast<double>(literal.bits);
  }
}

std::optional<Literal> exactFloat(Kind kind, std::string_view digits, size_t count) {
  const std::optional<u64> bits = toNumber<u64>(digits, 16);
  if (!bits || digits.size() != count) return std::nullopt;
  return Literal{kind, *bits};
}

std::optional<Literal> integer(std::string_view digits, int base) {
  const bool suffixed = digits.ends_with('U');
  if (suffixed) digits.remove_suffix(1);
  const std::optional<u64> bits = toNumber<u64>(digits, base);
  if (!bits) return std::nullopt;
  return Literal{suffixed || static_cast<s64>(*bits) < 0 ? Kind::Unsigned : Kind::Signed, *bits};
}

std::optional<Literal> number(std::string_view text) {
  if (text.size() > 2 && text[0] == '0') {
    const std::string_view digits = text.substr(2);
    switch (text[1] | ('a' - 'A')) {
      case 'x': return integer(digits, 16);
      case 'b': return integer(digits, 2);
      case 'f': return exactFloat(Kind::F32, digits, 8);
      case 'd': return exactFloat(Kind::F64, digits, 16);
      default: break;
    }
  }
  if (text.find_first_of(".eE") == std::string_view::npos) {
    return integer(text, text[0] == '0' ? 8 : 10);
  }
  const std::optional<double> value = toNumber<double>(text);
  return value ? std::optional(real(*value)) : std::nullopt;
}

Literal parseNumber(Lexer& lexer, std::string_view what) {
  const Token token = lexer.expect(Token::Kind::Number, what);
  if (const std::optional<Literal> literal = number(token.text)) return *literal;
  lexer.source().fail(token.position, quoted(token.text) + " is not a number of at most 64 bits");
}

template <class T>
std::optional<Literal> compare(std::string_view op, T a, T b) {
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  if (op == "<") return truth(a < b);
  if (op == ">") return truth(a > b);
  if (op == "<=") return truth(a <= b);
  if (op == ">=") return truth(a >= b);
  return std::nullopt;
}

class Evaluator {
 public:
  explicit Evaluator(Lexer& lexer) : lexer_(lexer) {}

  Literal conditional(u32 depth) {
    const Literal condition = binary(1, depth);
    if (!lexer_.at("?")) return condition;
    requireInteger(lexer_.next(), condition);
    Literal ifTrue = conditional(depth + 1);
    lexer_.expect(":");
    Literal ifFalse = conditional(depth + 1);
    if (!ifTrue.isFloat() && !ifFalse.isFloat()) {
      ifTrue.kind = ifFalse.kind = std::max(ifTrue.kind, ifFalse.kind);
    }
    return condition.bits != 0 ? ifTrue : ifFalse;
  }

 private:
  int precedence() const {
    if (!lexer_.at(Token::Kind::Punctuation) || lexer_.at(",")) return 0;
    for (const BinaryOperator& op : kBinaryOperators) {
      if (lexer_.at(op.text)) return op.precedence;
    }
    return 0;
  }

  Literal binary(int weakest, u32 depth) {
    Literal left = unary(depth);
    for (int strength = precedence(); strength >= weakest; strength = precedence()) {
      const Token op = lexer_.next();
      const Literal right = binary(strength + 1, depth + 1);
      left = left.isFloat() || right.isFloat() ? applyReal(op, toDouble(left), toDouble(right))
                                               : applyInteger(op, left, right);
    }
    return left;
  }

  Literal unary(u32 depth) {
    checkNesting(lexer_, depth);
    if (lexer_.at(Token::Kind::Number)) return parseNumber(lexer_, "a number");
    const Token op = lexer_.peek();
    if (lexer_.accept(kWarpSizeName)) return {Kind::Signed, kWarpSize};
    if (lexer_.accept("+")) return unary(depth + 1);
    if (lexer_.accept("-")) return negate(unary(depth + 1));
    if (lexer_.accept("!")) return truth(requireInteger(op, unary(depth + 1)) == 0);
    if (lexer_.accept("~")) return {Kind::Unsigned, ~requireInteger(op, unary(depth + 1))};
    if (!lexer_.accept("(")) lexer_.failExpected("a value");
    if (lexer_.at(".s64") || lexer_.at(".u64")) {
      const Token cast = lexer_.next();
      lexer_.expect(")");
      return {cast.text == ".s64" ? Kind::Signed : Kind::Unsigned,
              requireInteger(cast, unary(depth + 1))};
    }
    const Literal value = conditional(depth + 1);
    lexer_.expect(")");
    return value;
  }

  static Literal negate(Literal value) {
    if (!value.isFloat()) return {value.kind, 0 - value.bits};
    return {value.kind, value.bits ^ u64{1} << (value.kind == Kind::F32 ? 31 : 63)};
  }

  Literal applyReal(const Token& op, double a, double b) const {
    if (op.text == "+") return real(a + b);
    if (op.text == "-") return real(a - b);
    if (op.text == "*") return real(a * b);
    if (op.text == "/") return real(a / nonZero(op, b));
    if (const std::optional<Literal> result = compare(op.text, a, b)) return *result;
    failNeedsIntegers(op);
  }

  Literal applyInteger(const Token& op, Literal left, Literal right) const {
    const u64 a = left.bits, b = right.bits;
    const s64 signedA = static_cast<s64>(a), signedB = static_cast<s64>(b);
    const Kind kind = std::max(left.kind, right.kind);
    if (op.text == "+") return {kind, a + b};
    if (op.text == "-") return {kind, a - b};
    if (op.text == "*") return {kind, a * b};
    if (op.text == "/") {
      if (kind == Kind::Unsigned) return {kind, a / nonZero(op, b)};
      return {kind, signedB == -1 ? 0 - a : static_cast<u64>(signedA / nonZero(op, signedB))};
    }
    if (op.text == "%") return {Kind::Signed, a % nonZero(op, b)};
    if (op.text == "&") return {Kind::Unsigned, a & b};
    if (op.text == "|") return {Kind::Unsigned, a | b};
    if (op.text == "^") return {Kind::Unsigned, a ^ b};
    if (op.text == "&&") return truth(a != 0 && b != 0);
    if (op.text == "||") return truth(a != 0 || b != 0);
    if (op.text == "<<") return {left.kind, a << b % 64};
    if (op.text == ">>") {
      return {left.kind,
              left.kind == Kind::Signed ? static_cast<u64>(signedA >> b % 64) : a >> b % 64};
    }
    return (kind == Kind::Signed ? compare(op.text, signedA, signedB) : compare(op.text, a, b))
        .value();
  }

  template <class T>
  T nonZero(const Token& op, T divisor) const {
    if (divisor == 0) lexer_.source().fail(op.position, "division by zero");
    return divisor;
  }

  u64 requireInteger(const Token& op, Literal value) const {
    if (value.isFloat()) failNeedsIntegers(op);
    return value.bits;
  }

  [[noreturn]] void failNeedsIntegers(const Token& op) const {
    lexer_.source().fail(op.position, quoted(op.text) + " takes only integers");
  }

  Lexer& lexer_;
};

}  // namespace

bool atSymbol(const Lexer& lexer) {
  return lexer.at(Token::Kind::Name) && !lexer.at(kWarpSizeName);
}

Literal parseExpression(Lexer& lexer) { return Evaluator(lexer).conditional(0); }

u64 parseInteger(Lexer& lexer) {
  const Position start = lexer.position();
  const Literal value = parseExpression(lexer);
  if (value.isFloat()) lexer.source().fail(start, "expected an integer");
  return value.bits;
}

std::optional<s64> parseOffset(Lexer& lexer) {
  if (!lexer.accept("+") && !lexer.at("-")) return std::nullopt;
  return static_cast<s64>(parseInteger(lexer));
}

u64 parseCount(Lexer& lexer, u64 limit, std::string_view what) {
  const Position start = lexer.position();
  const Literal value = parseNumber(lexer, what);
  if (value.isFloat() || value.bits > limit) {
    lexer.source().fail(start, fmt::format("{} must be an integer of at most {}", what, limit));
  }
  return value.bits;
}

std::optional<u64> encode(Literal literal, Type type) {
  if (!literal.isFloat()) {
    if (isFloat(type)) return std::nullopt;
    return type == Type::Pred ? u64{literal.bits != 0} : literal.bits & lowBits(bitsOf(type));
  }
  const bool single = literal.kind == Kind::F32;
  if (type == (single ? Type::F32 : Type::F64) || type == (single ? Type::B32 : Type::B64)) {
    return literal.bits;
  }
  if (type == Type::F32) return std::bit_cast<u32>(static_cast<float>(toDouble(literal)));
  if (type == Type::F64) return std::bit_cast<u64>(toDouble(literal));
  return std::nullopt;
}

}  // namespace margay::ptx
