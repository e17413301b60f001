#include "tools/check/agent/host_checks.h"

#include <fmt/core.h>

#include "runtime/calls/transfer.h"
#include "tools/check/agent/checks/races.h"

namespace margay::tools::check {
namespace {

using runtime::Origin;

/// A copy or a fill of no more than this may be a flag for a kernel or a stream that waits.
constexpr u64 kFlagBytes = 8;

bool isProgramsOwn(Origin origin) {
  return origin == Origin::Memory || origin == Origin::Pool || origin == Origin::Heap;
}

/// Calls `visit(offset in a, offset in b, bytes)` for each run that is contiguous in two boxes.
template <class Visit>
void forEachRun(const runtime::Pitched& a, const runtime::Pitched& b, runtime::ByteExtent extent,
                Visit visit) {
  if (a.rowPitch == extent.width && b.rowPitch == extent.width)
    extent.width *= std::exchange(extent.height, 1);
  for (u64 slice = 0; slice < extent.depth; ++slice) {
    for (u64 row = 0; row < extent.height; ++row) {
      visit(a.address + slice * a.slicePitch + row * a.rowPitch,
            b.address + slice * b.slicePitch + row * b.rowPitch, extent.width);
    }
  }
}

void touch(CheckerState& checker, RaceFinder& races, TrackedAllocation* tracked, DevicePtr address,
           u64 bytes, bool writes) {
  if (tracked == nullptr || !tracked->programs || tracked->pages.size() == 0 ||
      !checker.wants(kRacecheck))
    return;
  try {
    races.touchRange(*tracked, address, bytes, writes);
  } catch (const std::bad_alloc&) {
    checker.giveUp(kRacecheck);
  }
}

}  // namespace

/// The host writes pinned, managed and registered memory unseen, so that counts as written.
void HostChecks::allocated(const runtime::Allocation& allocation) {
  auto tracked = std::make_shared<TrackedAllocation>(allocation);
  const bool blank = !allocation.internal && !tracked->hostSees &&
                     (isProgramsOwn(allocation.origin) || allocation.origin == Origin::Graph);
  const auto give = [&](Tool tool, auto& shadow, u64 count) {
    try {
      if (checker_.wants(tool)) shadow.reset(count);
    } catch (const std::bad_alloc&) {
      checker_.giveUp(tool);
    }
  };
  give(kInitcheck, tracked->written, blank ? tracked->sectorCount() : 0);
  give(kRacecheck, tracked->pages, (tracked->sectorCount() + Page::kSectors - 1) / Page::kSectors);
  tracked->allWritten = tracked->written.size() == 0;
  checker_.allocations.add(std::move(tracked));
}

void HostChecks::released(const runtime::Allocation& allocation, runtime::Release how) {
  const std::shared_ptr<TrackedAllocation> tracked = checker_.allocations.beginFree(
      allocation, allocation.internal ? Accessor{} : Accessor::current());
  if (!tracked || how == runtime::Release::InStream) return;
  if (how == runtime::Release::WithContext) reportLeak(checker_.allocations.infoOf(*tracked));
  finishFree(*tracked);
}

/// To the work of other streams, a free is a write.
void HostChecks::releaseReached(const runtime::Allocation& allocation) {
  const std::shared_ptr<TrackedAllocation> tracked = checker_.allocations.beginFree(allocation, {});
  if (!tracked) return;
  if (checker_.wants(kRacecheck)) {
    const StartedWork started = checker_.workLog.start({Work::Kind::Free});
    RaceFinder races(checker_, started);
    touch(checker_, races, tracked.get(), tracked->base, tracked->size, true);
  }
  finishFree(*tracked);
}

void HostChecks::finishFree(const TrackedAllocation& tracked) {
  checker_.signals.forget(tracked.base, tracked.size);
  checker_.allocations.finishFree(tracked);
}

void HostChecks::refused(Misuse misuse, DevicePtr address, u64 bytes) {
  if (!checker_.wants(kMemcheck)) return;
  const Accessor accessor = Accessor::current();
  const std::optional<AllocationInfo> info = checker_.allocations.nearest(address);
  const bool inside = info && address - info->base < std::max<u64>(info->size, 1);
  const bool frees = misuse == Misuse::Free, freed = inside && info->freer;
  const Kind kind = frees   ? Kind::BadFree
                    : freed ? Kind::UseAfterFree
                    : info  ? Kind::OutOfBounds
                            : Kind::InvalidAddress;
  checker_.log.add(kind, accessor.key(), 1, [&](Finding& finding) {
    finding.title = frees ? "invalid free" : fmt::format("invalid {}-byte copy or fill", bytes);
    finding.events = {accessor.did("")};
    std::string where = fmt::format("address {:#x}, which is in no allocation", address);
    if (info && (inside || !frees)) {
      info->describe(finding, address);
      const bool atStart = frees && address == info->base;
      where = atStart ? finding.subject.description
                      : relativeTo(finding.subject, std::max<u64>(bytes, 1));
      where += freed     ? (atStart ? " a second time" : ", which has been freed")
               : atStart ? ", which this call cannot free"
                         : "";
    }
    finding.events[0].action = fmt::format("{} {}",
                                           frees                      ? "freed"
                                           : misuse == Misuse::CopyTo ? "wrote"
                                                                      : "read",
                                           where);
  });
}

void HostChecks::transfers(const runtime::Pitched& to, const runtime::Pitched* from,
                           const runtime::ByteExtent& extent) {
  if (!checker_.wants(kInitcheck) && !checker_.wants(kRacecheck)) return;
  const std::shared_ptr<TrackedAllocation> target = checker_.allocations.find(to.address),
                                           source = checker_.allocations.find(
                                               from != nullptr ? from->address : 0);
  const auto holds = [](const std::shared_ptr<TrackedAllocation>& tracked, DevicePtr address,
                        u64 bytes) {
    return tracked && address - tracked->base <= tracked->size &&
           bytes <= tracked->base + tracked->size - address;
  };
  const StartedWork started =
      checker_.workLog.start({from != nullptr ? Work::Kind::Copy : Work::Kind::Fill});
  RaceFinder races(checker_, started);
  forEachRun(to, from != nullptr ? *from : to, extent,
             [&](DevicePtr into, DevicePtr outOf, u64 bytes) {
               const bool reads = holds(source, outOf, bytes);
               if (reads) touch(checker_, races, source.get(), outOf, bytes, false);
               if (!holds(target, into, bytes)) return;
               touch(checker_, races, target.get(), into, bytes, true);
               reads ? target->copyWritten(into, *source, outOf, bytes)
                     : target->markRangeWritten(into, bytes);
             });
  if (target && checker_.wants(kRacecheck) && extent.width <= kFlagBytes)
    checker_.signals.release(to.address, started.after, started);
}

void HostChecks::valueSeen(DevicePtr address) { followHere(checker_.signals.releasedAt(address)); }

void HostChecks::reportLeak(const AllocationInfo& info) {
  if (!checker_.wants(kLeaks) || info.internal || !isProgramsOwn(info.origin) ||
      info.kind == runtime::MemoryKind::Registered)
    return;
  checker_.log.add(Kind::Leak, info.maker.key(), 1, [&](Finding& finding) {
    finding.subject = info.subject(info.base);
    finding.title = "leak of " + bytesText(info.size);
    finding.events = {info.maker.did("never freed " + finding.subject.description)};
  });
}

void HostChecks::findLeaks() {
  for (const AllocationInfo& info : checker_.allocations.live()) {
    if (!info.freer) reportLeak(info);
  }
}

}  // namespace margay::tools::check
