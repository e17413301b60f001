#include "tools/check/agent/checks/bounds.h"

#include <fmt/core.h>

#include "emulator/machine/memory.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/x86/host_features.h"
#include "tools/check/agent/reporting/wording.h"

namespace margay::tools::check {
namespace {

using ir::Space;
using machine::kLaneBits;

/// Cooperative groups keep their scratch at the start of the reserved shared memory.
constexpr u32 kReservedInUse = 512;

template <class T>
[[gnu::always_inline]] inline void addOffset(const T* __restrict bases, u64 offset, LaneMask lanes,
                                             u64* __restrict into) {
  const T first = bases[machine::firstLane(lanes)];
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    const T base = bases[lane];
    into[lane] =
        static_cast<T>(((kLaneBits<T>[lane] & lanes) != 0 ? base : first) + static_cast<T>(offset));
  }
}

MARGAY_VECTORISED void addOffset(const void* bases, bool wide, u64 offset, LaneMask lanes,
                                 u64* into) {
  if (wide) return addOffset(static_cast<const u64*>(bases), offset, lanes, into);
  addOffset(static_cast<const u32*>(bases), offset, lanes, into);
}

/// Whether every address is aligned, and at most `last` bytes after `base`.
MARGAY_VECTORISED bool allWithin(const u64* addresses, u64 base, u64 last, u32 alignment) {
  u64 signs = 0, bits = 0;
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    signs |= (addresses[lane] - base) | (base + last - addresses[lane]);
    bits |= addresses[lane];
  }
  return (signs >> 63 | (bits & (alignment - 1))) == 0;
}

/// A vector load may be wider than the variable, if the rest is not used.
u32 reachOf(const WarpAccess& access, Space space) {
  const bool trims = space != Space::Global || access.site.role == Site::Role::Copy;
  return trims ? static_cast<u32>(std::bit_width(access.bytes)) : access.site.size;
}

}  // namespace

void gatherAddresses(WarpAccess& access, u32 source) {
  const machine::WarpOp& op = access.op;
  addOffset(op.srcRow<void>(source), op.step().rows[op.dstCount() + source].wide,
            op.src(source + 1, 0), access.lanes, access.addresses.data());
}

Target Bounds::take(const WarpAccess& access, LaneMask& left) {
  const u32 first = machine::firstLane(left), alignment = access.site.size;
  const u64 whole = access.addresses[first];
  const machine::Location where = machine::resolve(access.space, whole);
  Target target{.space = where.space, .window = whole - where.address};
  const Range range = rangeAround(access, where.address, target);
  const u32 reach = reachOf(access, where.space);
  const u64 base = range.base + target.window, last = range.size - reach;
  const auto fits = [&](u64 address) {
    return address - base <= last && (address & (alignment - 1)) == 0;
  };
  if (range.size < reach || !fits(whole)) {
    left &= left - 1;
    if (context_.checker.wants(kMemcheck)) report(access, first, target);
    return {};
  }
  if (allWithin(access.addresses.data(), base, last, alignment)) {
    target.lanes = left;
  } else {
    for (const u32 lane : machine::Lanes(left))
      target.lanes |= LaneMask{fits(access.addresses[lane])} << lane;
  }
  left &= ~target.lanes;
  return target;
}

const ir::NamedVariable* Bounds::variableOf(const WarpAccess& access, const Target& target) const {
  if (access.variable == ir::kNone) return nullptr;
  const ir::NamedVariable& variable = context_.kernel.variables[access.variable];
  const bool sized = variable.size != 0 || variable.space == Space::Shared;
  return sized && variable.space == target.space ? &variable : nullptr;
}

Bounds::Range Bounds::rangeAround(const WarpAccess& access, u64 address, Target& target) {
  if (target.space == Space::Shared) return sharedRange(access, address, target);
  const ir::NamedVariable* variable = variableOf(access, target);
  if (target.space != Space::Global) {
    if (variable != nullptr) return {variable->address, variable->size};
    return target.space == Space::Local ? localRange(access) : constantRange(access, address);
  }
  if (variable != nullptr) address = variable->address;
  std::shared_ptr<TrackedAllocation>& tracked = recent_[access.site.inst->site % recent_.size()];
  if (!tracked || address - tracked->base >= tracked->size || tracked->freed)
    tracked = context_.checker.allocations.find(address);
  target.tracked = tracked.get();
  return tracked ? Range{tracked->base, tracked->size} : Range{};
}

