#include "emulator/ptx/parse/indexer.h"

#include <fmt/core.h>

#include <atomic>

#include "emulator/ptx/parse/body.h"
#include "emulator/ptx/parse/expression.h"
#include "emulator/ptx/parse/limits.h"
#include "emulator/ptx/parse/requirements.h"

namespace margay::ptx {
namespace {

/// Before it, a kernel declared its parameters in its body and floats named no rounding.
constexpr u32 kOldestVersion = 14;
/// C++ keeps a flag in the low bit of a pointer to a member function.
constexpr u64 kFunctionSpacing = 16;
constexpr u64 kFirstFunctionAddress = 0x1000;

}  // namespace

void Indexer::run() {
  if (index_.source().text.size() > kMaxModuleBytes) {
    index_.source().fail({}, fmt::format("the module is larger than {} bytes", kMaxModuleBytes));
  }
  parseHeader();
  while (!lexer_.at(Token::Kind::End)) parseDirective();
  resolveAliases();
  checkMentions();
  placeVariables();
  numberFunctions();
}

void Indexer::parseHeader() {
  Lexer atVersion = lexer_;
  atVersion.next();
  index_.target_ = ptx::parseHeader(lexer_);
  if (const u32 version = index_.target_.version;
      version < kOldestVersion || version > kNewestVersion) {
    index_.source().unsupported(
        atVersion.position(),
        fmt::format("PTX ISA {}.{} is not supported, only {}.{} to {}.x", version / 10,
                    version % 10, kOldestVersion / 10, kOldestVersion % 10, kNewestVersion / 10));
  }
}

void Indexer::parseDirective() {
  if (lexer_.accept(".target")) {
    parseTarget(lexer_, index_.target_);
  } else if (lexer_.accept(".address_size")) {
    if (!lexer_.at("32") && !lexer_.at("64")) lexer_.failExpected("32 or 64");
    index_.target_.addressBits = lexer_.next().text == "32" ? 32 : 64;
  } else if (lexer_.accept(".file")) {
    parseFile();
  } else if (lexer_.accept(".nv_intermediate_source_section")) {
    lexer_.skipBlock();
  } else if (lexer_.accept(".section")) {
    while (lexer_.at(Token::Kind::Directive) || lexer_.at(Token::Kind::Name)) lexer_.next();
    lexer_.skipBlock();
  } else if (lexer_.accept(".pragma")) {
    skipPragma(lexer_);
  } else if (lexer_.accept(".alias")) {
    parseAlias();
  } else if (!lexer_.accept(";")) {
    parseDefinition();
  }
}

void Indexer::parseFile() {
  const auto number = static_cast<u32>(parseCount(lexer_, ~u32{0}, "a file's number"));
  std::string path = readPath(lexer_);
  while (lexer_.accept(",")) parseInteger(lexer_);  // Its time and size.
  index_.files_[number] = std::move(path);
}

void Indexer::parseAlias() {
  const Token alias = lexer_.expect(Token::Kind::Name, "a function");
  lexer_.expect(",");
  aliases_.emplace_back(alias, lexer_.expect(Token::Kind::Name, "a function"));
  lexer_.expect(";");
}

void Indexer::parseDefinition() {
  const bool external = lexer_.accept(".extern");
  const bool weak = !external && (lexer_.accept(".weak") || lexer_.accept(".common"));
  if (!external && !weak) lexer_.accept(".visible");
  if (lexer_.at(".entry") || lexer_.at(".func")) return parseFunction(weak);
  if (!atDeclaration(lexer_)) lexer_.failExpected("a function, a variable or a directive");
  for (Declaration& declaration : parseDeclarations(lexer_)) {
    declaration.external = external && !declaration.initialiser;
    addVariable(declaration, true);
  }
}

void Indexer::parseFunction(bool weak) {
  FunctionEntry function{.kernel = lexer_.next().text == ".entry", .weak = weak};
  if (lexer_.accept(".attribute")) parseAttributes(lexer_);
  if (!function.kernel) function.signature.results = parseParameters(lexer_);
  function.position = lexer_.position();
  function.name = lexer_.expect(Token::Kind::Name, "the function's name").text;
  function.signature.parameters = parseParameters(lexer_);
  while (parseTuning(function.tuning) || skipAbiDirective(lexer_)) {
  }
  if (lexer_.at("{")) {
    function.body = lexer_;
    for (const Lexer& place : lexer_.skipBlock()) addStatics(place);
  } else if (!lexer_.accept(";") && !lexer_.at(Token::Kind::Directive)) {
    // Old compilers end a prototype with no semicolon.
    lexer_.failExpected("'{' or ';'");
  }
  addFunction(std::move(function));
}

bool Indexer::parseTuning(Tuning& tuning) {
  checkDirective(index_.source(), index_.target(), lexer_.peek());
  if (lexer_.accept(".maxntid")) {
    tuning.maxThreads = parseDimensions();
  } else if (lexer_.accept(".reqntid")) {
    tuning.requiredThreads = parseDimensions();
  } else if (lexer_.accept(".reqnctapercluster")) {
    tuning.requiredCluster = parseDimensions();
  } else if (lexer_.accept(".maxclusterrank")) {
    tuning.maxClusterBlocks = parsePositive();
  } else if (lexer_.accept(".maxnreg")) {
    tuning.maxRegisters = parsePositive();
  } else if (lexer_.accept(".minnctapersm") || lexer_.accept(".maxnctapersm")) {
    parsePositive();
  } else if (lexer_.accept(".explicitcluster")) {
    tuning.explicitCluster = true;
  } else if (lexer_.accept(".blocksareclusters")) {
    tuning.blocksAreClusters = true;
  } else if (lexer_.accept(".pragma")) {
    skipPragma(lexer_);
  } else {
    return false;
  }
  return true;
}

u32 Indexer::parsePositive() {
  constexpr u32 kLimit = 1 << 20;
  const Position start = lexer_.position();
  const u64 value = parseCount(lexer_, kLimit, "a count");
  if (value == 0) index_.source().fail(start, "a count must be positive");
  return static_cast<u32>(value);
}

Dim3 Indexer::parseDimensions() {
  Dim3 size{parsePositive()};
  if (lexer_.accept(",")) size.y = parsePositive();
  if (lexer_.accept(",")) size.z = parsePositive();
  return size;
}

void Indexer::addFunction(FunctionEntry function) {
  if (index_.findVariable(function.name)) failDuplicate(function.position, function.name);
  FunctionEntry*& known = index_.functionsByName_[function.name];
  if (!known) {
    known = &index_.functions_.emplace_back(std::move(function));
    return;
  }
  if (known->kernel != function.kernel) failDuplicate(function.position, function.name);
  if (!function.body || (known->body && function.weak)) return;
  if (known->body && !known->weak) failDuplicate(function.position, function.name);
  *known = std::move(function);
}

void Indexer::addVariable(const Declaration& declaration, bool named) {
  const u32 count = declaration.range.value_or(1);
  nameBytes_ += u64{count} * declaration.name.size();
  if (index_.variables_.size() + count > kMaxVariables || nameBytes_ > kMaxModuleBytes) {
    index_.source().fail(declaration.position,
                         fmt::format("the module has more than {} variables", kMaxVariables));
  }
  if (!named) index_.staticsByPlace_[declaration.name.data()] = index_.variables_.size();
  for (u32 element = 0; element < count; ++element) {
    VariableEntry variable{std::string(declaration.name), declaration};
    if (declaration.range) variable.name += std::to_string(element);
    if (named) {
      addName(std::move(variable));
    } else {
      // No name in the module can equal this one.
      variable.name += fmt::format("@{}", index_.variables_.size());
      index_.variables_.push_back(std::move(variable));
    }
  }
}

void Indexer::addName(VariableEntry variable) {
  const Declaration& declaration = variable.declaration;
  if (index_.findFunction(variable.name)) failDuplicate(declaration.position, variable.name);
  const auto found = index_.variablesByName_.find(variable.name);
  if (found == index_.variablesByName_.end()) {
    VariableEntry& added = index_.variables_.emplace_back(std::move(variable));
    index_.variablesByName_[added.name] = &added;
    return;
  }
  Declaration& known = found->second->declaration;
  if (known.space != declaration.space || (!known.external && !declaration.external)) {
    failDuplicate(declaration.position, variable.name);
  }
  if (!declaration.external) known = declaration;
}

/// Variables inside functions need storage from the start, like the others.
void Indexer::addStatics(Lexer place) {
  std::vector<Declaration> declarations;
  try {
    declarations = parseDeclarations(place);
  } catch (const CodeError&) {
    return;  // Either it is no declaration, or lowering its function will report it.
  }
  for (const Declaration& declaration : declarations) addVariable(declaration, false);
}

void Indexer::resolveAliases() {
  for (const auto& [alias, original] : aliases_) {
    const auto target = index_.functionsByName_.find(original.text);
    if (target == index_.functionsByName_.end() || !target->second->body ||
        target->second->kernel) {
      index_.source().fail(original.position,
                           quoted(original.text) + " is not a device function defined here");
    }
    FunctionEntry* function = target->second;
    FunctionEntry*& known = index_.functionsByName_[alias.text];
    if (known && known->body) failDuplicate(alias.position, alias.text);
    known = function;
  }
}

void Indexer::checkMentions() const {
  for (const auto& [name, variable] : index_.variablesByName_) {
    for (const Token& mention : variable->declaration.mentions) {
      if (!index_.findVariable(mention.text) && !index_.findFunction(mention.text)) {
        index_.source().fail(mention.position, quoted(mention.text) + " is not declared");
      }
    }
  }
}

void Indexer::placeVariables() {
  for (VariableEntry& variable : index_.variables_) {
    const Declaration& declaration = variable.declaration;
    if (declaration.external || declaration.opaque) continue;
    if (declaration.space == Space::Global) {
      variable.slot = static_cast<u32>(index_.globals_.size());
      index_.globals_.push_back(&variable);
    } else if (declaration.space == Space::Const) {
      variable.slot = alignUp(index_.constantBytes_, declaration.alignment);
      if (variable.slot + declaration.size > kMaxConstantBytes) {
        index_.source().fail(
            declaration.position,
            fmt::format("the .const variables take more than {} bytes", kMaxConstantBytes));
      }
      index_.constantBytes_ = variable.slot + static_cast<u32>(declaration.size);
      index_.constants_.push_back(&variable);
    }
  }
}

void Indexer::numberFunctions() {
  static constinit std::atomic<u64> unused = kFirstFunctionAddress;
  u64 address = unused.fetch_add(index_.functions_.size() * kFunctionSpacing);
  for (FunctionEntry& function : index_.functions_) {
    function.address = address;
    address += kFunctionSpacing;
  }
}

void Indexer::failDuplicate(Position at, std::string_view name) const {
  index_.source().fail(at, quoted(name) + " is already defined");
}

}  // namespace margay::ptx
