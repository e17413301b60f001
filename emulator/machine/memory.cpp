#include "emulator/machine/memory.h"

#include <algorithm>
#include <cstring>

#include "emulator/base/symbol_name.h"
#include "emulator/machine/observer.h"

namespace margay::machine {
namespace {

ValidRange sharedRange(const Block& block, u64 address) {
  const Cluster& cluster = *block.cluster;
  const u64 tag = address >> kClusterRankShift;
  if (tag > cluster.blocks.size()) return {};
  return {tag << kClusterRankShift, cluster.sharedBytes,
          tag == 0 ? block.shared : cluster.blocks[tag - 1].shared};
}

[[noreturn]] void refuse(const WarpOp& op, u32 lane, Location where, u32 size, Access access) {
  Cluster& cluster = *op.warp().block->cluster;
  const auto because = [&](Cause cause, u32 limit = 0) {
    return Problem{cause, access, where.space, where.address, size, 0, limit};
  };
  if (where.address % size != 0) op.fail(lane, because(Cause::Misaligned));
  switch (where.space) {
    case ir::Space::Shared: op.fail(lane, because(Cause::OutsideShared, cluster.sharedBytes));
    case ir::Space::Local: op.fail(lane, because(Cause::OutsideLocal, cluster.localBytes));
    case ir::Space::Const: op.fail(lane, because(Cause::OutsideBank));
    default:
      op.fail(lane, because(cluster.findRegion(where.address) != nullptr ? Cause::OutsideAllocation
                                                                         : Cause::Unallocated));
  }
}

void announce(const WarpOp& op, u32 lane, Location where, u32 size, Access access) {
  if (Observer* observer = detailedObserver(op.launch())) {
    observer->access(op.warp(), {*op.step().inst, lane, where.space, where.address, size, access});
  }
}

/// Calls `copy(host, offset, bytes)` for each contiguous piece of an access.
template <class Copy>
void forEachPiece(const WarpOp& op, u32 lane, ir::Space space, u64 address, size_t bytes,
                  Access access, Copy copy) {
  const auto size = static_cast<u32>(bytes);
  const Location where = resolve(space, address);
  if (where.space != ir::Space::Local)
    return copy(op.locate(lane, space, address, size, access), 0, size);
  announce(op, lane, where, size, access);
  const ValidRange local{0, op.warp().block->cluster->localBytes};
  if (where.address % size != 0 || !local.holds(where.address, size))
    refuse(op, lane, where, size, access);
  for (u32 offset = 0; offset < size; offset += 4) {
    copy(localByte(op.warp(), lane, where.address + offset), offset, std::min(size, 4U));
  }
}

}  // namespace

const Region* Cluster::findOtherRegion(DevicePtr address) {
  auto found =
      std::ranges::find_if(regions, [&](const Region& r) { return address - r.base < r.size; });
  if (found == regions.end()) {
    std::optional<Region> region = launch->environment->findRegion(address);
    if (!region) return nullptr;
    if (launch->observer != nullptr) launch->observer->regionFound(*region);
    found = regions.insert(regions.end(), std::move(*region));
  }
  std::iter_swap(regions.begin(), found);
  return regions.data();
}

ValidRange validRangeOf(const Block& block, const ir::Mods& mods, u64 address, Access access) {
  const Location where = resolve(mods.space, address);
  ValidRange range;
  if (where.space == ir::Space::Shared) {
    range = sharedRange(block, where.address);
  } else if (where.space == ir::Space::Const && access == Access::Read) {
    const auto bank =
        block.cluster->launch->banks[mods.space == ir::Space::Const ? mods.aux : ir::kParamBank];
    range = {0, bank.size(), const_cast<std::byte*>(bank.data())};
  } else if (where.space == ir::Space::Global) {
    const Region* region = block.cluster->findRegion(address);
    if (region != nullptr && (region->writable || access == Access::Read))
      range = {region->base, region->size, region->host};
  }
  range.base += address - where.address;
  return range.holds(address, 1) ? range : ValidRange{};
}

const Launch& WarpOp::launch() const { return *warp_.block->cluster->launch; }

FaultingThread WarpOp::threadOf(u32 lane) const {
  const ir::Kernel& kernel = warp_.block->cluster->kernel->whole();
  return {demangle(kernel.name), CodePlace::of(kernel, step_.inst->origin), threadId(warp_, lane),
          warp_.block->id};
}

void WarpOp::fail(u32 lane, Problem problem) const {
  throw Fault(std::move(problem), threadOf(lane));
}

std::byte* WarpOp::locate(u32 lane, ir::Space space, u64 address, u32 size, Access access) const {
  const Location where = resolve(space, address);
  announce(*this, lane, where, size, access);
  if (where.space == ir::Space::Local)
    fail(lane, {Cause::LocalAddress, access, where.space, where.address, size});
  if (address % size != 0) refuse(*this, lane, where, size, access);
  const ValidRange range =
      validRangeOf(*warp_.block, {.space = space, .aux = mods().aux}, address, access);
  if (range.holds(address, size)) return range.at(address);
  if (where.space != ir::Space::Const || access != Access::Read ||
      where.address >= kConstantBankBytes) {
    refuse(*this, lane, where, size, access);
  }
  // The hardware's banks are always whole, so reading past the data is no fault.
  auto& padded = warp_.block->cluster->paddedConstant;
  padded = {};
  if (range.size != 0)
    std::memcpy(padded.data(), range.at(address), range.base + range.size - address);
  return padded.data();
}

void WarpOp::read(u32 lane, ir::Space space, u64 address, std::span<std::byte> into) const {
  forEachPiece(*this, lane, space, address, into.size(), Access::Read,
               [&](const std::byte* host, u32 offset, u32 bytes) {
                 std::memcpy(&into[offset], host, bytes);
               });
}

void WarpOp::write(u32 lane, ir::Space space, u64 address, std::span<const std::byte> from) const {
  forEachPiece(
      *this, lane, space, address, from.size(), Access::Write,
      [&](std::byte* host, u32 offset, u32 bytes) { std::memcpy(host, &from[offset], bytes); });
}

}  // namespace margay::machine
