// `margay exec`: runs one kernel from a listing, a cubin or PTX, with no host program.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "runtime/process/hung_exit.h"
#include "tools/cli/shared_options.h"
#include "tools/exec/execution.h"

namespace margay::tools {
namespace {

using namespace exec;

constexpr size_t kMaxArguments = 4096;

std::vector<Option> optionsFor(Request& request) {
  const auto setShared = [&](const std::string& value) {
    const std::optional<u32> bytes = toUnsigned<u32>(trim(value));
    if (!bytes) refuseValue("--shared", "BYTES", value);
    request.dynamicSharedBytes = *bytes;
  };
  const auto addArgument = [&](const std::string& spec) {
    if (request.arguments.size() == kMaxArguments)
      refuse(kExecCommand, fmt::format("a kernel may have at most {} arguments", kMaxArguments));
    request.arguments.push_back(parseArgument(spec));
  };
  const auto addSetting = [&](const std::string& value) {
    const size_t equals = value.find('=');
    if (equals == std::string::npos) refuseValue("--reg", "NAME=VALUE", value);
    const std::string name(trim(std::string_view(value).substr(0, equals)));
    (name.ends_with(']') ? request.constants : request.registers)
        .push_back({name, value.substr(equals + 1)});
  };
  const auto addOutput = [&](const std::string& value) {
    if (value.empty()) refuseValue("--print", "INDEX|REGISTER", value);
    request.outputs.push_back({toNumber<size_t>(value), value});
  };
  return {
      kernelOption("The kernel to run, if the file has several",
                   [&](const std::string& name) { request.kernel = name; }),
      shapeOption("--grid", "Blocks in the grid (default: 1)", request.grid),
      shapeOption("--block", "Threads in a block (default: 1)", request.block),
      {"--shared", "BYTES", "Dynamic shared memory for each block (default: 0)", setShared},
      {"--arg", "SPEC",
       "The next parameter: a scalar (u32=5, f32=1.5), or a pointer to a buffer\n"
       "(f32[64] zeroed, u32[64]=iota, s32[3]=1,-2,3, u8[9]=@file)",
       addArgument},
      {"--reg", "NAME=VALUE",
       "Set a register in every thread (R3=5, P0=1, CC.C=1), or a listing's constant\n"
       "(c[0x2][0x8]=1.5)",
       addSetting},
      {"--print", "INDEX|REGISTER",
       "Afterwards print an argument's buffer, counting from 0, or a register of thread 0",
       addOutput},
      architectureOption("The architecture of a listing that does not tell its own, from sm_20 on",
                         request.architecture)};
}

void checkOutputs(const Request& request) {
  for (const Request::Output& output : request.outputs) {
    if (!output.argument || *output.argument < request.arguments.size()) continue;
    failUsage(
        fmt::format("--print {}: there is no such argument; they count from 0, and {} were given\n"
                    "  Pass a buffer for it, such as --arg 'u32[64]'",
                    output.name, request.arguments.size()));
  }
}

/// A listing may be older than any device that can be presented.
runtime::Options deviceFor(const Request& request) {
  runtime::Options options = runtime::Options::fromEnvironment();
  for (const runtime::Architecture& known : runtime::kArchitectures) {
    if (known.number != request.architecture) continue;
    options.architecture = known.number;
    options.explicitArchitecture = true;
  }
  return options;
}

int execute(const Request& request) {
  const runtime::Options options = deviceFor(request);
  try {
    Execution execution(request, options);
    execution.run();
    execution.printOutputs();
  } catch (const runtime::Error& error) {
    runtime::report(fmt::format("{}: {}", request.file, descriptionOf(error.status())));
    const bool hung = options.timeout && error.status() == runtime::Status::LaunchTimeout;
    return hung ? runtime::kTimeoutExitStatus : 1;
  }
  flushOutput();
  return 0;
}

int run(Arguments arguments) {
  Request request;
  debug::Script script;
  bool debugs = false;
  Syntax syntax{.operands = Syntax::Operands::Files,
                .options = optionsFor(request),
                .notes = "A FILE of - is stdin."};
  syntax.options.push_back(switchOption("--debug", "Stop at the first instruction, in the debugger",
                                        [&] { debugs = true; }));
  std::ranges::move(scriptOptions(script), std::back_inserter(syntax.options));
  const std::vector<std::string> files = parse(kExecCommand, syntax, arguments);
  if (files.size() > 1)
    refuse(kExecCommand,
           fmt::format("one file at a time: {} and {}", quote(files[0]), quote(files[1])));
  if (!debugs && (script.batch || !script.commands.empty()))
    refuse(kExecCommand, "--batch, -ex and -x are for the debugger: add --debug");
  checkOutputs(request);
  if (files.empty() || files[0].empty()) refuse(kExecCommand, "no file to run");
  request.file = files[0];
  if (!debugs) return execute(request);
  script.commands.insert(script.commands.begin(), "starti");
  return debug::debugProgram(script, [&] { return execute(request); });
}

}  // namespace

constinit const Command kExecCommand{"exec", "margay exec FILE [OPTIONS]",
                                     "Run one kernel from a SASS listing, a cubin or PTX", run};

}  // namespace margay::tools
