#include "tools/check/agent/checks/races.h"

#include <fmt/core.h>

#include "emulator/machine/memory.h"

namespace margay::tools::check {
namespace {

using Intent = Site::Intent;
using machine::Lanes;

constexpr u32 kReadersWithFences = 6;

/// Threads that store one value race with none of each other, and this many are remembered.
u32 equalWritersKept(const Touch& touch) {
  return touch.target != nullptr && touch.target->space == ir::Space::Shared ? 40 : 8;
}

bool conflict(const Trace& a, const Trace& b) {
  const u32 either = a.kind | b.kind;
  if ((either & Trace::kWrites) == 0) return false;
  return (a.kind & b.kind & Trace::kStrong) == 0 ||
         ((either & Trace::kNarrow) != 0 && a.block() != b.block());
}

/// Thousands may read one byte. Whoever writes it without waiting for them all races with one of
/// any two in different blocks; and so on for warps and lanes. So two of each are enough.
class Witnesses {
 public:
  void add(const Trace& other, const Trace& mine) {
    const size_t level = other.block() != mine.block() ? 0 : other.warp != mine.warp ? 1 : 2;
    const u64 who = level == 0 ? other.block() : level == 1 ? other.warp : count_ + 1;
    if (first_[level] == 0) first_[level] = who;
    (first_[level] == who ? ofFirst_ : ofOthers_)[level] |= other.bytes;
    ++count_;
  }
  u32 count() const { return count_; }
  ByteMask covered() const {
    return (ofFirst_[0] & ofOthers_[0]) | (ofFirst_[1] & ofOthers_[1]) |
           (ofFirst_[2] & ofOthers_[2]);
  }

