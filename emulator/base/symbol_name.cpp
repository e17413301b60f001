#include "emulator/base/symbol_name.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace margay {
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

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string plain = text ? text.get() : name;
  // nvcc puts static functions in a namespace that it names after the file.
  for (size_t at = plain.find("_INTERNAL_"); at != plain.npos;
       at = plain.find("_INTERNAL_", at + 1)) {
    const size_t end = plain.find_first_of(":(<, ", at);
    if ((at == 0 || plain[at - 1] == ' ') && end != plain.npos && plain[end] == ':')
      plain.erase(at, end + 2 - at);
  }
  return plain;
}

bool namesKernel(std::string_view name, std::string_view mangled) {
  return name == mangled || namesSignature(name, demangle(std::string(mangled)));
}

std::vector<std::string> kernelsNamed(std::string_view name,
                                      const std::vector<std::string>& kernels) {
  if (std::ranges::find(kernels, name) != kernels.end()) return {std::string(name)};
  std::vector<std::string> named = kernels;
  std::erase_if(named, [&](const std::string& kernel) { return !namesKernel(name, kernel); });
  return named;
}

}  // namespace margay
