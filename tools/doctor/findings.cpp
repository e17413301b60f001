#include "tools/doctor/findings.h"

#include <fmt/core.h>

#include <utility>

#include "tools/text/printable.h"

namespace margay::tools::doctor {
namespace {

void printLine(const char* label, const std::string& text) {
  fmt::print("  {:<10}{}\n", label, printable(text));
}

}  // namespace

void Findings::subject(const std::string& name) { subject_ = name; }

void Findings::fact(const char* label, const std::string& text) {
  if (!subject_.empty())
    fmt::print("{}{}\n", count_ != 0 ? "\n" : "", printable(std::exchange(subject_, {})));
  ++count_;
  printLine(label, text);
}

void Findings::problem(const std::string& text, const std::string& advice) {
  ++problems_;
  fact("problem:", text);
  if (!advice.empty()) printLine("", advice);
}

}  // namespace margay::tools::doctor
