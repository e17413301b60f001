// The plugin of one runner. It hands each instruction that has a role to the checks that need it.
#pragma once

#include "runtime/plugin/plugin.h"
#include "tools/check/agent/checks/accesses.h"
#include "tools/check/agent/checks/bulk_access.h"
#include "tools/check/agent/checks/sync_checks.h"

namespace margay::tools::check {

class KernelChecks final : public runtime::Plugin {
 public:
  KernelChecks(CheckerState& checker, const CheckedKernel& kernel, const StartedWork& started,
               const machine::Launch& launch);

  /// The handler that takes the place of a site's own.
  static machine::Handler handlerAt(const Site& site, u32 tools);

 private:
  template <void (KernelChecks::*kCheck)(const machine::WarpOp&, const Site&)>
  static void handle(const machine::WarpOp& op);

  void compute(const machine::WarpOp& op, const Site& site);
  void checkBounds(const machine::WarpOp& op, const Site& site);
  void accessMemory(const machine::WarpOp& op, const Site& site);
  void copy(const machine::WarpOp& op, const Site& site);
  void mbarrier(const machine::WarpOp& op, const Site& site);
  void fence(const machine::WarpOp& op, const Site& site);
  void collective(const machine::WarpOp& op, const Site& site);
  void product(const machine::WarpOp& op, const Site& site);
  void tmem(const machine::WarpOp& op, const Site& site);
  void other(const machine::WarpOp& op, const Site& site);
  void branch(const machine::WarpOp& op, const Site& site);
  void annotation(const machine::WarpOp& op, const Site& site);

  /// Makes a finding of a fault that ends the launch, unless it is the program's own way to stop.
  /// If there is a finding, throws the fault as reported.
  void reportFault(const machine::Fault& fault);
  void checkAll(const WarpAccess& access);
  void copySide(const machine::WarpOp& op, const Site& site, bool source);
  void copyBox(const machine::WarpOp& op, const Site& site, u32 lane);
  BulkAccess inBulk(const WarpAccess& access, u32 lane);
  void release(const WarpAccess& access, const Target& target);
  void acquire(const WarpAccess& access, const Target& target);
  void syncLanes(const machine::Warp& warp, LaneMask lanes);
  Finding describeDeadlock(std::span<const machine::Waiter> waiters) const;

  void blockStarts(const machine::Block& block) override;
  void blockEnds(const machine::Block& block) override;
  void barrierReached(const machine::WarpOp& op) override;
  void barrierOpens(const machine::Block& block, u32 barrier) override;
  void clusterBarrierOpens(const machine::Cluster& cluster) override;
  u64 call(machine::Environment& device, ir::Service service, std::span<const u64> arguments,
           machine::Caller& caller) override;
  void runnerFails(const std::exception& error) override;

  const LaunchContext context_;
  const Site* const sites_;
  const bool races_, syncs_;
  Bounds bounds_{context_};
  ThreadOrder order_{context_.checker.releaseClocks};
  UndefinedValues undefined_{context_};
  WarpgroupProducts products_{context_, order_};
  TmemChecks tmem_{context_, order_};
  Accesses accesses_{context_, order_, undefined_, products_, tmem_};
  SyncChecks syncChecks_{context_};
  const machine::Cluster* cluster_ = nullptr;
  // The last instruction to start that may fault.
  const Site* site_ = nullptr;
  const machine::Warp* warp_ = nullptr;
};

}  // namespace margay::tools::check
