// A decoder for one architecture, driven by the text of its family's table.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "emulator/sass/decode/instruction.h"

namespace margay::sass {

/// docs/internals/sass-tables.md describes the text. Construction only indexes the opcodes: an
/// encoding is compiled when a word first needs it. Any thread may call any method.
class Table {
 public:
  /// The texts are read as one. They must outlive the table, and the table its instructions.
  Table(u32 architecture, u32 instructionBytes, std::span<const std::string_view> texts);
  ~Table();

  /// Throws CodeError, with the address and the word, for an unknown opcode, field value or set
  /// bit.
  Instruction decode(u64 address, Word word) const;
  /// The same, but empty where `decode` throws.
  std::optional<Instruction> tryDecode(u64 address, Word word) const;

  /// Sorted, each once.
  Words mnemonics() const;
  /// Every modifier that the mnemonic can have: sorted, each once.
  Words modifiers(std::string_view mnemonic) const;

  /// The lines of the table that apply to this architecture.
  size_t encodingCount() const;
  /// A word that decodes, drawn from line `encoding` with the 64-bit numbers that `random` gives.
  /// Ignored bits are zero.
  Word randomWord(size_t encoding, const std::function<u64()>& random) const;

 private:
  struct Index;
  std::unique_ptr<Index> index_;
};

}  // namespace margay::sass
