#include "emulator/sass/listing/spelling.h"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "emulator/base/code_error.h"
#include "emulator/base/edit_distance.h"
#include "emulator/base/text.h"
#include "emulator/sass/listing/architecture.h"

namespace margay::sass {
namespace {

[[noreturn]] void fail(const std::string& message) {
  throw CodeError(CodeError::Kind::BadImage, message);
}

/// The modifiers that a mnemonic can have; null if it is unknown.
const Words* findModifiers(u32 architecture, std::string_view mnemonic) {
  // Never destroyed: programs load code while they exit.
  static auto& known = *new std::map<u32, std::map<std::string_view, std::optional<Words>>>;
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto [mnemonics, fresh] = known.try_emplace(architecture);
  const Table& table = tableOf(architecture);
  if (fresh) {
    for (const std::string_view name : table.mnemonics()) mnemonics->second[name];
  }
  const auto found = mnemonics->second.find(mnemonic);
  if (found == mnemonics->second.end()) return nullptr;
  if (!found->second) found->second = table.modifiers(mnemonic);
  return &*found->second;
}

[[noreturn]] void refuseMnemonic(std::string_view mnemonic, u32 architecture) {
  const Words known = tableOf(architecture).mnemonics();
  std::string message = fmt::format("sm_{} has no instruction {}; the nearest is {}", architecture,
                                    quote(mnemonic), nearestWord(mnemonic, known));
  for (const u32 other : distinctArchitectures()) {
    if (findModifiers(other, mnemonic) != nullptr)
      fail(fmt::format("{}, and sm_{} has {}", message, other, mnemonic));
  }
  fail(message);
}

/// The register that a name would be in capitals, and with digits for the letters like them.
std::optional<std::string> nearRegister(std::string_view name) {
  std::string fixed;
  for (const char c : name) fixed += c == 'O' || c == 'o' ? '0' : c == 'l' ? '1' : toUpper(c);
  std::string_view rest = fixed;
  take(rest, "U");
  const bool isRegister = take(rest, "R");
  if (!isRegister && !take(rest, "P")) return std::nullopt;
  if (rest == (isRegister ? "Z" : "T")) return fixed;
  if (takeWhile(rest, isDigit).empty()) return std::nullopt;
  return fixed.substr(0, fixed.size() - rest.size());
}

}  // namespace

bool isMnemonic(std::string_view word) {
  return std::ranges::any_of(distinctArchitectures(), [&](u32 architecture) {
    return findModifiers(architecture, word) != nullptr;
  });
}

void checkOpcode(std::string_view text, u32 architecture) {
  if (take(text, "@")) {
    take(text, "!");
    takeWhile(text, isWordChar);
  }
  text = trim(text);
  const std::string_view mnemonic = takeWhile(text, isWordChar);
  if (mnemonic.empty()) return;  // The parser says what is wrong.
  const Words* modifiers = findModifiers(architecture, mnemonic);
  if (modifiers == nullptr) refuseMnemonic(mnemonic, architecture);
  while (text.starts_with('.')) {
    text.remove_prefix(1);
    const std::string_view modifier = takeWhile(text, isWordChar);
    if (modifier.empty() || modifiers->has(modifier)) continue;
    const std::string problem =
        fmt::format("{} has no modifier {} on sm_{}", mnemonic, quote(modifier), architecture);
    if (modifier == "CC") fail(problem + "; it goes on the result, as in R0.CC");
    if (modifiers->empty()) fail(fmt::format("{}; the nearest is plain {}", problem, mnemonic));
    fail(fmt::format("{}; the nearest is {}.{}", problem, mnemonic,
                     nearestWord(modifier, *modifiers)));
  }
}

void checkOperands(const Instruction& instruction) {
  for (const Operand& operand : instruction.operands) {
    if (operand.kind != OperandKind::Name) continue;
    if (const std::optional<std::string> meant = nearRegister(operand.name))
      fail(fmt::format("{} is no register; the nearest is {}", quote(operand.name), *meant));
  }
}

}  // namespace margay::sass
