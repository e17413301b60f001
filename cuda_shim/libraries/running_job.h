// What a library's job is given while it runs.
#pragma once

#include <exception>
#include <mutex>
#include <set>
#include <vector>

#include "libraries/interface/host.h"
#include "runtime/routine/routine.h"

namespace margay::shim {

/// It keeps the memory that the job has found alive.
class RunningJob final : public libraries::JobContext {
 public:
  RunningJob(const runtime::Resolver& memory, bool brief) : memory_(memory), brief_(brief) {}

  std::byte* find(const libraries::Box& box, u64 alignment) noexcept override;
  bool watched() const noexcept override { return memory_.device().plugin() != nullptr; }
  void note(const libraries::Box& box) noexcept override;
  void fail(const char* reason) noexcept override;
  u32 threads() const noexcept override;
  void spread(u64 count, libraries::FunctionRef<void(u64)> piece) noexcept override;

  /// Tells the plugin what the job has used, and throws its failure.
  void finish() const;

 private:
  void setFailure(const std::exception_ptr& failure);

  const runtime::Resolver memory_;
  const bool brief_;
  std::mutex mutex_;
  std::set<std::shared_ptr<const void>> owners_;
  std::vector<runtime::Operand> used_;
  std::exception_ptr failure_;
};

}  // namespace margay::shim
