// Joins the parts of the Volta family's table, and keeps one decoder for each architecture.
#include "emulator/sass/decode/volta/decoder.h"

#include <cstring>
#include <mutex>

#include "emulator/base/code_error.h"

namespace margay::sass::volta {
namespace {

constexpr std::string_view kTexts[] = {
#include "emulator/sass/decode/volta/operands.inc"
    ,
#include "emulator/sass/decode/volta/integer.inc"
    ,
#include "emulator/sass/decode/volta/floating.inc"
    ,
#include "emulator/sass/decode/volta/conversions.inc"
    ,
#include "emulator/sass/decode/volta/control.inc"
    ,
#include "emulator/sass/decode/volta/memory.inc"
    ,
#include "emulator/sass/decode/volta/asynchronous.inc"
    ,
#include "emulator/sass/decode/volta/matrix.inc"
    ,
#include "emulator/sass/decode/volta/tmem.inc"
    ,
#include "emulator/sass/decode/volta/textures.inc"
};

constexpr u32 kArchitectures[] = {70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 103, 120, 121};

size_t indexOf(u32 architecture) {
  return static_cast<size_t>(std::ranges::find(kArchitectures, architecture) - kArchitectures);
}

}  // namespace

bool supports(u32 architecture) { return indexOf(architecture) < std::size(kArchitectures); }

const Table& table(u32 architecture) {
  if (!supports(architecture)) {
    throw CodeError(CodeError::Kind::Unsupported,
                    "machine code for sm_" + std::to_string(architecture) + " is not supported");
  }
  // The tables are never freed: kernels can still be decoded while the process exits.
  static std::once_flag built[std::size(kArchitectures)];
  static const Table* tables[std::size(kArchitectures)];
  const size_t index = indexOf(architecture);
  std::call_once(built[index],
                 [&] { tables[index] = new Table(architecture, kInstructionBytes, kTexts); });
  return *tables[index];
}

Word readWord(const std::byte* bytes) {
  Word word;
  std::memcpy(&word.low, bytes, sizeof word.low);
  std::memcpy(&word.high, bytes + sizeof word.low, sizeof word.high);
  return word;
}

Instruction decode(u32 architecture, u64 address, Word word) {
  return table(architecture).decode(address, word);
}

std::optional<Instruction> tryDecode(u32 architecture, u64 address, Word word) {
  return supports(architecture) ? table(architecture).tryDecode(address, word) : std::nullopt;
}

}  // namespace margay::sass::volta
