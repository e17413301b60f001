// Picks the table of a 64-bit family, and reads the scheduling words between its instructions.
#include "emulator/sass/decode/pre_volta/decoder.h"

#include <fmt/format.h>

#include <mutex>
#include <random>

#include "emulator/base/code_error.h"

namespace margay::sass::pre_volta {
namespace {

constexpr std::string_view kShared =
#include "emulator/sass/decode/pre_volta/common.inc"
    ;
constexpr std::string_view kFermi =
#include "emulator/sass/decode/pre_volta/fermi.inc"
    ;
constexpr std::string_view kKepler =
#include "emulator/sass/decode/pre_volta/kepler.inc"
    ;
constexpr std::string_view kMaxwell =
#include "emulator/sass/decode/pre_volta/maxwell.inc"
    ;

struct Architecture {
  u32 number;
  std::string_view encodings;
  u64 groupBytes;
};

constexpr Architecture kArchitectures[] = {
    {20, kFermi, 0},    {21, kFermi, 0},    {30, kFermi, 64},   {35, kKepler, 64},
    {37, kKepler, 64},  {50, kMaxwell, 32}, {52, kMaxwell, 32}, {53, kMaxwell, 32},
    {60, kMaxwell, 32}, {61, kMaxwell, 32}, {62, kMaxwell, 32},
};

/// From Maxwell, each instruction has 21 bits of the scheduling word, the last four for reuse.
constexpr u32 kFirstWithReuse = 50;
constexpr u32 kScheduleBits = 21;
constexpr u32 kReuseBits = 4;

const Architecture* find(u32 number) {
  const auto* found = std::find_if(std::begin(kArchitectures), std::end(kArchitectures),
                                   [&](const Architecture& each) { return each.number == number; });
  return found == std::end(kArchitectures) ? nullptr : found;
}

const Architecture& require(u32 number) {
  if (const Architecture* found = find(number)) return *found;
  throw CodeError(CodeError::Kind::Unsupported,
                  fmt::format("sm_{} is not an architecture from Fermi to Pascal", number));
}

/// The tables read an instruction's reuse hints as the bits from 64.
Word withReuse(u32 architecture, u64 address, u64 word, u64 scheduling) {
  if (architecture < kFirstWithReuse) return {word};
  const u64 slot = address % groupBytes(architecture) / kInstructionBytes;
  if (slot == 0) return {word};
  return {word, scheduling >> (slot * kScheduleBits - kReuseBits) & lowBits(kReuseBits)};
}

}  // namespace

bool supports(u32 architecture) { return find(architecture) != nullptr; }

const Table& table(u32 architecture) {
  struct Slot {
    std::once_flag made;
    std::optional<Table> table;
  };
  static auto& slots = *new std::array<Slot, std::size(kArchitectures)>;  // Outlives its users.
  const Architecture& found = require(architecture);
  Slot& slot = slots[static_cast<size_t>(&found - kArchitectures)];
  std::call_once(slot.made, [&] {
    slot.table.emplace(architecture, kInstructionBytes, std::array{kShared, found.encodings});
  });
  return *slot.table;  // NOLINT(bugprone-unchecked-optional-access)
}

u64 groupBytes(u32 architecture) { return require(architecture).groupBytes; }

bool isSchedulingSlot(u32 architecture, u64 address) {
  const u64 group = groupBytes(architecture);
  return group != 0 && address % group == 0;
}

Instruction decode(u32 architecture, u64 address, u64 word, u64 scheduling) {
  if (auto instruction = tryDecode(architecture, address, word, scheduling))
    return std::move(*instruction);
  return table(architecture).decode(address, {word});  // Throws, with what is unknown.
}

std::optional<Instruction> tryDecode(u32 architecture, u64 address, u64 word, u64 scheduling) {
  std::optional<Instruction> instruction =
      table(architecture).tryDecode(address, withReuse(architecture, address, word, scheduling));
  if (instruction) instruction->word = {word};
  return instruction;
}

u64 randomWord(u32 architecture, u64 seed) {
  std::mt19937_64 random(seed);
  const Table& encodings = table(architecture);
  return encodings.randomWord(random() % encodings.encodingCount(), std::ref(random)).low;
}

}  // namespace margay::sass::pre_volta
