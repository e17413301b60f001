// The names of the debugger's commands: their abbreviations, their help and their completion.
#pragma once

#include <string>
#include <vector>

namespace margay::tools::debug {

struct ParsedCommand {
  std::string_view name;  ///< In full, such as `info cuda warps`.
  std::string_view arguments;
  bool repeats = false;  ///< Whether an empty line does it again.
};

/// Each word may be cut short while it is clear which is meant. Throws CommandError.
ParsedCommand parseCommand(std::string_view line);

/// On the commands that begin with a topic, or on all. Throws CommandError.
std::string helpOn(std::string_view topic);

/// The words that the last of a line could become. An argument may be one of `names`.
std::vector<std::string> completions(std::string_view line, const std::vector<std::string>& names);

}  // namespace margay::tools::debug
