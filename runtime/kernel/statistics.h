// What `--stats` prints about each kernel.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "emulator/module.h"
#include "jit/run/slow_paths.h"
#include "runtime/host/cpu_time.h"

namespace margay::runtime {

/// What a kernel spends CPU time on. Lowering includes all that the interpreter needs.
enum class Activity : u8 { Running, Lowering, Compiling };

/// Any thread may call any member.
class KernelStatistics {
 public:
  /// Adds the CPU time that its thread takes while it lasts, less that of timers inside it.
  class Timer {
   public:
    Timer(KernelStatistics& statistics, Activity activity) {
      if (statistics.enabled_) start(statistics.cpu_[static_cast<size_t>(activity)]);
    }
    ~Timer() {
      if (total_ != nullptr) stop();
    }
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;

   private:
    void start(std::atomic<Clock::rep>& total);
    void stop();

    std::atomic<Clock::rep>* total_ = nullptr;
    Timer* outer_ = nullptr;
    Clock::duration start_{};
  };

  explicit KernelStatistics(bool enabled) : enabled_(enabled) {}

  void addLaunch(Clock::duration time);
  void noteIsa(Isa isa) { isa_ = isa; }
  void noteInterpreted() { interpreted_ = true; }
  void noteCompiled() { compiled_ = true; }
  void noteCached() { ++cached_; }
  /// Null unless the statistics are to be printed.
  jit::SlowPathCounts* slowPaths() { return enabled_ ? &slowPaths_ : nullptr; }

 private:
  friend class Statistics;

  const bool enabled_;
  std::atomic<u64> launches_ = 0, cached_ = 0;
  std::atomic<Clock::rep> runTime_ = 0;
  std::array<std::atomic<Clock::rep>, 3> cpu_{};
  std::atomic<Isa> isa_ = Isa::Ptx;
  std::atomic<bool> interpreted_ = false, compiled_ = false;
  jit::SlowPathCounts slowPaths_;
};

/// Kernels of one name share an entry, which outlives their modules.
class Statistics {
 public:
  /// Unless `enabled`, nothing that takes time is measured.
  explicit Statistics(bool enabled) : enabled_(enabled) {}

  KernelStatistics& of(const std::string& kernel);
  /// One message for each kernel that was launched, the costliest first, and one of totals.
  void print() const;

 private:
  struct Figures;

  static Figures figuresOf(const KernelStatistics& kernel);

  const bool enabled_;
  mutable std::mutex mutex_;
  std::map<std::string, KernelStatistics> kernels_;
};

}  // namespace margay::runtime
