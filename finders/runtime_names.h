// The names of the runtime API's entry points, in every version.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace margay::finders {

inline constexpr auto kRuntimeNames = std::to_array<std::string_view>({
#define MARGAY_RUNTIME_NAME(name) {#name, sizeof #name - 1},
#include "finders/runtime_names.inc"
#undef MARGAY_RUNTIME_NAME
});
static_assert(std::ranges::is_sorted(kRuntimeNames));

/// An entry point's index in kRuntimeNames.
constexpr std::optional<size_t> findEntry(std::string_view name) {
  const auto* found = std::lower_bound(kRuntimeNames.begin(), kRuntimeNames.end(), name);
  if (found == kRuntimeNames.end() || *found != name) return std::nullopt;
  return static_cast<size_t>(found - kRuntimeNames.begin());
}

}  // namespace margay::finders
