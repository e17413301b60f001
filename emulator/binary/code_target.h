// What code is compiled for, such as sm_90a, and which devices take such code.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "emulator/base/scalars.h"

namespace margay {

struct CodeTarget {
  /// The features that the code may use: those that every later device has, those of its family
  /// (`f`), or those of one architecture (`a`).
  enum class Features : u8 { Portable, Family, Specific };

  u32 architecture = 0;  ///< 90 for sm_90 and sm_90a.
  Features features = Features::Portable;

  /// Reads `sm_90` or `sm_90a`, or the same with another prefix.
  static std::optional<CodeTarget> parse(std::string_view name, std::string_view prefix = "sm_");
  std::string name() const;

  /// Whether a device of that architecture runs machine code for this target, and whether its
  /// driver compiles PTX for it.
  bool cubinRunsOn(u32 device) const;
  bool ptxRunsOn(u32 device) const;

  friend auto operator<=>(const CodeTarget&, const CodeTarget&) = default;
};

}  // namespace margay
