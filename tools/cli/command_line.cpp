#include "tools/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdlib>
#include <memory>

#include "emulator/base/text.h"
#include "runtime/config/options.h"
#include "tools/text/printable.h"

namespace margay::tools {
namespace {

/// gdb's flags have one dash and several letters, which CLI11 cannot declare. So it sees long flags
/// only, and never takes a word such as `-half` for several short ones.
std::string withTwoDashes(const std::string& word) {
  if (word == "-h") return "--help";
  return isAnyOf(word.substr(0, word.find('=')), {"-ex", "-x", "-batch"}) ? '-' + word : word;
}

class HelpFormatter final : public CLI::Formatter {
 public:
  explicit HelpFormatter(const Command& command) : command_(command) { column_width(6); }

 private:
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return fmt::format("\nUsage: {}\n", command_.usage);
  }

  std::string make_option_name(const CLI::Option* option, bool positional) const override {
    const std::string name = CLI::Formatter::make_option_name(option, positional);
    return isAnyOf(name, {"--ex", "--x"}) ? name.substr(1) : name;
  }

  const Command& command_;
};

CLI::Option* declare(CLI::App& app, const Option& option) {
  const auto take = [option](const CLI::results_t& results) {
    // See wordsFor about the NUL and the `--`.
    std::string value = results.back().substr(0, results.back().find('\0'));
    if (option.valueName.empty() && value == "true") value = "1";
    if (!option.valueName.empty() && value == "--")
      throw runtime::OptionError(
          fmt::format("{0} needs a value: {0} {1}", option.flag, option.valueName));
    try {
      option.take(value);
    } catch (const runtime::OptionError& error) {
      throw runtime::OptionError(fmt::format("{}: {}", option.flag, error.what()));
    }
    return true;
  };
  return app.add_option(withTwoDashes(option.flag), CLI::callback_t(take), option.help)
      ->expected(option.valueName.empty() ? 0 : 1)
      ->option_text(option.valueName)
      ->trigger_on_parse();
}

/// A command's own option of the same name takes a setting's place.
void declareDeviceFlags(CLI::App& app) {
  for (const runtime::Setting& setting : runtime::settings()) {
    if (app.get_option_no_throw(setting.flag) != nullptr) continue;
    const auto take = [&setting](const std::string& value) {
      runtime::Options unused;
      setting.parse(value, unused);
      setenv(setting.variable, value.c_str(), 1);
    };
    const std::string valueName = setting.valueName != nullptr ? setting.valueName : "";
    declare(app, {setting.flag, valueName, setting.help, take})
        ->option_text(
            fmt::format("{}{}[{}]", valueName, valueName.empty() ? "" : " ", setting.variable))
        ->group("The device");
  }
}

/// The arguments as CLI11 takes them: in reverse, and then `--`, which a last flag that lacks its
/// value is given. CLI11 would give `--flag=` the next word, so a NUL stands for the empty value.
std::vector<std::string> wordsFor(const CLI::App& app, Arguments arguments) {
  std::vector<std::string> words;
  bool isValue = false;
  for (const std::string& argument : arguments) {
    const std::string word = withTwoDashes(argument), flag = word.substr(0, word.find('='));
    const CLI::Option* option = isValue ? nullptr : app.get_option_no_throw(flag);
    words.push_back(option == nullptr ? argument : word == flag + '=' ? word + '\0' : word);
    isValue = option != nullptr && word == flag && option->get_expected() != 0;
  }
  words.emplace_back("--");
  return {words.rbegin(), words.rend()};
}

}  // namespace

Option switchOption(std::string flag, std::string help, std::function<void()> take) {
  return {std::move(flag), "", std::move(help), [take = std::move(take)](const std::string& value) {
            if (value != "1") throw runtime::OptionError("it takes no value");
            take();
          }};
}

std::vector<std::string> parse(const Command& command, const Syntax& syntax, Arguments arguments) {
  using enum Syntax::Operands;
  CLI::App app(command.summary + std::string("."));
  app.formatter(std::make_shared<HelpFormatter>(command));
  app.footer(syntax.notes)->allow_extras()->prefix_command(syntax.operands == Program);
  app.set_help_flag();
  declare(app, switchOption("--help", "Print this help, as -h does", [&app] {
            fmt::print("{}\n", trim(app.help()));
            std::exit(0);
          }));
  for (const Option& option : syntax.options) declare(app, option);
  if (syntax.hasDevice) declareDeviceFlags(app);
  app.parse(wordsFor(app, arguments));

  // Operands are left undeclared, since CLI11 would split one such as `[a,b]`.
  std::vector<std::string> left = app.remaining(), operands;
  left.pop_back();
  for (Arguments rest = left; !rest.empty(); rest = rest.subspan(1)) {
    const std::string& word = rest.front();
    const bool isFlag = syntax.operands == Text    ? word.starts_with("--")
                        : syntax.operands == Files ? word.starts_with('-') && word != "-"
                                                   : word.starts_with('-');
    if (isFlag && word != "--") refuse(command, fmt::format("unknown option '{}'", word));
    if (word == "--" || syntax.operands == Program) {
      const Arguments untouched = arguments.last(rest.size() - (word == "--" ? 1 : 0));
      operands.insert(operands.end(), untouched.begin(), untouched.end());
      break;
    }
    operands.push_back(word);
  }
  // A bad variable is refused before anything starts.
  if (syntax.hasDevice) runtime::Options::fromEnvironment();
  return operands;
}

std::vector<std::string> parseProgram(const Command& command, std::vector<Option> options,
                                      Arguments arguments) {
  std::vector<std::string> program = parse(command, {.options = std::move(options)}, arguments);
  if (program.empty()) refuse(command, "no program to run");
  return program;
}

void refuse(const Command& command, std::string_view problem) {
  failUsage(fmt::format("{}\n  Usage: {}\n  See margay {}{}--help", printable(problem),
                        command.usage, command.name, *command.name != '\0' ? " " : ""));
}

}  // namespace margay::tools
