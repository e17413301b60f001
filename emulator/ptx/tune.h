// Writes a compiler's options into PTX, as the directives that have the same effect.
#pragma once

#include <optional>

#include "emulator/ptx/parse/source.h"

namespace margay::ptx {

struct TuningOptions {
  std::optional<u32> maxThreads, maxRegisters;
  bool overridesDirectives = false;  ///< If not, a kernel keeps those that it has.
};

/// The text with those directives on each kernel, and with its lines where they were.
std::string tune(Source source, const TuningOptions& options);

}  // namespace margay::ptx
