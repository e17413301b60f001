// Tells the accesses that synchronise from those that move data. The op's memory order says
// most of it, and what becomes of a loaded value says the rest.
#include <set>

#include "emulator/ir/analysis/live_registers.h"
#include "emulator/ir/tensor_copy.h"
#include "emulator/machine/shared_matrix.h"
#include "emulator/recipes/transfers.h"
#include "tools/check/agent/analysis/passes.h"

namespace margay::tools::check {
namespace {

using ir::Op;
using Strength = Site::Strength;

/// What becomes of a loaded value, within a few thousand instructions.
struct Uses {
  bool branch = false;
  bool leavesLoop = false;  ///< It decides when the loop around the load ends.
  bool guessForCas = false;
  bool volatileStore = false, storedBack = false;
};

bool readsSharedInBulk(const ir::Inst& inst) {
  if (inst.op == Op::TensorCopy) return ir::TensorForm::of(inst.mods).writesTensor();
  return inst.mods.has(ir::kBulk) &&
         (inst.op == Op::Load ||
          (inst.op == Op::Copy && inst.mods.as<ir::Space>() == ir::Space::Shared));
}

class Analysis {
 public:
  explicit Analysis(CheckedKernel& checked)
      : checked_(checked), kernel_(checked.ir()), live_(kernel_) {}

  void run() {
    forEachSite([&](Site& site) {
      if (site.inst->op != Op::Atomic) return;
      using enum ir::AtomicOp;
      const auto op = site.inst->mods.as<ir::AtomicOp>();
      hasCas_ |= op == Cas;
      if (op == Cas || op == Min || op == Max || op == Or) monotonic_.insert(addressOf(*site.inst));
    });
    forEachSite([&](Site& site) { describe(site); });
    if (!polls_.empty()) forEachSite([&](Site& site) { joinPolls(site); });
  }

 private:
  template <class Visit>
  void forEachSite(Visit visit) {
    for (block_ = 0; block_ < kernel_.blocks.size(); ++block_) {
      for (const ir::Inst& inst : kernel_.blocks[block_].insts) {
        if (inst.site != 0) visit(checked_.sites[inst.site]);
      }
    }
  }

  bool isFrom(const ir::Inst& inst, std::string_view header) const {
    const u32 file = inst.origin != ir::kNone ? kernel_.origins[inst.origin].file : ir::kNone;
    return file < kernel_.files.size() && kernel_.files[file].find(header) != std::string::npos;
  }
  ir::AddressOperand addressOf(const ir::Inst& inst) const {
    const bool known = inst.origin != ir::kNone && !kernel_.origins[inst.origin].addresses.empty();
    return known ? kernel_.origins[inst.origin].addresses.back() : ir::AddressOperand{};
  }
  std::span<const ir::Inst> after(const ir::Inst& inst) const {
    const std::vector<ir::Inst>& insts = kernel_.blocks[block_].insts;
    return {&inst + 1, insts.data() + insts.size()};
  }

  void describe(Site& site) {
    const ir::Inst& inst = *site.inst;
    site.bulk = inst.mods.has(ir::kBulk);
    site.asyncProxy |=
        readsSharedInBulk(inst) || (inst.mods.proxy == ir::Proxy::Async && inst.op != Op::Fence);
    if (inst.op == Op::Barrier) {
      site.aligned =
          inst.mods.has(ir::kAligned) && !(checked_.isSass() && isFrom(inst, "cooperative_groups"));
    } else if (inst.op == Op::MBarrier) {
      site.size = sizeof(u64);
      site.releases = inst.mods.ordering.releases();
      if (inst.mods.as<ir::MBarrierMode>() != ir::MBarrierMode::Init)
        site.strength = Strength::Atomic;
      site.observes = site.strength == Strength::Atomic;
    } else if (inst.op == Op::Copy) {
      site.size = static_cast<u8>(inst.srcs.back().bits);
    } else if (inst.op == Op::WarpgroupMma || site.role == Site::Role::Tmem) {
      site.size = machine::SharedMatrix::kPieceBytes;
    } else if (inst.op == Op::TensorCopy) {
      site.size = ir::recipes::kBulkPiece;
    } else if (site.role == Site::Role::Access) {
      describeAccess(site);
    }
    if (site.usedBytes == 0) site.usedBytes = static_cast<u32>(lowBits(site.size));
  }

