#include "tools/text/instruction_text.h"

#include "emulator/base/text.h"

namespace margay::tools {

InstructionText::InstructionText(std::string_view text) : opcode(takeWord(text)) {
  if (opcode.starts_with('@')) {
    inverted = opcode.starts_with("@!");
    guard = opcode.substr(inverted ? 2 : 1);
    opcode = takeWord(text);
  }
  mnemonic = opcode.substr(0, opcode.find('.'));
  operands = text;
}

}  // namespace margay::tools
