// Decodes the 128-bit instructions of Volta and every later architecture.
#pragma once

#include <optional>

#include "emulator/sass/decode/table/table.h"

namespace margay::sass::volta {

inline constexpr size_t kInstructionBytes = 16;

/// Whether this architecture (90 for sm_90 and sm_90a) can be decoded.
bool supports(u32 architecture);

/// The decoder itself. Throws CodeError for an architecture that is not supported.
const Table& table(u32 architecture);

/// The word in the kInstructionBytes at `bytes`.
Word readWord(const std::byte* bytes);

/// `address` is the word's offset in its code section. Throws CodeError, with the address and the
/// word, for an unknown opcode, field value or set bit.
Instruction decode(u32 architecture, u64 address, Word word);
/// The same, but empty where `decode` throws.
std::optional<Instruction> tryDecode(u32 architecture, u64 address, Word word);

}  // namespace margay::sass::volta
