// The checker's part in the program.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/plugin/plugin.h"
#include "runtime/stepping/marked_kernel.h"
#include "tools/check/agent/checks/launch_context.h"

namespace margay::tools::check {

/// Its checks of what calls do to memory are in host_checks.cpp.
class Checker final : public runtime::Plugin {
 public:
  /// It leaves its findings in the folder. Throws if the command's variables are missing.
  explicit Checker(const std::string& folder);

  /// Passes on the counts of repeats, which otherwise wait for the end of a grid.
  void flush() { state_.log.flush(); }

 private:
  using Node = runtime::HappensBeforeNode;
  struct Instrumented;

  void kernelLoaded(runtime::LoadedKernel& loaded) override;
  RunnerPlugins gridStarts(const runtime::Device& device, runtime::GridPlan& plan) override;
  void programEnds() override;

  bool checksMemory() const override { return true; }
  void allocated(const runtime::Allocation& allocation) override;
  void released(const runtime::Allocation& allocation, runtime::Release how) override;
  void refused(runtime::Misuse misuse, DevicePtr address, u64 bytes) override;
  void routineUses(const char* name, std::span<const runtime::Operand> operands) override;
  void valueSeen(DevicePtr address) override;

  std::shared_ptr<Node> workQueued() override {
    return (tools_ & kRacecheck) != 0 ? WorkNode::queuedHere() : nullptr;
  }
  void workFollows(Node& work, const std::shared_ptr<Node>& earlier) override {
    static_cast<WorkNode&>(work).earlier.push_back(std::static_pointer_cast<WorkNode>(earlier));
  }
  Node* actFor(Node* work) override { return WorkNode::actFor(static_cast<WorkNode*>(work)); }
  void workContinues(Node& work) override { static_cast<WorkNode&>(work).followCurrent(); }
  void workReachesHost(Node& work) override { tellHost(static_cast<WorkNode&>(work).clock); }

  void reportBadAddress(const Accessor& accessor, runtime::Misuse misuse, DevicePtr address,
                        u64 bytes, const char* user);
  void reportLeak(const AllocationInfo& info);
  void findLeaks();

  const u32 tools_;
  CheckerState state_;
  runtime::KernelRecords<Instrumented> kernels_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Instrumented>> everLoaded_;
};

}  // namespace margay::tools::check
