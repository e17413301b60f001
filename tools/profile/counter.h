// The plugin that counts, for the clusters that one runner runs.
#pragma once

#include "runtime/stepping/marked_kernel.h"
#include "tools/profile/record.h"

namespace margay::tools::profile {

/// Each loop of the guest's also announces that it is entered, and that it goes round.
class ProfiledKernel : public runtime::MarkedKernel {
 public:
  struct Guard {
    ir::RegId reg = ir::kNone;  ///< Without one, it is true.
    bool inverted = false;
  };

  explicit ProfiledKernel(runtime::LoadedKernel& loaded);

  std::vector<Guard> guards;      ///< By origin.
  std::vector<bool> branches;     ///< By origin: whether it can send lanes different ways.
  std::vector<LoopCounts> loops;  ///< With no counts.

 private:
  void findGuards(const ir::Block& block);
  void markLoop(const ir::Loop& loop);
};

class Counter final : public runtime::Plugin {
 public:
  explicit Counter(const ProfiledKernel& kernel)
      : kernel_(kernel), counts_(kernel.sites.size()), loops_(kernel.loops) {}

  /// Adds what it has counted to a record, and starts from zero.
  void moveTo(KernelRecord& record);

 private:
  /// A branch whose lanes have yet to be seen again.
  struct Branch {
    u32 site;
    LaneMask lanes;
  };
  struct LaneAccess {
    u32 lane, size;
    u64 address;
  };

  void blockStarts(const machine::Block& block) override;
  void instruction(const machine::Warp& warp, LaneMask lanes, ir::OriginId announced,
                   machine::Registers& registers) override;
  void access(const machine::Warp& warp, const machine::MemoryAccess& access) override;

  void endRequest();
  void countSectors(Counts& counts);
  void countConflicts(Counts& counts);

  const ProfiledKernel& kernel_;
  std::vector<Counts> counts_;
  std::vector<LoopCounts> loops_;
  size_t warpsPerBlock_ = 0;
  std::vector<std::vector<Branch>> branches_;  ///< By warp of the cluster.
  // The accesses of one warp's instruction.
  const machine::Warp* requester_ = nullptr;
  u32 requestSite_ = 0;
  std::vector<LaneAccess> global_, shared_;
  std::vector<u64> words_;
};

}  // namespace margay::tools::profile
