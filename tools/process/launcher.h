// Starts a program with Margay in place of NVIDIA's libraries.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace margay::tools {

/// The path of libmargay.so. Throws Failure if the loader could not use it.
std::string findLibrary();
/// That of the library with the tools' parts in the program. Throws Failure if it is missing.
std::string findToolLibrary();

/// Replaces this process with the program, so the exit status and the signals are the program's
/// own. `command` is the program and its arguments. Throws Failure.
[[noreturn]] void executeUnderMargay(std::span<const std::string> command);

/// Runs it as a child, calls `look` now and then until it ends, and returns its exit status. A
/// signal that would end this process goes to the program instead, and stays blocked afterwards, so
/// that what a tool has gathered is still reported. Throws Failure.
int runUnderMargay(
    std::span<const std::string> command, const std::function<void()>& look = [] {});

}  // namespace margay::tools
