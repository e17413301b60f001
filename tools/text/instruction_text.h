// The parts of an instruction that a user gave as text, in PTX or in SASS. Code that was lowered
// has its facts in the IR.
#pragma once

#include <string_view>

namespace margay::tools {

struct InstructionText {
  explicit InstructionText(std::string_view text);

  std::string_view guard;   ///< The predicate after `@` or `@!`.
  bool inverted = false;    ///< Of the guard.
  std::string_view opcode;  ///< With its modifiers.
  std::string_view mnemonic;
  std::string_view operands;
};

}  // namespace margay::tools
