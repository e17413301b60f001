// The names by which a command line can choose a kernel.
#pragma once

#include <string_view>

namespace margay::tools {

/// Whether `name` is the kernel's mangled name, its signature, or its plain name.
bool namesKernel(std::string_view name, std::string_view mangled);

}  // namespace margay::tools
