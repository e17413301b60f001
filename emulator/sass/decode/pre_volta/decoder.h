// Decodes the 64-bit instructions of Fermi, Kepler, Maxwell and Pascal.
#pragma once

#include <optional>

#include "emulator/sass/decode/table/table.h"

namespace margay::sass::pre_volta {

inline constexpr size_t kInstructionBytes = 8;

/// Whether this architecture (52 for sm_52) can be decoded. The functions below throw CodeError
/// for any other.
bool supports(u32 architecture);

const Table& table(u32 architecture);

/// The size of a group of instructions and the scheduling word that opens it: 32 bytes from sm_50,
/// 64 on Kepler, and 0 on Fermi, which has no such words.
u64 groupBytes(u32 architecture);
/// Whether the word at this offset in a code section schedules the next ones and is no instruction.
bool isSchedulingSlot(u32 architecture, u64 address);

/// `address` is the word's offset in its code section. `scheduling` is the word that opens its
/// group, and gives only the `.reuse` hints. Throws CodeError, with the address and the word, for
/// an unknown opcode, field value or set bit.
Instruction decode(u32 architecture, u64 address, u64 word, u64 scheduling = 0);
/// The same, but empty where `decode` throws for the word.
std::optional<Instruction> tryDecode(u32 architecture, u64 address, u64 word, u64 scheduling = 0);

/// A word that decodes, drawn from all the forms of the architecture. It depends only on `seed`.
u64 randomWord(u32 architecture, u64 seed);

}  // namespace margay::sass::pre_volta
