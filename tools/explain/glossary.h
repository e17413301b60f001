// Looks up the words of one instruction set, in its meanings.inc.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emulator/module.h"

namespace margay::tools::explain {

struct Meaning {
  std::string_view widths;  ///< A letter for each operand that is not a predicate.
  std::string_view words, formula;
};

class Glossary {
 public:
  static const Glossary& of(Isa isa);

  /// `old` is for machine code before Volta.
  std::optional<Meaning> instruction(std::string_view mnemonic,
                                     const std::vector<std::string_view>& modifiers,
                                     bool old) const;
  /// These two are empty if it has nothing to say.
  std::string modifier(std::string_view mnemonic, std::string_view modifier) const;
  std::string_view operand(std::string_view text) const;
  /// The mnemonic that is most like a word.
  std::string_view nearest(std::string_view word) const;

 private:
  explicit Glossary(std::string_view text);
  /// `A,B.X,Y` stands for A.X, A.Y, B.X and B.Y.
  void addTerms(std::string_view name, std::string_view words);

  std::vector<std::pair<std::string_view, Meaning>> instructions_;
  std::map<std::string, std::string_view, std::less<>> terms_;
};

}  // namespace margay::tools::explain
