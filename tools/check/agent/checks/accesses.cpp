#include "tools/check/agent/checks/accesses.h"

#include "emulator/machine/memory.h"
#include "emulator/machine/x86/host_features.h"

namespace margay::tools::check {
namespace {

using ir::Space;
using machine::Access;
using machine::Lanes;
using Queue = PendingCopies::Queue;

/// Whether the addresses go up by `step` from lane to lane.
MARGAY_VECTORISED bool isRun(const u64* addresses, u64 step) {
  u64 differences = 0, expected = addresses[0];
  for (u32 lane = 0; lane < kWarpSize; ++lane, expected += step)
    differences |= addresses[lane] ^ expected;
  return differences == 0;
}

}  // namespace

void Accesses::start(const machine::Cluster& cluster) {
  const u32 sectors = cluster.sharedBytes / kSectorBytes;
  shared_.resize(cluster.blocks.size());
  for (SharedShadow& block : shared_) {
    block.written.assign(sectors, 0);
    // The driver prepares the reserved part.
    std::fill_n(block.written.begin(), context_.kernel.sharedStart / kSectorBytes, ~ByteMask{0});
    ++block.epoch;
    block.syncedAtEpoch = 0;
  }
  copies_.start(cluster);
  proxies_.start(cluster);
}

std::span<const Accesses::Piece> Accesses::cut(const WarpAccess& access, const Target& target) {
  const u32 size = access.site.size, shift = static_cast<u32>(std::countr_zero(size));
  const u64 start = access.addresses[0] - target.window;
  if (target.lanes == kAllLanes && start % kSectorBytes == 0 && access.bytes == lowBits(size) &&
      isRun(access.addresses.data(), size)) {
    const u32 lanes = kSectorBytes >> shift;
    for (u32 index = 0; index < size; ++index) {
      pieces_[index] = {start / kSectorBytes + index, ~ByteMask{0},
                        static_cast<LaneMask>(lowBits(lanes) << index * lanes), index * lanes,
                        false};
    }
    return {pieces_.data(), size};
  }
  if (isRun(access.addresses.data(), 0)) {
    const u32 offset = start % kSectorBytes;
    pieces_[0] = {start / kSectorBytes, access.bytes << offset, target.lanes,
                  machine::firstLane(target.lanes) - (offset >> shift),
                  !std::has_single_bit(target.lanes)};
    return {pieces_.data(), 1};
  }
  size_t count = 0;
  Piece piece{};
  for (const u32 lane : Lanes(target.lanes)) {
    const u64 address = access.addresses[lane] - target.window;
    const u32 offset = address % kSectorBytes, firstLane = lane - (offset >> shift);
    const ByteMask bytes = access.bytes << offset;
    if (piece.lanes != 0 && piece.sector == address / kSectorBytes &&
        (piece.bytes == bytes || (!piece.together && piece.firstLane == firstLane))) {
      piece.together = piece.bytes == bytes;
      piece.bytes |= bytes;
      piece.lanes |= LaneMask{1} << lane;
      continue;
    }
    if (piece.lanes != 0) pieces_[count++] = piece;
    piece = {address / kSectorBytes, bytes, LaneMask{1} << lane, firstLane, false};
  }
  pieces_[count++] = piece;
  return {pieces_.data(), count};
}

LaneMask Accesses::check(const WarpAccess& access, const Target& target) {
  const TrackedAllocation* tracked = target.tracked;
  CheckerState& checker = context_.checker;
  if (target.space > Space::Shared) return 0;
  const bool inits = checker.wants(kInitcheck) && (tracked == nullptr || !tracked->allWritten);
  const bool races = checker.wants(kRacecheck) &&
                     (tracked == nullptr || (tracked->programs && tracked->pages.size() != 0));
  if (!inits && !races) return 0;
  const std::span<const Piece> pieces = cut(access, target);
  if (inits) checkWritten(access, target, pieces);
  if (races && tracked == nullptr && products_.any()) products_.check(access, target);
  if (races && tracked == nullptr && tmem_.any()) tmem_.check(access, target);
  LaneMask ran = 0;
  try {
    if (races)
      tracked != nullptr ? touchGlobal(access, target, pieces, ran)
                         : touchShared(access, target, pieces);
  } catch (const std::bad_alloc&) {
    checker.giveUp(kRacecheck);
  }
  return ran;
}

void Accesses::checkWritten(const WarpAccess& access, const Target& target,
                            std::span<const Piece> pieces) {
  const TrackedAllocation* tracked = target.tracked;
  const ir::Inst& inst = *access.site.inst;
  const bool replaces = inst.op == ir::Op::Atomic && !access.site.observes &&
                        inst.mods.as<ir::AtomicOp>() == ir::AtomicOp::Exchange;
  const bool reads = access.access != Access::Write && !replaces;
  ByteMask* const shared = shared_[target.rank].written.data();
  for (const Piece& piece : pieces) {
    const u64 sector =
        tracked != nullptr ? tracked->sectorOf(piece.sector * kSectorBytes) : piece.sector;
    const ByteMask missing =
        piece.bytes & ~(tracked != nullptr ? tracked->writtenIn(sector) : shared[sector]);
    if (missing == 0) continue;
    if (access.access != Access::Read) {
      tracked != nullptr ? tracked->markWritten(sector, missing) : void(shared[sector] |= missing);
    }
    if (!reads || (tracked != nullptr && tracked->exported())) continue;
    for (const u32 index : Lanes(piece.lanes)) {
      const u64 address = access.addresses[index] - target.window;
      const u32 own = missing >> address % kSectorBytes & access.bytes;
      if (own == 0) continue;
      const u64 first = address + static_cast<u64>(std::countr_zero(own));
      undefined_.loaded(access.op, {&access.site, first, access.laneOf(index), target.space}, own);
    }
  }
}

AccessRecord Accesses::recordOf(const WarpAccess& access, const Target& target) const {
  const Site& site = access.site;
  const bool strong =
      access.access == Access::Update || access.map != WarpAccess::Map::None ||
      (site.strength != Site::Strength::Weak && site.strength != Site::Strength::VolatileData);
  const bool narrow = strong && site.scope == ir::Scope::Block && target.space == Space::Global;
  AccessRecord record{order_.of(access.op.warp()).id(), order_.now()};
  record.site = site.inst->site & lowBits(kSiteBits);
  record.kind = (access.access != Access::Read ? AccessRecord::kWrites : 0) |
                (strong ? AccessRecord::kStrong : 0) | (narrow ? AccessRecord::kNarrow : 0);
  return record;
}

inline void Accesses::shape(AccessRecord& record, const WarpAccess& access, const Piece& piece) {
  const bool sole = access.soleLane != ir::kNone;
  const auto shift = static_cast<u32>(std::countr_zero(access.site.size));
  record.bytes = piece.bytes;
  record.lanes = sole             ? LaneMask{1} << access.soleLane
                 : piece.together ? piece.lanes
                                  : piece.firstLane;
  record.shift =
      (sole || piece.together ? AccessRecord::kTogether : shift) & AccessRecord::kTogether;
}

void Accesses::touchGlobal(const WarpAccess& access, const Target& target,
                           std::span<const Piece> pieces, LaneMask& ran) {
  TrackedAllocation& tracked = *target.tracked;
  const machine::WarpOp& op = access.op;
  const Site& site = access.site;
  const bool runs =
      site.role == Site::Role::Access && (access.access != Access::Read || site.observes);
  const auto sectorOf = [&](const Piece& piece) {
    return tracked.sectorOf(piece.sector * kSectorBytes);
  };
  AccessRecord mine = recordOf(access, target);
  CurrentAccess current{order_.of(op.warp()), &context_, &access, &target};
  while (!pieces.empty()) {
    const u64 number = sectorOf(pieces[0]) / Page::kSectors;
    Page& page = tracked.pages[number];
    const std::lock_guard lock(page);
    Sector* const sectors = page.sectors(tracked.sectorsIn(number));
    LaneMask lanes = 0;
    for (; !pieces.empty() && sectorOf(pieces[0]) / Page::kSectors == number;
         pieces = pieces.subspan(1)) {
      shape(mine, access, pieces[0]);
      current.sectorAddress = pieces[0].sector * kSectorBytes;
      Sector& sector = sectors[sectorOf(pieces[0]) % Page::kSectors];
      if (site.bulk && access.access != Access::Read) {
        const bool pending = copies_.add(op.warp(), Queue::BulkGlobal, {mine, pieces[0].sector});
        mine.time = pending ? AccessRecord::kUnfinished : order_.now();
      }
      if (access.map == WarpAccess::Map::Unacquired) checkMap(sector, mine, current);
      races_.touch(sector, mine, current);
      lanes |= pieces[0].lanes;
    }
    if (!runs) continue;
    site.handler(forLanes(op, lanes));
    ran |= lanes;
  }
}

inline Sector& Accesses::sharedSector(u32 rank, u64 sector, const WarpOrder& order) {
  SharedShadow& block = shared_[rank];
  if (block.sectors.size() == 0) block.sectors.reset(block.written.size());
  if (block.syncedAtEpoch != order.block->synced && context_.launch.cluster.volume() == 1) {
    block.syncedAtEpoch = order.block->synced;
    ++block.epoch;
  }
  block.sectors[sector].enter(block.epoch);
  return block.sectors[sector];
}

void Accesses::touchShared(const WarpAccess& access, const Target& target,
                           std::span<const Piece> pieces) {
  const machine::Warp& warp = access.op.warp();
  const bool copies = access.site.role == Site::Role::Copy || access.site.bulk;
  AccessRecord mine = recordOf(access, target);
  CurrentAccess current{order_.of(warp), &context_, &access, &target};
  for (const Piece& piece : pieces) {
    shape(mine, access, piece);
    current.sectorAddress = piece.sector * kSectorBytes;
    if (const auto* copy = copies_.conflictWith(mine, copies, target.rank, piece.sector))
      report(mine, copy->record, current, kNotAwaited, false);
    if (context_.kernel.needsProxyFences) {
      // Triton gives what cp.async has written to a product with no fence, and GPUs allow that.
      if (access.access != Access::Read) proxies_.write(mine, !copies, target.rank, piece.sector);
      if (access.access == Access::Read && access.site.asyncProxy) checkProxy(mine, current);
    }
    races_.touch(sharedSector(target.rank, piece.sector, current.order), mine, current);
    if (copies)
      copies_.add(warp, access.site.bulk ? Queue::BulkShared : Queue::Thread,
                  {mine, piece.sector, target.rank});
  }
}

void Accesses::report(const AccessRecord& mine, const AccessRecord& other,
                      const CurrentAccess& current, std::string_view why, bool lacksFence) {
  const auto byte = static_cast<u32>(std::countr_zero(mine.bytes & other.bytes));
  races_.report(mine, machine::firstLane(mine.lanesAt(byte)), other,
                machine::firstLane(other.lanesAt(byte)), byte, current, why, lacksFence);
}

void Accesses::checkProxy(const AccessRecord& mine, const CurrentAccess& current) {
  const u64 sector = current.sectorAddress / kSectorBytes;
  if (const auto write = proxies_.unfenced(mine.bytes, current.target->rank, sector))
    report(mine, *write, current, "and no fence.proxy.async comes between the two", true);
}

/// A launch starts with no map cached, so only its own writes need a fence.
void Accesses::checkMap(Sector& sector, const AccessRecord& mine, const CurrentAccess& current) {
  for (const AccessRecord& other : sector.records()) {
    if ((other.kind & AccessRecord::kWrites) != 0 && context_.started.work.holds(other.block()))
      return report(mine, other, current,
                    "and the reader's block has not acquired the tensor map since, with "
                    "fence.proxy.tensormap",
                    true);
  }
}

void Accesses::commitCopies(const machine::WarpOp& op) {
  if (!op.mods().has(ir::kBulk)) return copies_.commit(op.warp(), Queue::Thread);
  copies_.commit(op.warp(), Queue::BulkShared);
  copies_.commit(op.warp(), Queue::BulkGlobal);
}

/// A copy's accesses count as made at the wait for it.
void Accesses::awaitCopies(const machine::WarpOp& op) {
  const machine::Warp& warp = op.warp();
  const u32 groupsLeft = op.srcCount() != 0 ? op.src32(0, 0) : ir::kNone;
  const bool bulk = op.mods().has(ir::kBulk);
  const auto finished = [&](AccessRecord record) {
    record.time = order_.now();
    // Machine code starts a bulk copy for a whole warp, and any of its lanes may wait.
    const auto byte = static_cast<u32>(std::countr_zero(record.bytes));
    if (bulk && (record.lanesAt(byte) & op.mask()) == 0) {
      record.shift = AccessRecord::kTogether;
      record.lanes = op.mask() & -op.mask();
    }
    return record;
  };
  copies_.await(warp, bulk ? Queue::BulkShared : Queue::Thread, groupsLeft, [&](auto& copy) {
    Sector& sector = sharedSector(copy.rank, copy.sector, order_.of(warp));
    for (AccessRecord& other : sector.records()) {
      if (!bulk || other.isOfSame(copy.record)) other.bytes &= ~copy.record.bytes;
    }
    sector.compact();
    sector.add(finished(copy.record));
  });
  if (!bulk || op.mods().aux != 0) return;
  copies_.await(warp, Queue::BulkGlobal, groupsLeft,
                [&](const auto& copy) { finishWrite(copy, finished(copy.record)); });
}

void Accesses::finishWrite(const PendingCopies::Piece& piece, const AccessRecord& finished) {
  const DevicePtr address =
      piece.sector * kSectorBytes + static_cast<u64>(std::countr_zero(finished.bytes));
  const std::shared_ptr<TrackedAllocation> tracked = context_.checker.allocations.find(address);
  if (!tracked || tracked->pages.size() == 0) return;
  const u64 sector = tracked->sectorOf(address);
  Page& page = tracked->pages[sector / Page::kSectors];
  const std::lock_guard lock(page);
  if (page.uniform()) return;
  for (AccessRecord& record : page.sectors(0)[sector % Page::kSectors].records()) {
    if (record.time != AccessRecord::kUnfinished || !record.isOfSame(finished) ||
        (record.bytes & finished.bytes) == 0)
      continue;
    const ByteMask bytes = record.bytes;
    record = finished;
    record.bytes = bytes;
  }
}

void Accesses::endBlock(const machine::Block& block) {
  for (const machine::Warp& warp : block.warps) {
    const PendingCopies::Piece* copy = copies_.unfinishedRead(warp);
    if (copy == nullptr) continue;
    const Site& site = context_.kernel.sites[copy->record.site];
    context_.checker.log.add(Kind::MissingWait, keyOf(&site), 1, [&](Finding& finding) {
      const auto byte = static_cast<u32>(std::countr_zero(copy->record.bytes));
      finding.title = "bulk copy that outlasts its block";
      finding.subject = context_.sharedSubject(copy->sector * kSectorBytes + byte);
      finding.events = {
          context_.accessor(warp, machine::firstLane(copy->record.lanesAt(byte)), site)
              .did(
                  "started to copy from shared memory, and the block ended with no wait for that")};
      finding.notes = {
          "The next block may overwrite the source: use cp.async.bulk.commit_group and "
          "cp.async.bulk.wait_group.read 0."};
    });
  }
}

void Accesses::markWritten(const machine::Block& block, u64 genericAddress, u64 bytes) {
  const machine::Location where = machine::resolve(Space::Generic, genericAddress);
  if (where.space == Space::Global) {
    const std::shared_ptr<TrackedAllocation> tracked =
        context_.checker.allocations.find(where.address);
    if (tracked && bytes <= tracked->base + tracked->size - where.address)
      tracked->markRangeWritten(where.address, bytes);
  }
  if (where.space != Space::Shared || shared_.empty()) return;
  std::vector<ByteMask>& written = shared_[block.rank].written;
  const u64 start = where.address & lowBits(kClusterRankShift);
  for (u64 address = start; address < start + bytes && address / kSectorBytes < written.size();
       ++address)
    written[address / kSectorBytes] |= ByteMask{1} << address % kSectorBytes;
}

}  // namespace margay::tools::check
