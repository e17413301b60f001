// A file that --report names. Commands that are given one name at once each get a file of their
// own.
#pragma once

#include "runtime/host/descriptor.h"
#include "tools/check/front/outcome.h"

namespace margay::tools::check {

class ReportFile {
 public:
  /// Only looks at the name, whose ending gives the format. Throws Failure.
  explicit ReportFile(std::string_view name);

  /// Takes the file, or a numbered one beside it, until this goes. Throws Failure.
  void claim();
  /// Replaces its contents. Throws Failure.
  void write(const Outcome& outcome) const;

 private:
  std::string stem_, ending_, path_;
  std::string (*render_)(const Outcome&) = nullptr;
  std::optional<runtime::Descriptor> file_;
};

}  // namespace margay::tools::check
