#include "runtime/config/options.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <string>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/binary/code_target.h"
#include "runtime/config/architecture.h"

namespace margay::runtime {
namespace {

void parseEngine(std::string_view value, Options& into) {
  if (value == "auto") {
    into.engine = Engine::Auto;
  } else if (value == "jit") {
    into.engine = Engine::Jit;
  } else if (value == "interp") {
    into.engine = Engine::Interp;
  } else {
    throw OptionError(fmt::format("'{}' is not an engine: use auto, jit or interp", value));
  }
}

void parseArchitecture(std::string_view value, Options& into) {
  const std::optional<CodeTarget> target = CodeTarget::parse(value);
  std::string known;
  for (const Architecture& architecture : kArchitectures) {
    if (target && target->architecture == architecture.number) {
      into.architecture = architecture.number;
      into.explicitArchitecture = true;
      return;
    }
    const std::string name = CodeTarget{architecture.number}.name();
    known += (known.empty() ? "" : ", ") + name;
  }
  throw OptionError(fmt::format("'{}' is not a known architecture: use one of {}", value, known));
}

u32 parseCount(std::string_view value, std::string_view things, u32 most) {
  const u32 count = toNumber<u32>(value).value_or(0);
  if (count == 0 || count > most) {
    throw OptionError(fmt::format("'{}' is not a number of {}: use 1 to {}", value, things, most));
  }
  return count;
}

void parseThreads(std::string_view value, Options& into) {
  into.threads = parseCount(value, "threads", Options::kMaxThreads);
}

void parseDevices(std::string_view value, Options& into) {
  into.devices = parseCount(value, "devices", Options::kMaxDevices);
}

void parseSms(std::string_view value, Options& into) {
  into.sms = parseCount(value, "SMs", Options::kMaxSms);
}

/// Every spelling of a unit is a power of 1,024, as in Docker's and Slurm's sizes.
void parseMemory(std::string_view value, Options& into) {
  const size_t digits = std::min(value.find_first_not_of("0123456789."), value.size());
  std::string unit(value.substr(digits));
  std::erase(unit, ' ');
  for (char& letter : unit) letter = toUpper(letter);
  double bytes = toNumber<double>(value.substr(0, digits)).value_or(0);
  bool known = unit.empty() || unit == "B";
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    if (known) break;
    bytes *= 1024;
    known = unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
  }
  if (!known || bytes < Options::kMinMemory || bytes > Options::kMaxMemory) {
    throw OptionError(
        fmt::format("'{}' is not a size of memory: use {}M to {}T, such as 512M or 1.5G", value,
                    Options::kMinMemory >> 20, Options::kMaxMemory >> 40));
  }
  into.memory = static_cast<u64>(bytes);
}

void parseSeed(std::string_view value, Options& into) {
  into.seed = toNumber<u64>(value);
  if (!into.seed) {
    throw OptionError(
        fmt::format("'{}' is not a seed: use a whole number from 0 to {}", value, ~u64{0}));
  }
}

void parseTimeout(std::string_view value, Options& into) {
  constexpr u32 kMostSeconds = 1'000'000'000;
  const double seconds = toNumber<double>(value).value_or(0);
  if (!(seconds > 0 && seconds <= kMostSeconds)) {
    throw OptionError(fmt::format(
        "'{}' is not a number of seconds: use one above 0 and up to {}, such as 30 or 0.5", value,
        kMostSeconds));
  }
  into.timeout = seconds;
}

template <bool Options::*option>
void parseSwitch(std::string_view value, Options& into) {
  if (value != "0" && value != "1") {
    throw OptionError(fmt::format("'{}' is neither on nor off: use 1 or 0", value));
  }
  into.*option = value == "1";
}

void readCodeVariables(Options& into) {
  const auto is = [](const char* variable, const char* word) {
    const char* value = std::getenv(variable);
    return value != nullptr && strcasecmp(value, word) == 0;
  };
  into.forcePtx = is("CUDA_FORCE_PTX_JIT", "1") || is("CUDA_FORCE_JIT", "1");
  into.disablePtx = is("CUDA_DISABLE_PTX_JIT", "1") || is("CUDA_DISABLE_JIT", "1");
  into.eagerLoading = is("CUDA_MODULE_LOADING", "EAGER");
}

constexpr std::array kSettings{
    Setting{"--engine", "MARGAY_ENGINE", "auto|jit|interp",
            "How kernels run; auto (the default) interprets small work and compiles the rest",
            parseEngine},
    Setting{"--isa", "MARGAY_ISA", "auto|ptx|sass",
            "Which of a program's code runs; auto (the default) takes what the GPU would",
            [](std::string_view value, Options& into) { into.isa = parseIsa(value); }},
    Setting{"--arch", "MARGAY_ARCH", "sm_NN",
            "The device presented (default: sm_90); if given, code that it cannot run is refused",
            parseArchitecture},
    Setting{"--devices", "MARGAY_DEVICES", "N", "Emulated devices (default: 1)", parseDevices},
    Setting{"--sms", "MARGAY_SMS", "N", "Multiprocessors of each device (default: 132)", parseSms},
    Setting{"--memory", "MARGAY_MEMORY", "SIZE",
            "Memory of each device, such as 8G (default: what the machine and cgroups allow)",
            parseMemory},
    Setting{"--threads", "MARGAY_THREADS", "N",
            "Worker threads (default: the CPUs that affinity and cgroups allow)", parseThreads},
    Setting{"--seed", "MARGAY_SEED", "N",
            "Run warps, blocks and streams in a shuffled order, which the same N repeats",
            parseSeed},
    Setting{"--timeout", "MARGAY_TIMEOUT", "SECONDS",
            "End a kernel that runs longer, say where its warps were, and exit with 124",
            parseTimeout},
    Setting{"--stats", "MARGAY_STATS", nullptr,
            "At exit, print each kernel's engine, launches and times on stderr",
            parseSwitch<&Options::stats>},
    Setting{"--perf-map", "MARGAY_PERF_MAP", nullptr,
            "Name compiled kernels for perf, in /tmp/perf-PID.map", parseSwitch<&Options::perfMap>},
};

}  // namespace

IsaChoice parseIsa(std::string_view value) {
  if (value == "auto") return IsaChoice::Auto;
  if (value == "ptx") return IsaChoice::Ptx;
  if (value == "sass") return IsaChoice::Sass;
  throw OptionError(fmt::format("'{}' is not an instruction set: use auto, ptx or sass", value));
}

Options Options::fromEnvironment() {
  Options options;
  readCodeVariables(options);
  for (const Setting& setting : kSettings) {
    const char* value = std::getenv(setting.variable);
    if (value == nullptr || *value == '\0') continue;
    try {
      setting.parse(value, options);
    } catch (const OptionError& error) {
      throw OptionError(fmt::format("{}: {}", setting.variable, error.what()));
    }
  }
  return options;
}

std::span<const Setting> settings() { return kSettings; }

}  // namespace margay::runtime
