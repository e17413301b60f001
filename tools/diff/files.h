// Pairs the kernels of two files, and prints how they differ.
#pragma once

#include <span>
#include <string>

#include "tools/dump/device_code.h"

namespace margay::tools::diff {

/// `kernels` is empty for all, or has one name for both files, or one for each. Returns false if it
/// reported code that it could not read. Throws Failure.
bool compareFiles(const std::string& pathA, const std::string& pathB, const dump::Filter& filter,
                  std::span<const std::string> kernels);

}  // namespace margay::tools::diff
