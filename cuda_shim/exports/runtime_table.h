// The runtime API's entry points, and the function that serves each one in each ABI.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "emulator/base/scalars.h"

namespace margay::shim {

/// The major versions of the runtime differ in some structs and signatures.
enum class Abi : u8 { Cuda11, Cuda12, Cuda13 };

inline constexpr auto kRuntimeNames = std::to_array<std::string_view>({
#define MARGAY_RUNTIME_NAME(name) {#name, sizeof #name - 1},
#include "finders/runtime_names.inc"
#undef MARGAY_RUNTIME_NAME
});

/// An entry point's index in kRuntimeNames.
constexpr std::optional<size_t> findEntry(std::string_view name) {
  const auto* found = std::lower_bound(kRuntimeNames.begin(), kRuntimeNames.end(), name);
  if (found == kRuntimeNames.end() || *found != name) return std::nullopt;
  return static_cast<size_t>(found - kRuntimeNames.begin());
}

/// Versions are as cudaRuntimeGetVersion gives them.
bool servesVersion(int version);

/// The implementation for a runtime of that version, or else a function that says that there is
/// none. Safe before any constructor has run.
const void* entryFunction(size_t entry, int version);

}  // namespace margay::shim
