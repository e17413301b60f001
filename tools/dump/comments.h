// The comments that `margay dump` sets among instructions: source text, and the ends of loops.
#pragma once

#include <set>

#include "tools/dump/code.h"
#include "tools/source/source_files.h"

namespace margay::tools::dump {

/// Each method gives whole lines of comment, and most often none.
class Comments {
 public:
  /// For the statement with that index.
  std::string before(const Code& code, u32 index);
  static std::string after(const Code& code, u32 index);

  /// A part of some PTX with the comments put in. `functions` are those of all of `text`.
  std::string annotate(std::string_view text, std::string_view part,
                       const std::vector<Code>& functions);

 private:
  std::string source(const Statement& statement);
  /// Gives each hint once.
  std::string hint(const std::string& text);

  SourceFiles sources_;
  std::set<std::string> hints_;
};

}  // namespace margay::tools::dump
