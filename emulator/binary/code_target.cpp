#include "emulator/binary/code_target.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "emulator/base/numbers.h"

namespace margay {
namespace {

/// In the order of CodeTarget::Features.
constexpr std::array<std::string_view, 3> kSuffixes{"", "f", "a"};
constexpr std::array<u32, 3> kFirstWithSuffix{0, 100, 90};
/// Machine code for these runs on no other device.
constexpr std::array<u32, 6> kTegras{32, 53, 62, 72, 87, 101};

}  // namespace

std::optional<CodeTarget> CodeTarget::parse(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  const std::optional<u32> number = takeNumber<u32>(name);
  const auto* suffix = std::ranges::find(kSuffixes, name);
  if (!number || suffix == kSuffixes.end()) return std::nullopt;
  const auto features = static_cast<size_t>(suffix - kSuffixes.begin());
  if (*number < kFirstWithSuffix[features]) return std::nullopt;
  return CodeTarget{*number, static_cast<Features>(features)};
}

std::string CodeTarget::name() const {
  return fmt::format("sm_{}{}", architecture, kSuffixes[static_cast<size_t>(features)]);
}

bool CodeTarget::cubinRunsOn(u32 device) const {
  if (features == Features::Specific || std::ranges::count(kTegras, architecture) != 0)
    return device == architecture;
  return device / 10 == architecture / 10 && device >= architecture;
}

bool CodeTarget::ptxRunsOn(u32 device) const {
  return features == Features::Portable ? device >= architecture : cubinRunsOn(device);
}

}  // namespace margay
