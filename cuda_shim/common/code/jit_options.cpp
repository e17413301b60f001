#include "cuda_shim/common/code/jit_options.h"

#include <algorithm>
#include <bit>

#include "cuda_shim/common/boundary.h"
#include "runtime/base/report_log.h"

namespace margay::shim {
namespace {

constexpr u32 kMostThreads = 1024, kMostRegisters = 255, kLastCacheMode = 2;

/// A CUjit_target is the architecture's number, plus one of these for a suffix.
CodeTarget targetNumbered(u32 number) {
  constexpr u32 kSpecific = 0x10000, kFamily = 0x20000;
  const u32 architecture = number % kSpecific, suffix = number - architecture;
  require(suffix <= kFamily && std::ranges::count(runtime::kArchitectures, architecture,
                                                  &runtime::Architecture::number) != 0);
  using enum CodeTarget::Features;
  return {architecture, suffix == 0 ? Portable : suffix == kFamily ? Family : Specific};
}

/// The most registers that leave room for a block of that size: a quarter of its warps share
/// 16,384.
u32 registersFor(u32 threads) {
  constexpr u32 kPerBlock = 65536, kUnit = 8;
  const u32 rounded = alignUp<u32>(std::min(threads, kMostThreads), 4 * kWarpSize);
  return std::min(kPerBlock / rounded / kUnit * kUnit, kMostRegisters);
}

}  // namespace

JitOptions::JitOptions(u32 count, const JitOption* options, void** values) {
  require(count == 0 || (options != nullptr && values != nullptr));
  u32 registers = 0, threadsToFit = 0;
  for (u32 i = 0; i < count; ++i) {
    void** value = &values[i];
    const auto number = static_cast<u32>(addressOf(*value));
    require(options[i] >= JitOption{0} && options[i] <= JitOption::Last);
    switch (options[i]) {
      case JitOption::MaxRegisters: registers = std::min(number, kMostRegisters); break;
      case JitOption::ThreadsPerBlock: threadsToFit = number; break;
      case JitOption::MaxThreadsPerBlock:
        if (number != 0 && number <= kMostThreads) tuning.maxThreads = number;
        break;
      case JitOption::OverrideDirectiveValues: tuning.overridesDirectives = number != 0; break;
      case JitOption::Target: target = targetNumbered(number); break;
      case JitOption::FallbackStrategy: hasFallbackStrategy = true; break;
      case JitOption::CacheMode: require(number <= kLastCacheMode); break;
      case JitOption::WallTime: wallTime_ = value; break;
      case JitOption::InfoLog: info_.text = static_cast<char*>(*value); break;
      case JitOption::ErrorLog: errors_.text = static_cast<char*>(*value); break;
      case JitOption::InfoLogSize: info_.setSize(value); break;
      case JitOption::ErrorLogSize: errors_.setSize(value); break;
      case JitOption::GlobalSymbolCount:
        if (number != 0) runtime::refuse("CU_JIT_GLOBAL_SYMBOL_NAMES");
        break;
      default: break;
    }
  }
  require(!target || threadsToFit == 0);
  if (threadsToFit != 0) tuning.maxRegisters = registersFor(threadsToFit);
  if (registers != 0)
    tuning.maxRegisters = std::min(registers, tuning.maxRegisters.value_or(registers));
}

void JitOptions::Log::setSize(void** value) {
  size = value;
  room = static_cast<u32>(addressOf(*value));
}

void JitOptions::Log::append(const std::string& message) {
  if (text == nullptr || room == 0) return;
  length += message.copy(text + length, room - 1 - length);
  text[length] = '\0';
  *size = pointerTo(length);
}

Status JitOptions::attempt(const std::function<void()>& step) {
  const runtime::ReportLog log;
  const auto start = runtime::Clock::now();
  Status status = Status::Success;
  try {
    step();
  } catch (...) {
    status = statusOfException();
  }
  time_ += runtime::Clock::now() - start;
  if (wallTime_ != nullptr) *wallTime_ = pointerTo(std::bit_cast<u32>(time_.count()));
  info_.append("");
  errors_.append(status != Status::Success ? log.text() : "");
  return status;
}

void JitOptions::run(const std::function<void()>& step) {
  const Status status = attempt(step);
  require(status == Status::Success, status);
}

}  // namespace margay::shim
