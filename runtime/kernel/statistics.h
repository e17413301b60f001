// What `--stats` prints about each kernel.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "emulator/module.h"
#include "runtime/host/clock.h"

namespace margay::runtime {

/// Any thread may call any member.
class KernelStatistics {
 public:
  void addLaunch(Clock::duration time);
  /// Time spent parsing and preparing, whichever engine runs the result.
  void addLowering(Clock::duration time, Isa isa);
  void addDecoding(Clock::duration time);
  void addCompilation(Clock::duration time, std::span<const std::string> slowOps);

  bool launched() const { return launches_ != 0; }
  std::string describe() const;

 private:
  std::atomic<u64> launches_ = 0;
  std::atomic<Clock::rep> runTime_ = 0;
  mutable std::mutex mutex_;
  Clock::duration compileTime_{};
  Isa isa_ = Isa::Ptx;
  bool interpreted_ = false;
  bool compiled_ = false;
  std::set<std::string> slowOps_;
};

/// Kernels of one name share an entry, which outlives their modules.
class Statistics {
 public:
  KernelStatistics& of(const std::string& kernel);
  /// One message for each kernel that was launched.
  void print() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, KernelStatistics> kernels_;
};

}  // namespace margay::runtime
