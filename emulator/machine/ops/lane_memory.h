// The addresses of a warp's access, translated at little cost for each lane.
#pragma once

#include "emulator/machine/memory.h"
#include "emulator/machine/observer.h"
#include "emulator/machine/rows.h"

namespace margay::machine {

struct alignas(32) LaneOffsets : std::array<u32, kWarpSize> {};

/// Lanes mostly share one range, so it keeps the last.
class LaneMemory {
 public:
  /// For an op whose first two sources are its address.
  LaneMemory(const WarpOp& op, u32 size, Access access)
      : LaneMemory(op, size, access, 0, op.mods().space) {}
  /// For an address in sources `base` and `base + 1`.
  LaneMemory(const WarpOp& op, u32 size, Access access, u32 base, ir::Space space)
      : op_(op),
        block_(*op.warp().block),
        offset_(op.src(base + 1, 0)),
        base_(base),
        size_(size),
        access_(access),
        space_(space),
        wide_(op.step().rows[op.dstCount() + base].wide),
        observed_(detailedObserver(*block_.cluster->launch) != nullptr) {}

  u64 address(u32 lane) const {
    return wide_ ? op_.srcRow<u64>(base_)[lane] + offset_
                 : static_cast<u32>(op_.srcRow<u32>(base_)[lane] + offset_);
  }

  /// The host's address, or null if the access must go through WarpOp's checked functions.
  std::byte* find(u64 address) {
    if (address - range_.base >= starts_) {
      if (observed_) return nullptr;
      range_ = validRangeOf(block_, {.space = space_, .aux = op_.mods().aux}, address, access_);
      starts_ = range_.size >= size_ ? range_.size - size_ + 1 : 0;
      if (address - range_.base >= starts_) return nullptr;
    }
    return (address & (size_ - 1)) == 0 ? range_.at(address) : nullptr;
  }

  /// The host's address, in any space but local. Throws Fault.
  std::byte* locate(u32 lane, u64 address) {
    std::byte* host = find(address);
    return host != nullptr ? host : op_.locate(lane, space_, address, size_, access_);
  }

  /// Likewise for a lane's own address, which has to be in shared memory.
  std::byte* locateShared(u32 lane) {
    const u64 where = address(lane);
    if (!isShared(lane)) op_.fail(lane, {Cause::UnsharedAddress, access_, space_, where});
    return locate(lane, where);
  }

  /// The host's address of the first of `count` lanes' elements, if they are all valid and each is
  /// `stride` bytes after the one before. Inactive lanes count too.
  std::byte* findRun(u32 first, u32 count, u32 stride) {
    if (!(wide_ ? isRun<u64>(first, count, stride) : isRun<u32>(first, count, stride)))
      return nullptr;
    return findSpan(address(first), u64{count - 1} * stride + size_);
  }

  /// The host's address of `bytes` from an aligned address, if they are all valid.
  std::byte* findSpan(u64 address, u64 bytes) {
    std::byte* host = find(address);
    return host != nullptr && range_.holds(address, bytes) ? host : nullptr;
  }

  /// If the accesses of all of `lanes` are valid and near each other, gives their offsets from the
  /// host's address that it returns. Other lanes get 0, which is valid too.
  std::byte* findAll(LaneMask lanes, LaneOffsets& offsets) {
    constexpr u64 kReach = 1 << 30;
    const u64 first = address(firstLane(lanes));
    if (find(first) == nullptr) return nullptr;
    const u64 origin = first - (std::min(first - range_.base, kReach) & ~u64{size_ - 1});
    u64 count = std::min(range_.base + starts_ - origin, 2 * kReach);
    if (!wide_) count = std::min(count, (u64{1} << 32) - origin);
    const bool valid = wide_ ? place<u64>(lanes, origin, count, offsets)
                             : place<u32>(lanes, origin, count, offsets);
    return valid ? range_.at(origin) : nullptr;
  }

  bool isShared(u32 lane) const {
    return resolve(space_, address(lane)).space == ir::Space::Shared;
  }

 private:
  template <class T>
  bool place(LaneMask lanes, u64 origin, u64 count, LaneOffsets& offsets) const {
    const T* __restrict bases = op_.srcRow<T>(base_);
    const auto shift = static_cast<T>(offset_ - origin), last = static_cast<T>(count - 1);
    T bits = 0, slack = 0;
#pragma GCC unroll 1
    for (u32 lane = 0; lane < kWarpSize; ++lane) {
      const T offset = (bases[lane] + shift) & (0 - T{(kLaneBits<T>[lane] & lanes) != 0});
      bits |= offset;
      slack |= last - offset;
      offsets[lane] = static_cast<u32>(offset);
    }
    return (bits & (size_ - 1)) == 0 && static_cast<std::make_signed_t<T>>(bits | slack) >= 0;
  }

  template <class T>
  bool isRun(u32 first, u32 count, u32 stride) const {
    const T* bases = op_.srcRow<T>(base_) + first;
    T differences = 0;
    for (u32 i = 0; i < count; ++i) differences |= (bases[i] - bases[0]) ^ (T{i} * stride);
    return differences == 0;
  }

  const WarpOp& op_;
  const Block& block_;
  u64 offset_;
  u32 base_;
  u32 size_;
  Access access_;
  ir::Space space_;
  bool wide_;
  bool observed_;
  ValidRange range_;
  u64 starts_ = 0;  ///< How many addresses of the range an access may start at.
};

}  // namespace margay::machine
