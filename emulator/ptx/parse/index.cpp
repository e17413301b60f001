#include "emulator/ptx/parse/index.h"

#include <unordered_set>

#include "emulator/ptx/parse/indexer.h"

namespace margay::ptx {
namespace {

template <class Map, class Key>
typename Map::mapped_type findOrNull(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

/// Visits each name in a body that is not part of a call. It only matches braces, so that a
/// function with an error in it does not affect the others.
template <class Visitor>
void forEachNameOutsideCalls(Lexer lexer, Visitor visit) {
  bool inCall = false;
  size_t depth = 0;
  do {
    const Token token = lexer.next();
    if (token.text == "{") ++depth;
    if (token.text == "}") --depth;
    if (token.text == ";") inCall = false;
    if (token.text == "call" && !lexer.at(":") && !lexer.at(",")) inCall = true;
    if (token.kind == Token::Kind::Name && !inCall) visit(token.text);
  } while (depth > 0 && !lexer.at(Token::Kind::End));
}

}  // namespace

ModuleIndex::ModuleIndex(Source source) : source_(std::move(source)) {
  Indexer(*this).run();
  ranked_ = target_.architecture >= 100 && source_.text.find(".cta_group::2") != std::string::npos;
}

const FunctionEntry* ModuleIndex::findFunction(std::string_view name) const {
  return findOrNull(functionsByName_, name);
}

const VariableEntry* ModuleIndex::findVariable(std::string_view name) const {
  return findOrNull(variablesByName_, name);
}

const VariableEntry* ModuleIndex::findStatic(const Declaration& declaration, u32 element) const {
  const auto found = staticsByPlace_.find(declaration.name.data());
  return found == staticsByPlace_.end() ? nullptr : &variables_[found->second + element];
}

const std::string* ModuleIndex::findFile(u32 number) const {
  const auto found = files_.find(number);
  return found == files_.end() ? nullptr : &found->second;
}

const std::vector<const FunctionEntry*>& ModuleIndex::addressTaken() const {
  std::call_once(addressTakenOnce_, [this] {
    std::unordered_set<const FunctionEntry*> seen;
    const auto note = [&](std::string_view name) {
      const FunctionEntry* function = findFunction(name);
      if (function && !function->kernel && seen.insert(function).second) {
        addressTaken_.push_back(function);
      }
    };
    for (const VariableEntry& variable : variables_) {
      for (const Token& name : variable.declaration.mentions) note(name.text);
    }
    for (const FunctionEntry& function : functions_) {
      if (function.body) forEachNameOutsideCalls(*function.body, note);
    }
  });
  return addressTaken_;
}

u64 ModuleIndex::addressOf(const VariableEntry& variable, const Placement& placement,
                           Position use) const {
  const Declaration& declaration = variable.declaration;
  const std::string name = quoted(variable.name);
  if (declaration.opaque) {
    source_.unsupported(use,
                        "the texture, sampler or surface reference " + name + " is not supported");
  }
  if (declaration.external) source_.unsupported(use, name + " is not defined in this module");
  if (declaration.space == Space::Const) return variable.slot;
  if (declaration.space != Space::Global) source_.fail(use, name + " is not .global or .const");
  return placement.variables.at(variable.slot);
}

}  // namespace margay::ptx
