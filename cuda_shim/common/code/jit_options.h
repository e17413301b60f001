// The options that a program gives the driver's compiler and linker, and the logs that it asks for.
#pragma once

#include "cuda_shim/common/call.h"
#include "runtime/base/report_log.h"

namespace margay::cudart {

class JitOptions {
 public:
  JitOptions() = default;
  /// Throws Error for a bad one.
  JitOptions(u32 count, const JitOption* options, void** values);

  /// Runs a step, and adds what that reported and how long it took to what the program is given.
  template <class Step>
  Status attempt(Step step) {
    const DriverCall leavesLastError;
    const runtime::ReportLog log;
    const auto start = runtime::Clock::now();
    const Status status = guarded(step);
    record(runtime::Clock::now() - start, status != Status::Success ? log.text() : "");
    return status;
  }
  /// The same, but throws Error if it fails.
  template <class Step>
  void run(Step step) {
    const Status status = attempt(step);
    require(status == Status::Success, status);
  }

  ptx::TuningOptions tuning;
  std::optional<CodeTarget> target;
  bool hasFallbackStrategy = false;

 private:
  struct Log {
    char* text = nullptr;
    void** size = nullptr;  ///< The room, which is replaced with the length.
    size_t room = 0, length = 0;

    void setSize(void** value);
    void append(const std::string& message);
  };

  void record(runtime::Clock::duration time, const std::string& errors);

  Log info_, errors_;
  void** wallTime_ = nullptr;
  std::chrono::duration<float, std::milli> time_{};
};

}  // namespace margay::cudart
