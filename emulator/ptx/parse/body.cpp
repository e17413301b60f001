#include "emulator/ptx/parse/body.h"

#include "emulator/ptx/parse/expression.h"
#include "emulator/ptx/parse/limits.h"

namespace margay::ptx {
namespace {

constexpr u32 kMaxU32 = ~u32{0};

class BodyParser {
 public:
  explicit BodyParser(const Lexer& lexer) : lexer_(lexer) {}

  FunctionBody parse() {
    do parseStatement();
    while (!openScopes_.empty());
    return std::move(body_);
  }

 private:
  void parseStatement() {
    if (lexer_.at("{")) {
      checkNesting(lexer_, openScopes_.size() + 1);
      lexer_.next();
      openScopes_.push_back(body_.statements.size());
      body_.statements.emplace_back(ScopeStart{});
    } else if (lexer_.accept("}")) {
      openScopes_.pop_back();
      body_.statements.emplace_back(ScopeEnd{});
    } else if (lexer_.at(Token::Kind::Directive)) {
      parseDirective();
    } else if (!lexer_.accept(";")) {
      parseLabelOrInstruction();
    }
  }

  void parseDirective() {
    if (lexer_.accept(".pragma")) return skipPragma(lexer_);
    if (lexer_.accept(".loc")) return parseLocation();
    if (lexer_.accept(".loc_intermediate")) return static_cast<void>(parsePlace());
    const bool external = lexer_.accept(".extern");
    if (!atDeclaration(lexer_)) lexer_.failExpected("a declaration or an instruction");
    std::vector<Declaration> declarations = parseDeclarations(lexer_);
    for (Declaration& declaration : declarations) declaration.external = external;
    body_.statements.emplace_back(std::move(declarations));
  }

  SourceLine::Place parsePlace() {
    const auto file = static_cast<u32>(parseCount(lexer_, kMaxU32, "a file's number"));
    const auto line = static_cast<u32>(parseCount(lexer_, kMaxU32, "a line"));
    return {file, line, static_cast<u32>(parseCount(lexer_, kMaxU32, "a column"))};
  }

  void parseLocation() {
    body_.statements.emplace_back(SourceLine{parsePlace()});
    if (!lexer_.accept(",")) return;
    lexer_.expect("function_name");
    if (!lexer_.accept(".debug_str")) lexer_.expect(Token::Kind::Name, "a label");
    parseOffset(lexer_);
    lexer_.expect(",");
    lexer_.expect("inlined_at");
    std::get<SourceLine>(body_.statements.back()).inlinedAt = parsePlace();
  }

  void parseLabelOrInstruction() {
    const Token first = lexer_.peek();
    Instruction instruction{.position = first.position};
    if (lexer_.accept("@")) instruction.guard = parseGuard();
    const Token name = lexer_.expect(Token::Kind::Name, "an instruction");
    if (!instruction.guard && lexer_.accept(":")) return parseLabel(name);

    instruction.opcode = name.text;
    inCall_ = name.text == "call";
    while (lexer_.at(Token::Kind::Directive)) {
      const Token modifier = lexer_.next();
      instruction.modifiers.push_back({modifier.text.substr(1), modifier.position});
    }
    if (!lexer_.at(";")) instruction.operands = parseOperands(0);
    instruction.text = lexer_.textSince(first);
    lexer_.expect(";");
    if ((name.text == "mov" || name.text == "cvta") && instruction.operands.size() > 1) {
      body_.addressed.insert(instruction.operands[1].name);
    }
    body_.statements.emplace_back(std::move(instruction));
  }

  Operand parseGuard() {
    Operand guard{.kind = Operand::Kind::Name, .position = lexer_.position()};
    guard.inverted = lexer_.accept("!");
    guard.name = lexer_.expect(Token::Kind::Name, "a predicate").text;
    return guard;
  }

  void parseLabel(const Token& name) {
    const auto index = static_cast<u32>(body_.labels.size());
    Label label{.name = name.text, .position = name.position};
    if (lexer_.accept(".callprototype")) {
      label.kind = Label::Kind::Prototype;
      label.prototype = parsePrototype();
    } else if (lexer_.accept(".calltargets")) {
      label.kind = Label::Kind::CallTargets;
      label.targets = parseTargets();
    } else if (lexer_.accept(".branchtargets")) {
      label.kind = Label::Kind::BranchTargets;
      label.targets = parseTargets();
    } else {
      body_.statements.emplace_back(LabelPlace{index});
    }
    body_.labels.push_back(std::move(label));
    std::get<ScopeStart>(body_.statements[openScopes_.back()]).labels.push_back(index);
  }

