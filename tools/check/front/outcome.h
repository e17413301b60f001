// What a run under the checker found, and the reports of that.
#pragma once

#include <optional>

#include "tools/check/finding.h"

namespace margay::tools::check {

struct Reported : Finding {
  u64 count = 0;
  u32 processes = 0;
  bool suppressed = false;

  bool isFault() const { return !suppressed && kind != Kind::Incomplete; }
};

struct Outcome {
  std::vector<std::string> command;
  u32 tools = 0;
  std::optional<int> status;  ///< The program's, once it has ended.
  std::vector<Reported> findings;

  size_t faults() const;
  size_t suppressed() const;
  bool complete() const;
};

/// The innermost of an event's lines that is not in a toolkit's or the system's headers, or else
/// the outermost. Null without line tables.
const SourceLine* ownLine(const Event& event);
bool isLibraryFile(std::string_view path);
/// Demangled; for the host, what its symbols give.
std::string functionOf(const Event& event);

// None of these has a character that could steer a terminal.
/// One line, with no newline.
std::string headlineOf(const Finding& finding);
std::string sentenceOf(const Event& event);
/// The headline and the indented lines after it.
std::string textOf(const Finding& finding);
/// How to stop there in the debugger, as one more indented line; or nothing.
std::string debugHintOf(const Finding& finding, const Outcome& outcome);
/// Empty if all is well.
std::string summaryOf(const Outcome& outcome);
std::string commandLineOf(const Outcome& outcome);

std::string jsonOf(const Outcome& outcome);
std::string sarifOf(const Outcome& outcome);
std::string junitOf(const Outcome& outcome);

}  // namespace margay::tools::check
