// The checks of what calls do to memory: allocations, frees, copies and fills.
#pragma once

#include "runtime/memory/watcher.h"
#include "tools/check/agent/checks/launch_context.h"

namespace margay::tools::check {

class HostChecks final : public runtime::MemoryWatcher {
 public:
  explicit HostChecks(CheckerState& checker) : checker_(checker) {}

  void findLeaks();

 private:
  void allocated(const runtime::Allocation& allocation) override;
  void released(const runtime::Allocation& allocation, runtime::Release how) override;
  void releaseReached(const runtime::Allocation& allocation) override;
  void refused(Misuse misuse, DevicePtr address, u64 bytes) override;
  void transfers(const runtime::Pitched& to, const runtime::Pitched* from,
                 const runtime::ByteExtent& extent) override;
  void valueSeen(DevicePtr address) override;

  void finishFree(const TrackedAllocation& tracked);
  void reportLeak(const AllocationInfo& info);

  CheckerState& checker_;
};

}  // namespace margay::tools::check
