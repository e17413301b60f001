// Reads a command's arguments by what it declares of them. CLI11 does the parsing and writes the
// help; it is slow to compile, so only command_line.cpp includes it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/base/scalars.h"
#include "tools/cli/command.h"

namespace margay::tools {

struct Option {
  std::string flag;
  /// Empty if it needs no value. It is then given "1", or what follows `=`.
  std::string valueName;
  std::string help;
  /// Called at each use, in the order of the command line. The message of a runtime::OptionError
  /// gets the flag put before it.
  std::function<void(const std::string& value)> take;
};

/// An option that refuses a value.
Option switchOption(std::string flag, std::string help, std::function<void()> take);

struct Syntax {
  /// Which words are operands, besides all those after `--`.
  enum class Operands : u8 {
    Program,  ///< The first that is no option, and all after it.
    Files,    ///< Any that does not begin with a dash, and `-`.
    Text,     ///< Any that is no option and does not begin with two dashes.
  };

  Operands operands = Operands::Program;
  std::vector<Option> options;
  /// Whether it takes the device's flags too, each of which sets its variable in the environment.
  bool hasDevice = true;
  std::string notes;  ///< The end of the help.
};

/// Takes the options, and returns the operands. At --help it prints that, and ends the process.
/// Throws Failure or runtime::OptionError.
std::vector<std::string> parse(const Command& command, const Syntax& syntax, Arguments arguments);

/// The same, for a command that runs a program. Returns that and its arguments.
std::vector<std::string> parseProgram(const Command& command, std::vector<Option> options,
                                      Arguments arguments);

/// Throws a Failure that shows the command's usage.
[[noreturn]] void refuse(const Command& command, std::string_view problem);

}  // namespace margay::tools
