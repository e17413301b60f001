#include "tools/cli/flag_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/binary/code_target.h"
#include "runtime/config/options.h"

namespace margay::tools {

std::string takeValue(Arguments& arguments, const char* valueName) {
  const std::string_view argument = arguments.front();
  arguments = arguments.subspan(1);
  if (const size_t equals = argument.find('='); equals != std::string_view::npos) {
    return std::string(argument.substr(equals + 1));
  }
  if (valueName == nullptr) return "1";
  if (arguments.empty() || arguments.front() == std::string_view("--")) {
    throw Failure(Failure::Status::Usage,
                  fmt::format("{0} needs a value: {0} {1}", argument, valueName));
  }
  std::string value = arguments.front();
  arguments = arguments.subspan(1);
  return value;
}

std::optional<u32> toCount(std::string_view text) {
  const std::optional<u64> number = toUnsigned(trim(text));
  return number && *number <= ~u32{0} ? std::optional(static_cast<u32>(*number)) : std::nullopt;
}

bool parseShape(std::string_view text, Dim3& shape) {
  shape = {};
  for (u32* axis : {&shape.x, &shape.y, &shape.z}) {
    const size_t comma = text.find(',');
    *axis = toCount(text.substr(0, comma)).value_or(0);
    if (*axis == 0 || comma == std::string_view::npos) return *axis != 0;
    text.remove_prefix(comma + 1);
  }
  return false;
}

u32 takeArchitecture(Arguments& arguments) {
  const std::string value = takeValue(arguments, "sm_NN");
  if (const std::optional<CodeTarget> target = CodeTarget::parse(value))
    return target->architecture;
  throw Failure(Failure::Status::Usage,
                fmt::format("--arch: '{}' is not an architecture such as sm_90", value));
}

bool takeDeviceFlag(Arguments& arguments) {
  const std::string_view argument = arguments.front();
  const std::string_view flag = argument.substr(0, argument.find('='));
  const auto settings = runtime::settings();
  const auto setting = std::ranges::find(settings, flag, &runtime::Setting::flag);
  if (setting == settings.end()) return false;

  const std::string value = takeValue(arguments, setting->valueName);
  try {
    runtime::Options unused;
    setting->parse(value, unused);
  } catch (const runtime::OptionError& error) {
    throw Failure(Failure::Status::Usage, fmt::format("{}: {}", flag, error.what()));
  }
  setenv(setting->variable, value.c_str(), 1);
  return true;
}

void checkDeviceVariables() {
  try {
    runtime::Options::fromEnvironment();
  } catch (const runtime::OptionError& error) {
    throw Failure(Failure::Status::Usage, error.what());
  }
}

std::string describeDeviceFlags() {
  std::string text;
  for (const runtime::Setting& setting : runtime::settings()) {
    const std::string usage = setting.valueName == nullptr
                                  ? setting.flag
                                  : fmt::format("{} {}", setting.flag, setting.valueName);
    text += fmt::format("  {:<28}[{}]\n      {}\n", usage, setting.variable, setting.help);
  }
  return text;
}

}  // namespace margay::tools
