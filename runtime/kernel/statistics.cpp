#include "runtime/kernel/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/base/status.h"
#include "runtime/kernel/short_name.h"

namespace margay::runtime {
namespace {

constinit thread_local KernelStatistics::Timer* innermost = nullptr;

double milliseconds(Clock::rep time) {
  return std::chrono::duration<double, std::milli>(Clock::duration(time)).count();
}

/// The most frequent first.
std::string listCalls(const std::map<std::string, u64>& calls) {
  std::vector<std::pair<std::string, u64>> sorted(calls.begin(), calls.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
  std::string list;
  for (const auto& [op, count] : sorted)
    list += fmt::format("{}{}:{}", list.empty() ? "" : ",", op, count);
  return list.empty() ? "none" : list;
}

}  // namespace

struct Statistics::Figures {
  double cost() const { return cpu + lower + compile; }

  void add(const Figures& other) {
    launches += other.launches;
    cached += other.cached;
    run += other.run;
    cpu += other.cpu;
    lower += other.lower;
    compile += other.compile;
    for (const auto& [op, calls] : other.slowPaths) slowPaths[op] += calls;
  }

  std::string describe() const {
    return fmt::format(
        "launches={} run={:.3f}ms cpu={:.3f}ms lower={:.3f}ms compile={:.3f}ms cached={} "
        "slow-ops={}",
        launches, run, cpu, lower, compile, cached, listCalls(slowPaths));
  }

  u64 launches = 0, cached = 0;
  double run = 0, cpu = 0, lower = 0, compile = 0;
  std::map<std::string, u64> slowPaths;
};

void KernelStatistics::Timer::start(std::atomic<Clock::rep>& total) {
  total_ = &total;
  outer_ = std::exchange(innermost, this);
  start_ = cpuTime();
}

void KernelStatistics::Timer::stop() {
  const Clock::rep time = (cpuTime() - start_).count();
  *total_ += time;
  innermost = outer_;
  if (outer_ != nullptr) *outer_->total_ -= time;
}

void KernelStatistics::addLaunch(Clock::duration time) {
  if (!enabled_) return;
  launches_.fetch_add(1, std::memory_order_relaxed);
  runTime_.fetch_add(time.count(), std::memory_order_relaxed);
}

KernelStatistics& Statistics::of(const std::string& kernel) {
  const std::lock_guard lock(mutex_);
  return kernels_.try_emplace(kernel, enabled_).first->second;
}

Statistics::Figures Statistics::figuresOf(const KernelStatistics& kernel) {
  const auto cpu = [&](Activity activity) {
    return milliseconds(kernel.cpu_[static_cast<size_t>(activity)]);
  };
  return {kernel.launches_,          kernel.cached_,          milliseconds(kernel.runTime_),
          cpu(Activity::Running),    cpu(Activity::Lowering), cpu(Activity::Compiling),
          kernel.slowPaths_.totals()};
}

void Statistics::print() const {
  const std::lock_guard lock(mutex_);
  Figures total;
  std::multimap<double, std::string, std::greater<>> lines;
  for (const auto& [name, kernel] : kernels_) {
    const Figures figures = figuresOf(kernel);
    total.add(figures);
    if (figures.launches == 0) continue;
    const char* engine = !kernel.compiled_ ? "interp" : kernel.interpreted_ ? "interp+jit" : "jit";
    lines.emplace(figures.cost(), fmt::format("kernel {}: isa={} engine={} {}", shortName(name),
                                              kernel.isa_ == Isa::Ptx ? "ptx" : "sass", engine,
                                              figures.describe()));
  }
  for (const auto& [cost, line] : lines) report(line);
  if (!lines.empty()) report(fmt::format("total: kernels={} {}", lines.size(), total.describe()));
}

}  // namespace margay::runtime