Bounds::Range Bounds::sharedRange(const WarpAccess& access, u64 address, Target& target) const {
  const machine::Block& block = *access.op.warp().block;
  const CheckedKernel& kernel = context_.kernel;
  const u64 tag = address >> kClusterRankShift;
  target.rank = block.rank;
  if (tag != 0) {
    if (tag > block.cluster->blocks.size()) return {};
    target.rank = static_cast<u32>(tag - 1);
    target.window += tag << kClusterRankShift;
    address -= tag << kClusterRankShift;
    if (block.cluster->blocks[target.rank].liveWarps == 0) return {};
  }
  if (const ir::NamedVariable* variable = variableOf(access, target))
    return {variable->address,
            variable->size != 0 ? variable->size : context_.launch.dynamicSharedBytes};
  if (kernel.usesReservedShared) {
    if (kernel.sharedStart == 0) return {0, block.cluster->sharedBytes};
    if (address < kReservedInUse) return {0, kReservedInUse};
  }
  return {kernel.sharedStart, context_.sharedEnd() - kernel.sharedStart};
}

Bounds::Range Bounds::constantRange(const WarpAccess& access, u64 address) const {
  const u32 bank = access.space == Space::Const ? access.op.mods().aux : ir::kParamBank;
  // Machine code reads the driver's part of the parameters' bank through the same instructions.
  if (bank != ir::kUserBank && context_.kernel.isSass()) return {0, kWindowBytes};
  const std::vector<Constant>& constants = context_.kernel.constants;
  if (bank != ir::kUserBank || constants.empty()) return {0, context_.launch.banks[bank].size()};
  // One load may cover two small neighbours.
  auto next = std::ranges::upper_bound(constants, address, {}, &Constant::offset);
  if (next != constants.begin()) --next;
  Range range{next->offset, next->size};
  for (++next; next != constants.end() && next->offset == range.base + range.size &&
               next->offset < address + access.site.size;
       ++next)
    range.size += next->size;
  return range;
}

Bounds::Range Bounds::localRange(const WarpAccess& access) const {
  const bool exact = !context_.kernel.isSass() && !context_.kernel.ir().usesStack;
  return {0, exact ? context_.kernel.ir().localBytes : access.op.warp().block->cluster->localBytes};
}

Subject Bounds::subjectOf(const WarpAccess& access, u64 address, const Target& target) const {
  if (const ir::NamedVariable* variable = variableOf(access, target))
    return context_.subjectOf(*variable, address);
  if (target.space == Space::Shared) return context_.sharedSubject(address);
  const bool local = target.space == Space::Local;
  const Range range = local ? localRange(access) : constantRange(access, address);
  const auto constant = std::ranges::find(context_.kernel.constants, range.base, &Constant::offset);
  const bool named = !local && access.space == Space::Const &&
                     access.op.mods().aux == ir::kUserBank &&
                     constant != context_.kernel.constants.end();
  if (named)
    return context_.subjectOf({constant->name, Space::Const, range.base, constant->size}, address);
  return {fmt::format("the {}'s {} of {}", local ? "thread" : "kernel", bytesText(range.size),
                      local ? "local memory" : "parameters or constants"),
          range.base, range.size, address};
}

void Bounds::report(const WarpAccess& access, u32 index, const Target& target) {
  const machine::Warp& warp = access.op.warp();
  const u32 size = access.site.size;
  u64 address = access.addresses[index] - target.window;
  // A negative index wraps a 32-bit address.
  if (target.space != Space::Global) address = static_cast<u64>(s64{static_cast<s32>(address)});
  std::optional<AllocationInfo> info;
  if (target.space == Space::Global) {
    const ir::NamedVariable* variable = variableOf(access, target);
    info = context_.checker.allocations.nearest(variable != nullptr ? variable->address : address);
  }
  const bool exited =
      target.space == Space::Shared && warp.block->cluster->blocks[target.rank].liveWarps == 0;
  const bool freed = info && info->freer && address - info->base < info->size;
  const Kind kind = address % size != 0                      ? Kind::Misaligned
                    : exited || freed                        ? Kind::UseAfterFree
                    : target.space == Space::Global && !info ? Kind::InvalidAddress
                                                             : Kind::OutOfBounds;
  lastReported_ = &access.site;
  context_.checker.log.add(kind, keyOf(&access.site), 1, [&](Finding& finding) {
    finding.title = fmt::format("{} {}", kind == Kind::Misaligned ? "misaligned" : "invalid",
                                nameOfAccess(size, target.space, access.access));
    finding.events = {context_.accessor(warp, access.laneOf(index), access.site).did("")};
    if (info) info->describe(finding, address);
    if (target.space != Space::Global) finding.subject = subjectOf(access, address, target);
    const std::string where = finding.subject.description.empty()
                                  ? fmt::format("address {:#x}", address)
                                  : relativeTo(finding.subject, size);
    const std::string why =
        kind == Kind::Misaligned       ? fmt::format(", which is not a multiple of {}", size)
        : kind == Kind::InvalidAddress ? ", which is in no allocation: is it null, or the host's?"
        : exited ? fmt::format(" in the block of rank {}, which has exited", target.rank)
        : info && info->freer ? ", which has been freed"
                              : "";
    finding.events[0].action = fmt::format("{} {}{}", verbOf(access.access), where, why);
  });
}

}  // namespace margay::tools::check
