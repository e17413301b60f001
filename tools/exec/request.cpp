#include "tools/exec/request.h"

#include <fmt/core.h>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/binary/code_target.h"
#include "tools/cli/flag_values.h"

namespace margay::tools {
namespace {

constexpr size_t kMaxArguments = 4096;

[[noreturn]] void fail(const std::string& message) {
  throw Failure(Failure::Status::Usage, message);
}

bool parseArchitecture(std::string_view text, ExecRequest& request) {
  const std::optional<CodeTarget> target = CodeTarget::parse(text);
  if (target) request.architecture = target->architecture;
  return target.has_value();
}

bool parseSetting(std::string_view text, ExecRequest& request) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) return false;
  const std::string_view name = trim(text.substr(0, equals));
  (name.ends_with(']') ? request.constants : request.registers)
      .push_back({std::string(name), std::string(text.substr(equals + 1))});
  return true;
}

struct Flag {
  std::string_view name;
  const char* valueName;
  std::string_view help;
  /// Returns false for a value that is not of the form `valueName`.
  bool (*parse)(std::string_view value, ExecRequest& into);
};

constexpr Flag kFlags[] = {
    {"--kernel", "NAME", "The kernel to run, if the file has several",
     [](std::string_view value, ExecRequest& into) { return !into.kernel.emplace(value).empty(); }},
    {"--grid", "X[,Y[,Z]]", "Blocks in the grid (default: 1)",
     [](std::string_view value, ExecRequest& into) { return parseShape(value, into.grid); }},
    {"--block", "X[,Y[,Z]]", "Threads in a block (default: 1)",
     [](std::string_view value, ExecRequest& into) { return parseShape(value, into.block); }},
    {"--shared", "BYTES", "Dynamic shared memory for each block (default: 0)",
     [](std::string_view value, ExecRequest& into) {
       into.dynamicSharedBytes = toCount(value).value_or(0);
       return toCount(value).has_value();
     }},
    {"--arg", "SPEC",
     "The next parameter: a scalar (u32=5, f32=1.5), or a pointer to a buffer (f32[64] zeroed,\n"
     "      u32[64]=iota, s32[3]=1,-2,3, u8[9]=@file)",
     [](std::string_view value, ExecRequest& into) {
       if (into.arguments.size() == kMaxArguments)
         fail(fmt::format("a kernel may have at most {} arguments", kMaxArguments));
       into.arguments.push_back(parseValue(value));
       return true;
     }},
    {"--reg", "NAME=VALUE",
     "Set a register in every thread (R3=5, P0=1, CC.C=1), or a listing's constant "
     "(c[0x2][0x8]=1.5)",
     parseSetting},
    {"--print", "INDEX|REGISTER",
     "Afterwards print an argument's buffer, counting from 0, or a register of thread 0",
     [](std::string_view value, ExecRequest& into) {
       into.outputs.push_back({toNumber<u64>(value), std::string(value)});
       return !value.empty();
     }},
    {"--arch", "sm_NN", "The architecture of a listing that does not tell its own, from sm_20 on",
     parseArchitecture},
};

bool takeFlag(Arguments& arguments, ExecRequest& request) {
  const std::string_view argument = arguments.front();
  const auto* flag = std::ranges::find(kFlags, argument.substr(0, argument.find('=')), &Flag::name);
  if (flag == std::end(kFlags)) return false;
  const std::string value = takeValue(arguments, flag->valueName);
  if (!flag->parse(value, request))
    fail(fmt::format("{} takes {}, not {}", flag->name, flag->valueName, quote(value)));
  return true;
}

void checkOutputs(const ExecRequest& request) {
  for (const ExecRequest::Output& output : request.outputs) {
    if (!output.argument) continue;
    if (*output.argument >= request.arguments.size()) {
      fail(fmt::format(
          "--print {}: there is no such argument; they count from 0, and {} were given\n"
          "  Pass a buffer for it, such as --arg 'u32[64]'",
          output.name, request.arguments.size()));
    }
  }
}

}  // namespace

ExecRequest parseExecRequest(Arguments arguments) {
  ExecRequest request;
  bool flags = true;
  while (!arguments.empty() && !request.help) {
    if (flags && (takeFlag(arguments, request) || takeDeviceFlag(arguments))) continue;
    if (flags && request.script.takeFlag(arguments)) continue;
    const std::string_view argument = arguments.front();
    arguments = arguments.subspan(1);
    if (!flags || argument == "-" || !argument.starts_with('-')) {
      if (!request.file.empty())
        fail(fmt::format("one file at a time: {} and {}", quote(request.file), quote(argument)));
      request.file = argument;
    } else if (argument == "--") {
      flags = false;
    } else if (argument == "--debug") {
      request.debug = true;
    } else if (argument == "--help" || argument == "-h") {
      request.help = true;
    } else {
      fail(fmt::format("unknown option {}\n  See margay exec --help", quote(argument)));
    }
  }
  if (!request.debug && (request.script.batch || !request.script.commands.empty()))
    fail("--batch, -ex and -x are for the debugger: add --debug");
  if (!request.help) checkOutputs(request);
  return request;
}

std::string describeExecFlags() {
  std::string text;
  for (const Flag& flag : kFlags)
    text += fmt::format("  {} {}\n      {}\n", flag.name, flag.valueName, flag.help);
  return text + "  --debug\n      Stop at the first instruction, in the debugger. With it:\n" +
         debug::Script::kHelp;
}

}  // namespace margay::tools
