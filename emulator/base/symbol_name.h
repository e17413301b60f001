// The names of kernels and variables, as C++ mangles them and as users write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace margay {

/// The C++ name behind a mangled one; any other name as it is.
std::string demangle(const std::string& name);

/// Whether `name` is the kernel's mangled name, its signature, or its plain name.
bool namesKernel(std::string_view name, std::string_view mangled);
/// The kernel whose mangled name is `name`, or else all those that it names.
std::vector<std::string> kernelsNamed(std::string_view name,
                                      const std::vector<std::string>& kernels);

}  // namespace margay
