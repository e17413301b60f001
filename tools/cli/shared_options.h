// The options that several commands have, other than the device's.
#pragma once

#include <optional>

#include "tools/cli/command_line.h"
#include "tools/debug/front/debugger.h"

namespace margay::tools {

/// `--arch sm_NN`, where it chooses code and not a device. It gives NN.
Option architectureOption(std::string help, std::optional<u32>& architecture);
Option kernelOption(std::string help, std::function<void(const std::string&)> take);
/// X[,Y[,Z]], with no 0.
Option shapeOption(std::string flag, std::string help, Dim3& shape,
                   std::optional<u32> mostThreads = {});
std::vector<Option> scriptOptions(debug::Script& script);

/// Throws a Failure which says that a flag takes another form of value.
[[noreturn]] void refuseValue(std::string_view flag, std::string_view form, std::string_view value);

}  // namespace margay::tools
