// A kernel's interpreted and compiled code, and the choice between them.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "emulator/ir/kernel.h"
#include "runtime/config/options.h"
#include "runtime/kernel/kernel_code.h"
#include "runtime/kernel/statistics.h"

namespace margay::runtime {

/// Any thread may call any member.
class Tiers {
 public:
  /// The references must outlast it.
  Tiers(const ir::Kernel& ir, u64 instructions, const std::string& name, Engine engine,
        KernelStatistics& statistics)
      : ir_(ir),
        instructions_(instructions),
        name_(name),
        engine_(engine),
        statistics_(statistics) {}

  /// The code that a launch should start on. These two throw CodeError.
  KernelCode& codeFor(Dim3 grid, Dim3 block, Dim3 cluster);
  KernelCode& compiled(Dim3 block, Dim3 cluster);
  /// Counts time spent interpreting. Returns whether the kernel should now be compiled.
  bool chargeInterpreter(Clock::duration time);

 private:
  using BlockShape = std::array<u32, 4>;  ///< Its size, and whether it has others in its cluster.

  Clock::duration expectedCompileTime() const;
  bool worthCompiling(Dim3 grid, Dim3 block) const;

  const ir::Kernel& ir_;
  const u64 instructions_;
  const std::string& name_;
  const Engine engine_;
  KernelStatistics& statistics_;
  std::recursive_mutex mutex_;
  std::optional<KernelCode> interpreted_;
  std::map<BlockShape, KernelCode> compiled_;
  std::atomic<Clock::rep> interpreterTime_ = 0;  ///< Since the last compilation.
};

}  // namespace margay::runtime
