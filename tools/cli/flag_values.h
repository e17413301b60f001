// The flags that set up the emulated device, for every subcommand that has one.
#pragma once

#include <optional>

#include "emulator/base/scalars.h"
#include "tools/cli/command.h"

namespace margay::tools {

/// Takes a flag and its value, which follows `=` or is the next argument. A flag whose `valueName`
/// is null has the value 1 unless `=` gives another. Throws Failure.
std::string takeValue(Arguments& arguments, const char* valueName);

/// A number of up to 32 bits, in decimal or hex.
std::optional<u32> toCount(std::string_view text);
/// Reads X[,Y[,Z]]. Returns false if the text is not that, or has a 0.
bool parseShape(std::string_view text, Dim3& shape);

/// Takes `--arch sm_NN` where it chooses code and not a device, and gives NN. Throws Failure.
u32 takeArchitecture(Arguments& arguments);

/// Takes a device flag and its value from the front of the arguments, and sets its variable in the
/// environment. Returns false if the first argument is not one. Throws Failure.
bool takeDeviceFlag(Arguments& arguments);

/// Throws Failure if a variable in the environment has a bad value.
void checkDeviceVariables();

/// Their part of a help text.
std::string describeDeviceFlags();

}  // namespace margay::tools
