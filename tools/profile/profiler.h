// The profiler's part in the program.
#pragma once

#include "runtime/plugin/plugin.h"

namespace margay::tools::profile {

inline constexpr std::string_view kRecordSuffix = ".record";

/// As each launch ends, it rewrites that kernel's record in the folder. So a crash loses none.
runtime::Plugin* makeProfiler(const std::string& folder);

}  // namespace margay::tools::profile
