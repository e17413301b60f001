// A kernel made ready for checking: what each of its instructions means to the checks.
#pragma once

#include <bitset>
#include <optional>

#include "emulator/ir/kernel.h"
#include "emulator/machine/warp_op.h"
#include "emulator/module.h"
#include "tools/check/finding.h"

namespace margay::tools::check {

/// Shadow memory has this much room for a site's number.
inline constexpr u32 kSiteBits = 26;

/// One IR instruction that the checks look at.
struct Site {
  enum class Role : u8 {
    None,
    Compute,  ///< It may pass on an undefined value.
    Access,   ///< A load, a store or an atomic.
    Copy,
    MBarrier,
    Fence,
    Collective,
    Product,  ///< A wgmma.
    Tmem,     ///< It reads or writes tensor memory.
    Barrier,
    Service,
    Other,  ///< It may fault, or use an undefined value.
    // The rest do nothing when they run.
    Branch,  ///< Its source is the condition of the branch after it.
    WarpSync,
    AwaitProducts,
    Sums,  ///< The instruction after it has registers that a wgmma may be writing.
    CommitCopies,
    AwaitCopies,
    AcquireMap,
  };

  /// Which accesses of others it may be meant to race with.
  enum class Strength : u8 {
    Weak,
    Volatile,
    VolatileData,  ///< A load that is volatile, but waits for nothing. Atomics alone may race.
    Relaxed,
    Poll,  ///< Machine code marks no volatile access to shared memory, but this one spins.
    Atomic,
  };

  /// Whether it is work on tensor memory that one thread starts, and a commit ends.
  bool isTmemInBackground() const {
    return inst->op == ir::Op::TmemMma || inst->op == ir::Op::TmemCopy ||
           inst->op == ir::Op::TmemShift;
  }

  machine::Handler handler = nullptr;  ///< The op's own.
  const ir::Inst* inst = nullptr;
  Role role = Role::None;
  Strength strength = Strength::Weak;
  ir::Scope scope = ir::Scope::System;
  bool observes = false;      ///< What it reads orders the thread after whoever released that.
  bool signals = false;       ///< It releases what has been fenced.
  bool releases = false;      ///< It needs no fence for that.
  bool bulk = false;          ///< A copy that a thread starts for its whole block.
  bool asyncProxy = false;    ///< It reads shared memory through the asynchronous proxy.
  bool aligned = false;       ///< A barrier that all must reach at this very instruction.
  bool synchronises = false;  ///< A collective that orders its members' accesses.
  u8 size = 0;                ///< Of one lane's access.
  u32 usedBytes = 0;          ///< A mask: those of a load whose values are used.
  /// The variables that its addresses were derived from, as indices; a copy has two.
  std::array<u32, 2> variables{ir::kNone, ir::kNone};
  u32 syncPoint = ir::kNone;     ///< Its bit in SyncPoints.
  u32 skips = ir::kNone;         ///< A branch's index in `skippedSyncs`.
  std::optional<LaneMask> mask;  ///< A vote's, where the IR has widened it.
};

/// A set of the barriers and collectives at which threads wait for each other. Any further ones are
/// not followed.
using SyncPoints = std::bitset<256>;

/// For each side of a branch, the sync points that it skips in order to carry on beyond them.
using SkippedSyncs = std::array<SyncPoints, 2>;

class CheckedKernel {
 public:
  /// `tools` is a sum of `Tool`s. Throws CodeError.
  CheckedKernel(LoweredKernel marked, const Module& module, u32 tools);

  const ir::Kernel& ir() const { return ir_; }
  bool isSass() const { return format_.isa == Isa::Sass; }
  /// Whether the lanes of a warp run in step, as before Volta.
  bool inLockStep() const { return format_.architecture < 70; }
  const Site& siteOf(const ir::Inst& inst) const { return sites[inst.site]; }

  std::vector<Site> sites{1};  ///< By ir::Inst::site. The first is for all that have no role.
  std::vector<ir::NamedVariable> variables;
  std::vector<Constant> constants;  ///< The module's, in order of their offsets.
  std::vector<SkippedSyncs> skippedSyncs;
  std::vector<SyncPoints> before;  ///< By sync point: those that lead to it.
  u32 sharedStart = 0, staticSharedEnd = 0;
  bool usesReservedShared = false;
  bool handsOver = false;  ///< It orders threads by more than plain barriers.
  bool copiesAsync = false;
  bool usesWarpgroups = false;
  bool needsProxyFences = false;  ///< Some site has `asyncProxy`.

 private:
  Site& claim(ir::Inst& inst, Site::Role role);
  void assignRoles(const std::vector<bool>& taintable);
  void addBranchSites(const std::vector<bool>& taintable);
  void addSumSites();
  void describeCollective(Site& site) const;
  void describeShared(u32 staticBytes);

  ir::Kernel ir_;
  CodeFormat format_;
  u32 tools_;
};

}  // namespace margay::tools::check
