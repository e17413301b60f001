#include "emulator/ptx/parse/initialiser.h"

#include <fmt/core.h>

#include <bit>

#include "emulator/ptx/parse/expression.h"
#include "emulator/ptx/parse/limits.h"

namespace margay::ptx {
namespace {

class InitialiserParser {
 public:
  InitialiserParser(Lexer& lexer, const Declaration& variable, const InitialValueVisitor& visit)
      : lexer_(lexer), variable_(variable), visit_(visit), extents_(variable.extents) {
    if (variable.lanes > 1) extents_.push_back(variable.lanes);
    strides_.resize(extents_.size(), bytesOf(variable.type));
    for (size_t level = extents_.size(); level-- > 1;) {
      strides_[level - 1] = strides_[level] * extents_[level];
    }
    if (variable.unsized()) extents_[0] = kMaxVariableBytes / strides_[0];
  }

  u64 parse(size_t level, u64 offset) {
    if (level == extents_.size()) {
      visit_(offset, parseScalar());
      return 1;
    }
    lexer_.expect("{");
    if (lexer_.accept("}")) return 0;
    u64 count = 0;
    do {
      if (count == extents_[level]) lexer_.fail("too many values for " + quoted(variable_.name));
      parse(level + 1, offset + count++ * strides_[level]);
    } while (lexer_.accept(","));
    lexer_.expect("}");
    return count;
  }

 private:
  InitialValue parseScalar() {
    const Position start = lexer_.position();
    if (atSymbol(lexer_)) {
      if (isFloat(variable_.type) || bitsOf(variable_.type) < 32) failType(start, "an address");
      return parseAddress();
    }
    const Literal literal = parseExpression(lexer_);
    if (lexer_.accept("(")) return parseMasked(start, literal);
    const std::optional<u64> bits = encode(widen(literal), variable_.type);
    if (!bits) failType(start, "this value");
    return {.bits = *bits};
  }

  /// Unlike an operand, an initial value may be an integer where a float is meant.
  Literal widen(Literal literal) const {
    if (literal.isFloat() || !isFloat(variable_.type)) return literal;
    const auto value = static_cast<double>(static_cast<s64>(literal.bits));
    return {Literal::Kind::F64, std::bit_cast<u64>(value)};
  }

  InitialValue parseAddress() {
    InitialValue value{.symbol = lexer_.next()};
    if (value.symbol->text == "generic" && lexer_.accept("(")) {
      value.generic = true;
      value.symbol = lexer_.expect(Token::Kind::Name, "a variable");
      lexer_.expect(")");
    }
    value.bits = static_cast<u64>(parseOffset(lexer_).value_or(0));
    return value;
  }

  /// `0xff00(value)`
  InitialValue parseMasked(Position start, Literal mask) {
    const auto byte = static_cast<u32>(std::countr_zero(mask.bits)) / 8;
    if (mask.isFloat() || mask.bits == 0 || mask.bits != u64{0xff} << (byte * 8)) {
      lexer_.source().fail(start, "a mask must select one whole byte");
    }
    InitialValue value = atSymbol(lexer_) ? parseAddress() : InitialValue{parseInteger(lexer_)};
    lexer_.expect(")");
    value.byte = byte;
    return value;
  }

  [[noreturn]] void failType(Position at, std::string_view what) const {
    lexer_.source().fail(
        at, fmt::format("{} cannot initialise a .{} variable", what, nameOf(variable_.type)));
  }

  Lexer& lexer_;
  const Declaration& variable_;
  const InitialValueVisitor& visit_;
  std::vector<u64> extents_;
  std::vector<u64> strides_;
};

}  // namespace

u64 parseInitialiser(Lexer& lexer, const Declaration& variable, const InitialValueVisitor& visit) {
  return InitialiserParser(lexer, variable, visit).parse(0, 0);
}

}  // namespace margay::ptx
