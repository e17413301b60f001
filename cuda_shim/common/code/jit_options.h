// The options that a program gives the driver's compiler and linker, and the logs that it asks for.
#pragma once

#include <functional>

#include "cuda_shim/common/call.h"
#include "cuda_shim/common/code/abi.h"

namespace margay::shim {

class JitOptions {
 public:
  JitOptions() = default;
  /// Throws Error for a bad one.
  JitOptions(u32 count, const JitOption* options, void** values);

  /// Runs a step, and adds what that reported and how long it took to what the program is given.
  Status attempt(const std::function<void()>& step);
  /// The same, but throws Error if it fails.
  void run(const std::function<void()>& step);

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

  Log info_, errors_;
  void** wallTime_ = nullptr;
  std::chrono::duration<float, std::milli> time_{};
};

}  // namespace margay::shim
