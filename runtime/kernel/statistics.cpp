#include "runtime/kernel/statistics.h"

#include <fmt/core.h>

#include "runtime/base/status.h"

namespace margay::runtime {
namespace {

double milliseconds(Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

}  // namespace

void KernelStatistics::addLaunch(Clock::duration time) {
  launches_.fetch_add(1, std::memory_order_relaxed);
  runTime_.fetch_add(time.count(), std::memory_order_relaxed);
}

void KernelStatistics::addLowering(Clock::duration time, Isa isa) {
  const std::lock_guard lock(mutex_);
  isa_ = isa;
  compileTime_ += time;
}

void KernelStatistics::addDecoding(Clock::duration time) {
  const std::lock_guard lock(mutex_);
  compileTime_ += time;
  interpreted_ = true;
}

void KernelStatistics::addCompilation(Clock::duration time, std::span<const std::string> slowOps) {
  const std::lock_guard lock(mutex_);
  compileTime_ += time;
  compiled_ = true;
  slowOps_.insert(slowOps.begin(), slowOps.end());
}

std::string KernelStatistics::describe() const {
  const std::lock_guard lock(mutex_);
  std::string slowOps;
  for (const std::string& op : slowOps_) slowOps += (slowOps.empty() ? "" : ",") + op;
  const char* engine = !compiled_ ? "interp" : interpreted_ ? "interp+jit" : "jit";
  return fmt::format("isa={} engine={} launches={} compile={:.3f}ms run={:.3f}ms slow-ops={}",
                     isa_ == Isa::Ptx ? "ptx" : "sass", engine, launches_.load(),
                     milliseconds(compileTime_), milliseconds(Clock::duration(runTime_)),
                     slowOps.empty() ? "none" : slowOps);
}

KernelStatistics& Statistics::of(const std::string& kernel) {
  const std::lock_guard lock(mutex_);
  return kernels_[kernel];
}

void Statistics::print() const {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, kernel] : kernels_) {
    if (kernel.launched()) report(fmt::format("kernel {}: {}", name, kernel.describe()));
  }
}

}  // namespace margay::runtime
