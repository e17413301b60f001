// Parses the top level of a module into its index.
#pragma once

#include "emulator/ptx/parse/index.h"

namespace margay::ptx {

class Indexer {
 public:
  explicit Indexer(ModuleIndex& index) : index_(index), lexer_(index.source()) {}

  void run();

 private:
  void parseHeader();
  void parseDirective();
  void parseFile();
  void parseAlias();
  void parseDefinition();
  void parseFunction(bool weak);
  bool parseTuning(Tuning& tuning);
  u32 parsePositive();
  Dim3 parseDimensions();

  void addFunction(FunctionEntry function);
  void addVariable(const Declaration& declaration, bool named);
  void addName(VariableEntry variable);
  void addStatics(Lexer place);
  void resolveAliases();
  void checkMentions() const;
  void placeVariables();
  void numberFunctions();
  [[noreturn]] void failDuplicate(Position at, std::string_view name) const;

  ModuleIndex& index_;
  Lexer lexer_;
  std::vector<std::pair<Token, Token>> aliases_;
  u64 nameBytes_ = 0;
};

}  // namespace margay::ptx