  Signature parsePrototype() {
    Signature signature;
    signature.results = parseParameters(lexer_);
    lexer_.expect(Token::Kind::Name, "'_'");
    signature.parameters = parseParameters(lexer_);
    while (!lexer_.accept(";")) {
      if (!skipAbiDirective(lexer_)) lexer_.failExpected("';'");
    }
    return signature;
  }

  std::vector<std::string> parseTargets() {
    std::vector<std::string> targets;
    do {
      const std::string name(lexer_.expect(Token::Kind::Name, "a target").text);
      if (lexer_.accept("<")) {
        const u64 count = parseCount(lexer_, kMaxVariableRange, "a count of names");
        expandedBytes_ += count * name.size();
        if (expandedBytes_ > kMaxTransfers) lexer_.fail("too many targets");
        for (u64 index = 0; index < count; ++index) targets.push_back(name + std::to_string(index));
        lexer_.expect(">");
      } else {
        targets.push_back(name);
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return targets;
  }

  std::vector<Operand> parseOperands(u32 depth) {
    std::vector<Operand> operands;
    do {
      Operand operand = parseOperand(depth);
      if (lexer_.accept("|")) {
        Operand pair{.kind = Operand::Kind::Pair, .position = operand.position};
        pair.elements.push_back(std::move(operand));
        pair.elements.push_back(parseOperand(depth));
        operand = std::move(pair);
      }
      operands.push_back(std::move(operand));
    } while (lexer_.accept(","));
    return operands;
  }

  Operand parseOperand(u32 depth) {
    checkNesting(lexer_, depth);
    Operand operand{.position = lexer_.position()};
    if (lexer_.accept("_")) return operand;
    if (lexer_.accept("{")) return parseGroup(operand, Operand::Kind::Vector, "}", depth);
    if (lexer_.accept("[")) {
      operand = parseGroup(operand, Operand::Kind::Address, "]", depth);
      lexer_.accept(".unified");
      return operand;
    }
    // Anywhere else, a parenthesis opens an expression.
    if (inCall_ && depth == 0 && lexer_.accept("(")) {
      return parseGroup(operand, Operand::Kind::List, ")", depth);
    }
    if (atSymbol(lexer_) || atSignedSymbol()) return parseName(operand, depth);
    operand.kind = Operand::Kind::Literal;
    operand.literal = parseExpression(lexer_);
    return operand;
  }

  Operand parseGroup(Operand group, Operand::Kind kind, std::string_view close, u32 depth) {
    group.kind = kind;
    if (kind != Operand::Kind::List || !lexer_.at(close)) group.elements = parseOperands(depth + 1);
    lexer_.expect(close);
    return group;
  }

  Operand parseName(Operand operand, u32 depth) {
    operand.kind = Operand::Kind::Name;
    operand.inverted = lexer_.accept("!");
    operand.negated = lexer_.accept("-");
    operand.name = lexer_.next().text;
    if (lexer_.at(Token::Kind::Directive)) operand.selector = lexer_.next().text.substr(1);
    if (lexer_.accept("[")) {
      operand.subscripted = true;
      operand.elements.push_back(parseOperand(depth + 1));
      lexer_.expect("]");
      if (operand.elements[0].kind == Operand::Kind::Name) body_.addressed.insert(operand.name);
    }
    operand.offset = parseOffset(lexer_);
    return operand;
  }

  bool atSignedSymbol() const {
    if (!lexer_.at("!") && !lexer_.at("-")) return false;
    Lexer ahead = lexer_;
    ahead.next();
    return atSymbol(ahead);
  }

  Lexer lexer_;
  FunctionBody body_;
  std::vector<size_t> openScopes_;  ///< Indices of statements.
  u64 expandedBytes_ = 0;
  bool inCall_ = false;
};

}  // namespace

FunctionBody parseBody(const Lexer& lexer) { return BodyParser(lexer).parse(); }

bool skipAbiDirective(Lexer& lexer) {
  if (lexer.accept(".noreturn")) return true;
  if (lexer.accept(".language")) {
    do {
      if (!lexer.at(Token::Kind::Number) && !lexer.at(Token::Kind::String))
        lexer.failExpected("a language");
      lexer.next();
    } while (lexer.accept(","));
    return true;
  }
  if (!lexer.accept(".abi_preserve") && !lexer.accept(".abi_preserve_control")) return false;
  parseCount(lexer, kMaxU32, "a count of registers");
  return true;
}

}  // namespace margay::ptx
