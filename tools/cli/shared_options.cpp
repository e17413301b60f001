#include "tools/cli/shared_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/binary/code_target.h"
#include "emulator/binary/input_file.h"

namespace margay::tools {

Option architectureOption(std::string help, std::optional<u32>& architecture) {
  return {"--arch", "sm_NN", std::move(help), [&architecture](const std::string& value) {
            const std::optional<CodeTarget> target = CodeTarget::parse(value);
            if (!target)
              failUsage(fmt::format("--arch: {} is not an architecture: use sm_NN, such as sm_90",
                                    quote(value)));
            architecture = target->architecture;
          }};
}

Option kernelOption(std::string help, std::function<void(const std::string&)> take) {
  return {"--kernel", "NAME", std::move(help), [take = std::move(take)](const std::string& name) {
            if (name.empty()) failUsage("--kernel needs a name");
            take(name);
          }};
}

Option shapeOption(std::string flag, std::string help, Dim3& shape,
                   std::optional<u32> mostThreads) {
  static constexpr const char* kForm = "X[,Y[,Z]]";
  const auto take = [flag, &shape, mostThreads](const std::string& value) {
    const std::vector<std::string_view> sizes = split(value, ',');
    const auto size = [&](size_t axis) {
      return axis < sizes.size() ? toUnsigned<u32>(sizes[axis]).value_or(0) : 1;
    };
    shape = {size(0), size(1), size(2)};
    const auto [least, most] = std::minmax({shape.x, shape.y, shape.z});
    const bool fits = !mostThreads || (most <= *mostThreads && shape.volume() <= *mostThreads);
    if (sizes.size() <= 3 && least != 0 && fits) return;
    refuseValue(
        flag, mostThreads ? fmt::format("{} with at most {} threads", kForm, *mostThreads) : kForm,
        value);
  };
  return {std::move(flag), kForm, std::move(help), take};
}

std::vector<Option> scriptOptions(debug::Script& script) {
  const auto addFile = [&script](const std::string& path) {
    constexpr size_t kMaxScriptBytes = size_t{64} << 20;
    std::ranges::move(readLines(path, kMaxScriptBytes), std::back_inserter(script.commands));
  };
  return {{"-ex", "COMMAND", "Carry out a command of the debugger's; may be repeated",
           [&script](const std::string& command) { script.commands.push_back(command); }},
          {"-x", "FILE", "Carry out the commands in a file", addFile},
          switchOption("--batch", "Quit after those, with no prompt",
                       [&script] { script.batch = true; })};
}

void refuseValue(std::string_view flag, std::string_view form, std::string_view value) {
  failUsage(fmt::format("{} takes {}, not {}", flag, form, quote(value)));
}

}  // namespace margay::tools
