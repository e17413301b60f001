// Prints what `margay doctor` finds, under the name of each thing that it looks at.
#pragma once

#include <string>

namespace margay::tools::doctor {

/// What comes from files is made printable here.
class Findings {
 public:
  /// It is printed with its first finding, if there is one.
  void subject(const std::string& name);
  void fact(const char* label, const std::string& text);
  /// Something that will make a program fail. `advice` may be empty.
  void problem(const std::string& text, const std::string& advice = "");

  size_t count() const { return count_; }
  size_t problems() const { return problems_; }

 private:
  std::string subject_;
  size_t count_ = 0, problems_ = 0;
};

}  // namespace margay::tools::doctor
