// memcheck in kernels: finds what each lane's address belongs to, and reports those outside.
#pragma once

#include "tools/check/agent/checks/launch_context.h"

namespace margay::tools::check {

/// Some lanes of an access, and the valid memory that they share.
struct Target {
  LaneMask lanes = 0;
  ir::Space space = ir::Space::Global;
  u64 window = 0;                        ///< Their addresses, less those in the space.
  TrackedAllocation* tracked = nullptr;  ///< In global memory.
  u32 rank = 0;                          ///< In shared memory, the block's.
};

/// Fills in the addresses that two sources of the op give, from `source` on.
void gatherAddresses(WarpAccess& access, u32 source);

class Bounds {
 public:
  explicit Bounds(const LaunchContext& context) : context_(context) {}

  /// Takes the first of `left` and all that share its memory. If it has none, the result is empty.
  Target take(const WarpAccess& access, LaneMask& left);
  /// Whether it has reported an access of this instruction's, which the machine may refuse too.
  bool explains(const Site& site) const { return lastReported_ == &site; }

 private:
  struct Range {
    u64 base = 0, size = 0;
  };

  Range rangeAround(const WarpAccess& access, u64 address, Target& target);
  Range sharedRange(const WarpAccess& access, u64 address, Target& target) const;
  Range constantRange(const WarpAccess& access, u64 address) const;
  Range localRange(const WarpAccess& access) const;
  const ir::NamedVariable* variableOf(const WarpAccess& access, const Target& target) const;
  void report(const WarpAccess& access, u32 index, const Target& target);
  Subject subjectOf(const WarpAccess& access, u64 address, const Target& target) const;

  const LaunchContext& context_;
  std::array<std::shared_ptr<TrackedAllocation>, 32> recent_;  ///< By instruction.
  const Site* lastReported_ = nullptr;
};

}  // namespace margay::tools::check
