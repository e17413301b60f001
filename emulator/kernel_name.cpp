#include "emulator/kernel_name.h"

#include <algorithm>

#include "emulator/machine/fault.h"

namespace margay::tools {
namespace {

/// Whether `name` is a signature's, with or without its scope and its template arguments.
bool namesSignature(std::string_view name, std::string_view signature) {
  for (size_t at = signature.find(name); at != signature.npos; at = signature.find(name, at + 1)) {
    const std::string_view before = signature.substr(0, at),
                           after = signature.substr(at + name.size());
    const bool inArguments = std::ranges::count(before, '(') != std::ranges::count(before, ')') ||
                             std::ranges::count(before, '<') != std::ranges::count(before, '>');
    if (!inArguments && (before.empty() || before.ends_with(' ') || before.ends_with("::")) &&
        (after.empty() || after.starts_with('(') || after.starts_with('<'))) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool namesKernel(std::string_view name, std::string_view mangled) {
  return name == mangled || namesSignature(name, machine::demangle(std::string(mangled)));
}

}  // namespace margay::tools
