// Starts a program with Margay in place of NVIDIA's libraries.
#pragma once

#include <functional>

#include "tools/cli/command.h"

namespace margay::tools {

/// The path of libmargay.so. Throws Failure if the loader could not use it.
std::string findLibrary();

/// Takes the options that come before a program: the device's, and those for which `takeOwn`, if it
/// is given, returns true. Returns false if it has printed the help instead. Throws Failure.
bool takeProgramOptions(Arguments& arguments, const Command& command, std::string_view ownHelp = "",
                        const std::function<bool(Arguments&)>& takeOwn = nullptr);

/// Replaces this process with the program, so the exit status and the signals are the program's
/// own. `command` is the program and its arguments. Throws Failure.
[[noreturn]] void executeUnderMargay(Arguments command);

}  // namespace margay::tools