 private:
  std::array<u64, 3> first_{};
  std::array<ByteMask, 3> ofFirst_{}, ofOthers_{};
  u32 count_ = 0;
};

u8 storedByte(const machine::WarpOp& op, u32 lane, u64 index) {
  const u32 element = ir::bitsOf(op.mods().type) / 8;
  return static_cast<u8>(op.src(static_cast<u32>(2 + index / element), lane) >>
                         index % element * 8);
}

/// The bytes that a store leaves as they were. Its lanes act in turn.
ByteMask unchangedBytes(const Trace& mine, const Touch& touch) {
  if (touch.access == nullptr || touch.access->site.inst->op != ir::Op::Store) return 0;
  const WarpAccess& access = *touch.access;
  ByteMask same = 0;
  for (ByteMask left = mine.bytes; left != 0;) {
    const auto byte = static_cast<u32>(std::countr_zero(left));
    const u32 lane = machine::firstLane(mine.lanesAt(byte));
    const u64 address = access.addresses[lane];
    u32 earlier = lane;
    for (const u32 other : Lanes(access.lanes & static_cast<LaneMask>(lowBits(lane))))
      earlier = access.addresses[other] == address ? other : earlier;
    const machine::ValidRange memory = machine::validRangeOf(
        *access.op.warp().block, access.op.mods(), address, machine::Access::Read);
    for (u32 index = 0; index < access.site.size && memory.holds(address, access.site.size);
         ++index) {
      const u8 old = earlier != lane ? storedByte(access.op, earlier, index)
                                     : static_cast<u8>(*memory.at(address + index));
      same |= ByteMask{old == storedByte(access.op, lane, index)} << (byte + index);
    }
    const auto whole = static_cast<ByteMask>(lowBits(access.site.size) << byte);
    if ((same & whole) != whole) same &= ~whole;
    left &= ~whole;
  }
  return same;
}

std::string_view verbOf(const Trace& trace, const Work& work) {
  const bool writes = (trace.kind & Trace::kWrites) != 0;
  switch (work.kind) {
    case Work::Kind::Copy: return writes ? "had a copy write" : "had a copy read";
    case Work::Kind::Fill: return "had a fill write";
    case Work::Kind::Free: return "had a stream free";
    case Work::Kind::Kernel: break;
  }
  const bool atomic = work.kernel->sites[trace.site].inst->op == ir::Op::Atomic;
  return atomic ? "updated" : writes ? "wrote" : "read";
}

}  // namespace

RaceFinder::RaceFinder(Books& books, const StartedWork& started)
    : books_(books),
      started_(started),
      lockStep_(started.work.kernel != nullptr && started.work.kernel->inLockStep()),
      readersKept_(started.work.kernel != nullptr && started.work.kernel->handsOver
                       ? kReadersWithFences
                       : 0) {
  outside_.block = &outsideBlock_;
  outside_.known = started.after;
}

inline const RaceFinder::KnownWork& RaceFinder::workOf(const Trace& trace) {
  const auto holds = [&](const KnownWork& each) {
    return trace.block() - each.first < each.blocks;
  };
  if (holds(known_[lastKnown_])) return known_[lastKnown_];
  lastKnown_ = static_cast<size_t>(std::ranges::find_if(known_, holds) - known_.begin());
  if (lastKnown_ != known_.size()) return known_[lastKnown_];
  const Work& work = books_.works.holding(trace.block());
  lastKnown_ = nextKnown_++ % known_.size();
  return known_[lastKnown_] = {&work, work.first, work.grid.volume(),
                               work.endedFor(started_.after)};
}

/// Whether each byte's lanes are all ordered. If not, some may still be.
inline bool RaceFinder::isOrdered(const Trace& other, const Trace& mine, const WarpOrder& order) {
  if (other.block() == mine.block()) {
    if (order.followsQuickly(other)) return true;
    const bool sameLanes = other.shift == mine.shift && other.lanes == mine.lanes &&
                           (mine.shift != Trace::kTogether || other.kind == mine.kind);
    const bool sameOp = other.site == mine.site && other.time == mine.time;
    if (other.warp == mine.warp && (sameLanes || (lockStep_ && !sameOp))) return true;
  } else if (workOf(other).ended) {
    return true;
  }
  return order.knowsOthers() && order.followsWarp(other, *workOf(other).work);
}

bool RaceFinder::isOrdered(u32 lane, const Trace& other, u32 otherLane, const WarpOrder& order) {
  const Work& work = *workOf(other).work;
  return order.followsLane(lane, other, otherLane, work) ||
         (&work != &started_.work && (outside_.followsWarp(other, work) ||
                                      outside_.followsLane(lane, other, otherLane, work)));
}

void RaceFinder::touch(Sector& sector, Trace mine, const Touch& touch) {
  const bool overwrites = mine.kind == Trace::kWrites;
  // Whoever reads what an atomic left is ordered after that atomic, though after nothing before it.
  const bool observes = touch.access != nullptr && touch.access->site.observes;
  if (overwrites && mine.shift == Trace::kTogether && touch.access != nullptr)
    compareLanes(mine, touch);
  Witnesses witnesses;
  bool examined = false, repeats = false, emptied = false;
  Trace* oldestEqual = nullptr;
  u32 equals = 0;
  for (Trace& other : sector.traces()) {
    if ((other.bytes & mine.bytes) == 0) continue;
    const bool conflicts = conflict(other, mine), alike = other.kind == mine.kind;
    bool replaced = observes && (other.kind & ~Trace::kNarrow) == (Trace::kStrong | Trace::kWrites);
    if (!conflicts && !alike && !replaced) continue;
    const bool ordered = (conflicts || !replaced) && isOrdered(other, mine, touch.order);
    if (conflicts && !ordered && !std::exchange(examined, true))
      repeats = examine(sector, mine, touch);
    replaced |= overwrites ? ordered || !repeats : alike && ordered;
    if (replaced) {
      emptied |= (other.bytes &= ~mine.bytes) == 0;
    } else if (alike && overwrites) {
      if (equals++ == 0) oldestEqual = &other;
    } else if (alike && started_.work.holds(other.block())) {
      witnesses.add(other, mine);
    }
  }
  if (equals >= equalWritersKept(touch)) emptied |= (oldestEqual->bytes &= ~mine.bytes) == 0;
  if (emptied) sector.compact();
  if (witnesses.count() >= readersKept_) mine.bytes &= ~witnesses.covered();
  if (mine.bytes != 0) sector.add(mine);
}

/// Lanes that store to one address together must store one value.
void RaceFinder::compareLanes(const Trace& mine, const Touch& touch) {
  const machine::WarpOp& op = touch.access->op;
  const u32 first = machine::firstLane(mine.lanes);
  if (touch.access->site.inst->op != ir::Op::Store) return;
  for (const u32 lane : Lanes(mine.lanes & (mine.lanes - 1))) {
    for (u32 source = 2; source < op.srcCount(); ++source) {
      if (((op.src(source, lane) ^ op.src(source, first)) & lowBits(ir::bitsOf(op.mods().type))) !=
          0)
        return report(mine, lane, mine, first, static_cast<u32>(std::countr_zero(mine.bytes)),
                      touch);
    }
  }
}

bool RaceFinder::isIntended(const Trace& other, const Trace& mine) {
  const auto intentOf = [&](const Trace& trace) -> std::optional<Intent> {
    const CheckedKernel* kernel = workOf(trace).work->kernel;
    return kernel != nullptr ? std::optional(kernel->sites[trace.site].intent) : std::nullopt;
  };
  const auto allows = [](std::optional<Intent> a, std::optional<Intent> b) {
    // The host may set or watch a flag by copying it.
    if (!b) return a == Intent::Volatile || a == Intent::Relaxed;
    return a == Intent::Poll ||
           (a == Intent::VolatileData && (b == Intent::Atomic || b == Intent::Relaxed));
  };
  const bool frees =
      workOf(other).work->kind == Work::Kind::Free || started_.work.kind == Work::Kind::Free;
  const std::optional<Intent> a = intentOf(other), b = intentOf(mine);
  return !frees && (allows(a, b) || allows(b, a));
}

/// Unordered writers that were not reported stored one value, so a reader needs only one of them.
/// That may be one that has been forgotten.
bool RaceFinder::followsSomeWriter(Sector& sector, u32 byte, u32 lane, const Touch& touch) {
  const WarpOrder& order = touch.order;
  u32 writers = 0;
  for (const Trace& writer : sector.traces()) {
    if (writer.kind != Trace::kWrites || (writer.bytes >> byte & 1) == 0) continue;
    if (++writers == equalWritersKept(touch)) return true;
    const LaneMask lanes = writer.lanesAt(byte);
    if (order.followsQuickly(writer) || order.followsWarp(writer, *workOf(writer).work) ||
        (writer.warp == order.id() && (lockStep_ || machine::hasLane(lanes, lane))))
      return true;
    for (const u32 other :
         Lanes(order.met.empty() && order.learned == 0 && !order.knowsOthers() ? 0 : lanes)) {
      if (order.followsLane(lane, writer, other, *workOf(writer).work)) return true;
    }
  }
  return false;
}

/// Returns whether the access only repeats what an unordered writer has stored.
bool RaceFinder::examine(Sector& sector, const Trace& mine, const Touch& touch) {
  const ByteMask same = unchangedBytes(mine, touch);
  bool repeats = false;
  for (const bool writers : {true, false}) {
    for (const Trace& other : sector.traces()) {
      if (((other.kind & Trace::kWrites) != 0) != writers || (other.bytes & mine.bytes) == 0 ||
          !conflict(other, mine) || isOrdered(other, mine, touch.order) || isIntended(other, mine))
        continue;
      const bool stored = other.kind == Trace::kWrites && workOf(other).work->kernel != nullptr;
      repeats |= examine(sector, other, mine, stored || (repeats && !writers) ? same : 0, touch);
    }
  }
  return repeats && same == mine.bytes;
}

/// Reports the first pair of lanes that race, but for the bytes of `same`. Returns whether any of
/// those would have.
bool RaceFinder::examine(Sector& sector, const Trace& other, const Trace& mine, ByteMask same,
                         const Touch& touch) {
  const Work& work = *workOf(other).work;
  // The lanes of one atomic have seen each other's.
  const bool oneAtomic = other.warp == mine.warp && work.kernel != nullptr &&
                         work.kernel->sites[other.site].observes &&
                         (other.kind & Trace::kWrites) != 0;
  const bool reads = (mine.kind & Trace::kWrites) == 0;
  std::pair<LaneMask, LaneMask> last;
  bool spared = false;
  for (const u32 byte : Lanes(other.bytes & mine.bytes)) {
    const std::pair lanes(mine.lanesAt(byte), other.lanesAt(byte));
    if (std::exchange(last, lanes) == lanes) continue;
    for (const u32 lane : Lanes(lanes.first & ~(oneAtomic ? lanes.second : 0))) {
      LaneMask left = lanes.second;
      while (left != 0 && isOrdered(lane, other, machine::firstLane(left), touch.order))
        left &= left - 1;
      if (left == 0) continue;
      if ((same >> byte & 1) != 0) {
        spared = true;
        break;
      }
      if (reads && other.kind == Trace::kWrites && followsSomeWriter(sector, byte, lane, touch))
        continue;
      const bool scoped = (other.kind & mine.kind & Trace::kStrong) != 0;
      report(mine, lane, other, machine::firstLane(left), byte, touch,
             scoped ? "and one of the two is atomic only within its block"
                    : "and nothing orders the two");
      return false;
    }
  }
  return spared;
}

Actor RaceFinder::actorOf(const Trace& trace, u32 lane) {
  const Work& work = *workOf(trace).work;
  if (work.kernel == nullptr) return {.calls = work.calls};
  return {work.kernel, trace.site, work.block.at(trace.warpIndex() * kWarpSize + lane),
          work.grid.at(trace.block() - work.first)};
}

void RaceFinder::report(const Trace& mine, u32 lane, const Trace& other, u32 otherLane, u32 byte,
                        const Touch& touch, std::string_view why) {
  const Actor later = actorOf(mine, lane), earlier = actorOf(other, otherLane);
  const auto fold = [](const Actor& actor) { return actor.key()[0] * 65599 + actor.key()[1]; };
  const bool shared = touch.target != nullptr && touch.target->space == ir::Space::Shared;
  const u64 address = touch.sectorAddress + byte;
  const Log::Key key{std::min(fold(later), fold(earlier)), std::max(fold(later), fold(earlier))};
  books_.log.add(shared ? Kind::SharedRace : Kind::GlobalRace, key, 1, [&](Finding& finding) {
    const Work& theirs = *workOf(other).work;
    finding.title = fmt::format("race in {} memory", shared ? "shared" : "global");
    finding.events = {later.did(""),
                      earlier.did(fmt::format("{} it, {}", verbOf(other, theirs), why))};
    if (shared) {
      finding.subject = touch.scene->sharedSubject(address);
    } else if (const std::optional<Label> label = books_.allocations.nearest(address)) {
      label->describe(finding, address);
    }
    finding.events[0].action =
        fmt::format("{} {}", verbOf(mine, started_.work), relativeTo(finding.subject, 1));
    if (&theirs != &started_.work)
      finding.notes = {
          "They are in different launches or transfers: order those by a stream, an event or a "
          "wait."};
  });
}

void RaceFinder::touchRange(Tracked& tracked, DevicePtr address, u64 bytes, bool writes) {
  constexpr u64 kPageBytes = u64{Page::kSectors} * kSectorBytes;
  const DevicePtr origin = tracked.base / kSectorBytes * kSectorBytes;
  Trace mine{started_.work.first * kWarpSize, 0, ~ByteMask{0}, 1, 0, Trace::kTogether,
             writes ? Trace::kWrites : 0};
  Touch context{outside_};
  for (const DevicePtr end = address + bytes; address < end;) {
    const u64 number = (address - origin) / kPageBytes;
    const DevicePtr start = origin + number * kPageBytes, stop = std::min(end, start + kPageBytes);
    const bool whole = address == std::max(start, tracked.base) &&
                       stop == std::min(start + kPageBytes, tracked.base + tracked.size);
    Page& page = tracked.pages[number];
    const std::lock_guard lock(page);
    if (!page.uniform() || !whole) {
      Sector* sectors = page.sectors(tracked.sectorsIn(number));
      tracked.forEachSector(address, stop - address, [&](u64 sector, ByteMask mask) {
        mine.bytes = mask;
        context.sectorAddress = origin + sector * kSectorBytes;
        touch(sectors[sector % Page::kSectors], mine, context);
      });
      if (whole && writes) page.release();
    }
    if (page.uniform()) {
      mine.bytes = ~ByteMask{0};
      context.sectorAddress = address;
      touch(page.whole(), mine, context);
    }
    address = stop;
  }
}

}  // namespace margay::tools::check