  void describeAccess(Site& site) {
    const ir::Inst& inst = *site.inst;
    const u32 element = ir::bitsOf(inst.mods.type) / 8;
    const size_t count =
        inst.op == Op::Store ? inst.srcs.size() - 2 : std::max<size_t>(inst.dsts.size(), 1);
    site.size = static_cast<u8>(element * count);
    site.scope = inst.mods.ordering.scope;
    for (u32 index = 0; index < inst.dsts.size(); ++index) {
      if (isUsed(inst, inst.dsts[index]))
        site.usedBytes |= static_cast<u32>(lowBits(element) << index * element);
    }
    if (inst.op == Op::Atomic) {
      site.strength = Strength::Atomic;
    } else if (inst.mods.ordering.isStrong()) {
      site.strength = inst.mods.ordering.order == ir::MemoryOrder::Volatile ? Strength::Volatile
                                                                            : Strength::Relaxed;
    } else if (inst.mods.has(ir::kUncached) || isFrom(inst, "/__atomic/")) {
      site.strength = Strength::Relaxed;
    } else if (checked_.isSass() && inst.op == Op::Load && inst.mods.space == ir::Space::Shared &&
               isFrom(inst, "/__barrier/")) {
      // Before sm_90, that is how an mbarrier is tested.
      site.strength = Strength::Relaxed;
    }
    if (inst.op == Op::Load && !site.bulk && inst.mods.space <= ir::Space::Shared) refineLoad(site);
    const bool strong = site.strength != Strength::Weak && site.strength != Strength::VolatileData;
    site.observes = strong && site.usedBytes != 0;
    site.signals = strong && inst.op != Op::Load;
    site.releases = site.signals && inst.mods.ordering.releases();
    checked_.handsOver |= site.releases;
    if (inst.op == Op::Atomic) site.usedBytes = 0;
  }

  void refineLoad(Site& site) {
    const ir::Inst& inst = *site.inst;
    const bool shared = inst.mods.space == ir::Space::Shared;
    if (site.strength == Strength::Volatile) {
      const Uses uses = usesOf(inst);
      const bool data = uses.storedBack || (shared && (uses.volatileStore || !uses.branch));
      if (data && !uses.leavesLoop && !uses.guessForCas) site.strength = Strength::VolatileData;
    }
    if (site.strength != Strength::Weak) return;
    const bool mayPoll = checked_.isSass() && shared && rereads(inst);
    const bool tested = monotonic_.contains(addressOf(inst));
    if (!mayPoll && !tested && !hasCas_) return;
    const Uses uses = usesOf(inst);
    // A first guess for a compare-and-swap, or a look at whether an atomic is needed, may be
    // stale.
    if (uses.guessForCas || (tested && uses.branch)) site.strength = Strength::Relaxed;
    if (!mayPoll || !uses.leavesLoop) return;
    site.strength = Strength::Poll;
    polls_.emplace_back(block_, inst.srcs[1]);
  }

  /// The compiler copies a loop's first look out of it. Any store may be the one that it awaits.
  void joinPolls(Site& site) const {
    constexpr ir::BlockId kNearby = 16;
    const ir::Inst& inst = *site.inst;
    if (site.role != Site::Role::Access || site.strength != Strength::Weak ||
        inst.mods.space != ir::Space::Shared)
      return;
    site.signals = inst.op == Op::Store;
    const auto leadsTo = [&](const auto& poll) {
      return poll.first - block_ <= kNearby && poll.second == inst.srcs[1];
    };
    if (inst.op != Op::Load || std::ranges::none_of(polls_, leadsTo) || !usesOf(inst).branch)
      return;
    site.strength = Strength::Poll;
    site.observes = true;
  }

  bool isUsed(const ir::Inst& inst, const ir::Operand& result) const {
    for (const ir::Inst& later : after(inst)) {
      if (std::ranges::count(later.srcs, result) != 0) return true;
      if (std::ranges::count(later.dsts, result) != 0) return false;
    }
    const ir::Terminator& end = kernel_.blocks[block_].end;
    return end.condition == result || std::ranges::any_of(end.successors(), [&](ir::BlockId next) {
             return live_.contains(next, result.id());
           });
  }

