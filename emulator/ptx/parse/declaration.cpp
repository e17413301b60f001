#include "emulator/ptx/parse/declaration.h"

#include <fmt/core.h>

#include <bit>

#include "emulator/ptx/parse/expression.h"
#include "emulator/ptx/parse/initialiser.h"
#include "emulator/ptx/parse/limits.h"

namespace margay::ptx {
namespace {

/// In the order of Space.
constexpr std::string_view kSpaceNames[] = {"generic", ".reg",    ".param", ".global",
                                            ".const",  ".shared", ".local"};
constexpr TypeSet kStorageTypes = {Type::Pred,  Type::B8,  Type::B16, Type::B32, Type::B64,
                                   Type::B128,  Type::U8,  Type::U16, Type::U32, Type::U64,
                                   Type::S8,    Type::S16, Type::S32, Type::S64, Type::F16,
                                   Type::F16x2, Type::F32, Type::F64};
constexpr u32 kMaxVectorBytes = 32;

std::optional<Space> spaceAt(const Lexer& lexer) {
  if (!lexer.at(Token::Kind::Directive)) return std::nullopt;
  for (size_t index = 0; index < std::size(kSpaceNames); ++index) {
    if (lexer.at(kSpaceNames[index])) return static_cast<Space>(index);
  }
  return std::nullopt;
}

u32 parseAlignment(Lexer& lexer) {
  const Position start = lexer.position();
  const u64 alignment = parseCount(lexer, kMaxAlignment, "an alignment");
  if (!std::has_single_bit(alignment)) {
    lexer.source().fail(start, "an alignment must be a power of two");
  }
  return static_cast<u32>(alignment);
}

/// `.ptr` describes what a parameter points to, not the parameter.
void skipPointee(Lexer& lexer) {
  if (spaceAt(lexer)) lexer.next();
  if (lexer.accept(".align")) parseAlignment(lexer);
}

Type parseType(Lexer& lexer) {
  const std::optional<Type> type = findType(lexer.peek().text.substr(1));
  if (!type || !kStorageTypes.contains(*type)) lexer.failExpected("the type of a variable");
  lexer.next();
  return *type;
}

/// Everything before the first name.
Declaration parseSpecifiers(Lexer& lexer) {
  Declaration result;
  std::optional<Type> type;
  if (lexer.accept(".tex")) {
    result.space = Space::Global;
    result.opaque = true;
  } else if (const std::optional<Space> space = spaceAt(lexer)) {
    result.space = *space;
    lexer.next();
  } else {
    lexer.failExpected("a state space");
  }
  while (lexer.at(Token::Kind::Directive)) {
    if (lexer.accept(".align")) {
      result.alignment = std::max(result.alignment, parseAlignment(lexer));
    } else if (lexer.accept(".attribute")) {
      result.managed |= parseAttributes(lexer);
    } else if (result.space == Space::Param && lexer.accept(".ptr")) {
      skipPointee(lexer);
    } else if (type) {
      lexer.failExpected("a name");
    } else if (lexer.at(".v2") || lexer.at(".v4")) {
      result.lanes = lexer.next().text == ".v2" ? 2 : 4;
    } else if (lexer.accept(".texref") || lexer.accept(".samplerref") || lexer.accept(".surfref")) {
      result.opaque = true;
      type = Type::B64;
    } else {
      type = parseType(lexer);
    }
  }
  if (!type) lexer.failExpected("a type");
  result.type = *type;
  if (*type == Type::Pred && (result.space != Space::Reg || result.lanes > 1)) {
    lexer.fail("a predicate must be a scalar register");
  }
  if (result.elementBytes() > kMaxVectorBytes || (*type == Type::B128 && result.lanes > 1)) {
    lexer.fail("this vector type is too wide");
  }
  result.alignment = std::max(result.alignment, result.elementBytes());
  return result;
}

void parseExtents(Lexer& lexer, Declaration& declaration) {
  while (lexer.at("[")) {
    if (declaration.space == Space::Reg) lexer.fail("a register cannot be an array");
    lexer.next();
    checkNesting(lexer, declaration.extents.size() + 1);
    const u64 extent = lexer.at("]") ? 0 : parseInteger(lexer);
    if (extent == 0 && !declaration.extents.empty()) {
      lexer.fail("only an array's first dimension may be left open");
    }
    declaration.extents.push_back(extent);
    lexer.expect("]");
  }
}

void measure(const Source& source, Declaration& declaration) {
  u64 size = declaration.elementBytes();
  for (const u64 extent : declaration.extents) {
    if (extent > kMaxVariableBytes / size) {
      source.fail(declaration.position, fmt::format("{} is larger than {} bytes",
                                                    quoted(declaration.name), kMaxVariableBytes));
    }
    size *= std::max<u64>(extent, 1);
  }
  declaration.size = declaration.unsized() ? 0 : size;
}

Declaration parseDeclarator(Lexer& lexer, Declaration declaration) {
  declaration.position = lexer.position();
  declaration.name = lexer.expect(Token::Kind::Name, "a name").text;
  if (lexer.accept("<")) {
    const u32 limit = declaration.space == Space::Reg ? kMaxRegisterRange : kMaxVariableRange;
    declaration.range = static_cast<u32>(parseCount(lexer, limit, "a count of names"));
    lexer.expect(">");
  }
  parseExtents(lexer, declaration);
  measure(lexer.source(), declaration);
  return declaration;
}

/// The `{ filter_mode = nearest, ... }` of a sampler or texture.
void skipProperties(Lexer& lexer) {
  lexer.expect("{");
  do {
    lexer.expect(Token::Kind::Name, "a property");
    lexer.expect("=");
    if (atSymbol(lexer)) {
      lexer.next();
    } else {
      parseInteger(lexer);
    }
  } while (lexer.accept(","));
  lexer.expect("}");
}

void noteInitialiser(Lexer& lexer, Declaration& declaration) {
  if (declaration.opaque) return skipProperties(lexer);
  if (declaration.space != Space::Global && declaration.space != Space::Const) {
    lexer.fail(fmt::format("a {} variable cannot be initialised", nameOf(declaration.space)));
  }
  if (declaration.range) lexer.fail("a range of names cannot be initialised");
  declaration.initialiser = lexer;
  const u64 extent = parseInitialiser(lexer, declaration, [&](u64, const InitialValue& value) {
    if (value.symbol) declaration.mentions.push_back(*value.symbol);
  });
  if (declaration.unsized()) {
    declaration.extents[0] = extent;
    measure(lexer.source(), declaration);
  }
}

}  // namespace

std::string_view nameOf(Space space) { return kSpaceNames[static_cast<u8>(space)]; }

bool atDeclaration(const Lexer& lexer) { return spaceAt(lexer) || lexer.at(".tex"); }

std::vector<Declaration> parseDeclarations(Lexer& lexer) {
  const Declaration common = parseSpecifiers(lexer);
  std::vector<Declaration> declarations;
  do {
    declarations.push_back(parseDeclarator(lexer, common));
    if (lexer.accept("=")) noteInitialiser(lexer, declarations.back());
  } while (lexer.accept(","));
  lexer.expect(";");
  return declarations;
}

std::vector<Declaration> parseParameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  u64 bytes = 0;
  do {
    if (!lexer.at(".param") && !lexer.at(".reg")) lexer.failExpected("'.param' or '.reg'");
    const Declaration& added =
        parameters.emplace_back(parseDeclarator(lexer, parseSpecifiers(lexer)));
    if (added.range) lexer.source().fail(added.position, "a parameter cannot be a range of names");
    bytes += added.size;
    if (bytes > kMaxFunctionParameterBytes) {
      lexer.source().fail(added.position, fmt::format("the parameters take more than {} bytes",
                                                      kMaxFunctionParameterBytes));
    }
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

bool parseAttributes(Lexer& lexer) {
  bool managed = false;
  lexer.expect("(");
  do {
    if (lexer.accept(".managed")) {
      managed = true;
    } else if (lexer.accept(".unified")) {
      lexer.expect("(");
      parseInteger(lexer);
      lexer.expect(",");
      parseInteger(lexer);
      lexer.expect(")");
    } else {
      lexer.failExpected("'.managed' or '.unified'");
    }
  } while (lexer.accept(","));
  lexer.expect(")");
  return managed;
}

void skipPragma(Lexer& lexer) {
  do lexer.expect(Token::Kind::String, "a string");
  while (lexer.accept(","));
  lexer.expect(";");
}

}  // namespace margay::ptx
