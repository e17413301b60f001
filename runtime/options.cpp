#include "runtime/options.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>

#include "runtime/architecture.h"

namespace margay::runtime {
namespace {

template <class Number>
std::optional<Number> parseNumber(std::string_view text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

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
  std::string known;
  for (const Architecture& architecture : kArchitectures) {
    const std::string name = fmt::format("sm_{}", architecture.number);
    if (value == name) {
      into.architecture = architecture.number;
      return;
    }
    known += (known.empty() ? "" : ", ") + name;
  }
  throw OptionError(fmt::format("'{}' is not a known architecture: use one of {}", value, known));
}

u32 parseCount(std::string_view value, std::string_view things, u32 most) {
  const u32 count = parseNumber<u32>(value).value_or(0);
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

void parseSeed(std::string_view value, Options& into) {
  into.seed = parseNumber<u64>(value);
  if (!into.seed) {
    throw OptionError(
        fmt::format("'{}' is not a seed: use a whole number from 0 to {}", value, ~u64{0}));
  }
}

void parseTimeout(std::string_view value, Options& into) {
  constexpr u32 kMostSeconds = 1'000'000'000;
  const double seconds = parseNumber<double>(value).value_or(0);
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

constexpr std::array kSettings{
    Setting{"--engine", "MARGAY_ENGINE", "auto|jit|interp",
            "How kernels run; auto (the default) interprets small work and compiles the rest",
            parseEngine},
    Setting{"--isa", "MARGAY_ISA", "auto|ptx|sass",
            "Which of a program's code runs; auto (the default) prefers PTX that suits the device",
            [](std::string_view value, Options& into) { into.isa = parseIsa(value); }},
    Setting{"--arch", "MARGAY_ARCH", "sm_NN", "The device presented (default: sm_90)",
            parseArchitecture},
    Setting{"--devices", "MARGAY_DEVICES", "N", "Emulated devices (default: 1)", parseDevices},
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

/// The CPUs that one cgroup's bandwidth limit amounts to, in either version's files.
std::optional<u32> cpuQuota(const std::string& folder) {
  s64 quota = 0;
  s64 period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<u32>(std::min<s64>((quota + period - 1) / period, Options::kMaxThreads));
}

/// The tightest limit among this process's cgroups and their ancestors.
u32 cgroupCpus() {
  u32 cpus = Options::kMaxThreads;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() && controllers.find("cpu") == std::string::npos) continue;
    const std::string root = "/sys/fs/cgroup/" + controllers;
    for (std::string path = line.substr(second + 1);; path.resize(path.rfind('/'))) {
      cpus = std::min(cpus, cpuQuota(root + path).value_or(cpus));
      if (path.find('/') == std::string::npos) break;
    }
  }
  return cpus;
}

}  // namespace

IsaChoice parseIsa(std::string_view value) {
  if (value == "auto") return IsaChoice::Auto;
  if (value == "ptx") return IsaChoice::Ptx;
  if (value == "sass") return IsaChoice::Sass;
  throw OptionError(fmt::format("'{}' is not an instruction set: use auto, ptx or sass", value));
}

u32 availableCpus() {
  cpu_set_t allowed;
  const int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return std::min(static_cast<u32>(count), cgroupCpus());
}

Options Options::fromEnvironment() {
  Options options;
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