  /// Whether a load is in a short loop with no barrier, and reads one address on every turn.
  bool rereads(const ir::Inst& load) const {
    constexpr size_t kMaxInstructions = 512;
    if (kernel_.loopOf[block_] == ir::kNone) return false;
    const ir::Loop& loop = kernel_.loops[kernel_.loopOf[block_]];
    if (loop.polling == ir::Polling::No) return false;
    std::vector<const ir::Inst*> body;
    for (ir::BlockId id = loop.header; id <= loop.latch; ++id) {
      for (const ir::Inst& inst : kernel_.blocks[id].insts) body.push_back(&inst);
      if (body.size() > kMaxInstructions) return false;
    }
    u32 budget = kMaxInstructions;
    return std::ranges::count(body, Op::Barrier, &ir::Inst::op) == 0 &&
           isInvariant(body, load.srcs[0], budget);
  }

  /// A value that depends on itself spends the budget.
  static bool isInvariant(std::span<const ir::Inst* const> body, const ir::Operand& value,
                          u32& budget) {
    return std::ranges::all_of(body, [&](const ir::Inst* inst) {
      if (std::ranges::count(inst->dsts, value) == 0) return true;
      if (budget == 0) return false;
      --budget;
      const auto holds = [&](const ir::Operand& source) {
        return isInvariant(body, source, budget);
      };
      return (ir::info(inst->op).traits == 0 || ir::info(inst->op).kind == ir::OpKind::Pure ||
              inst->mods.space == ir::Space::Const) &&
             std::ranges::all_of(inst->srcs, holds);
    });
  }

  void noteUse(const ir::Inst& load, const ir::Inst& user, const ir::Operand& value,
               Uses& uses) const {
    if (user.op == Op::Atomic && user.mods.as<ir::AtomicOp>() == ir::AtomicOp::Cas)
      uses.guessForCas |= user.srcs[2] == value;
    if (user.op != Op::Store || !user.mods.ordering.isStrong() || user.srcs[0] == value) return;
    uses.volatileStore = true;
    uses.storedBack |= addressOf(user) == addressOf(load);
  }

  Uses usesOf(const ir::Inst& load) const {
    constexpr size_t kBudget = 4000;
    struct Lead {
      ir::BlockId block;
      std::span<const ir::Inst> insts;
      ir::Operand value;
    };
    Uses uses;
    std::vector<Lead> open;
    std::set<std::pair<const void*, ir::RegId>> seen;
    for (const ir::Operand& result : load.dsts) open.push_back({block_, after(load), result});
    const u32 loop = kernel_.loopOf[block_];
    for (size_t next = 0, spent = 0; next < open.size() && spent < kBudget; ++next) {
      auto [id, insts, value] = open[next];
      bool killed = false;
      for (; !insts.empty() && !killed; insts = insts.subspan(1), ++spent) {
        const ir::Inst& inst = insts.front();
        killed = std::ranges::count(inst.dsts, value) != 0;
        if (std::ranges::count(inst.srcs, value) == 0) continue;
        noteUse(load, inst, value, uses);
        if ((ir::info(inst.op).traits & ir::kReads) != 0) continue;
        for (const ir::Operand& result : inst.dsts) {
          if (seen.emplace(&inst, result.id()).second)
            open.push_back({id, insts.subspan(1), result});
        }
      }
      const ir::Terminator& end = kernel_.blocks[id].end;
      for (const ir::BlockId target : killed ? std::span<const ir::BlockId>{} : end.successors()) {
        const bool decides = end.kind == ir::Terminator::Kind::Branch && end.condition == value;
        uses.branch |= decides;
        uses.leavesLoop |= decides && loop != ir::kNone && kernel_.loops[loop].contains(id) &&
                           !kernel_.loops[loop].contains(target);
        if (live_.contains(target, value.id()) &&
            seen.emplace(&kernel_.blocks[target], value.id()).second)
          open.push_back({target, kernel_.blocks[target].insts, value});
      }
    }
    return uses;
  }

  CheckedKernel& checked_;
  const ir::Kernel& kernel_;
  const ir::LiveRegisters live_;
  ir::BlockId block_ = 0;  ///< Of the site being visited.
  bool hasCas_ = false;
  std::set<ir::AddressOperand> monotonic_;  ///< Of the atomics that may change nothing.
  std::vector<std::pair<ir::BlockId, ir::Operand>> polls_;  ///< With their offsets.
};

}  // namespace

void describeAccesses(CheckedKernel& kernel) { Analysis(kernel).run(); }

}  // namespace margay::tools::check
