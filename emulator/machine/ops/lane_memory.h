// The addresses of a warp's access, translated at little cost for each lane.
#pragma once

#include "emulator/machine/memory.h"
#include "emulator/machine/observer.h"

namespace margay::machine {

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
    if (resolve(space_, where).space != ir::Space::Shared)
      op_.fail(lane, {Cause::UnsharedAddress, access_, space_, where});
    return locate(lane, where);
  }

  /// The host's address of the first of `count` lanes' elements, if they are all valid and each is
  /// `stride` bytes after the one before. Inactive lanes count too.
  std::byte* findRun(u32 first, u32 count, u32 stride) {
    if (!(wide_ ? isRun<u64>(first, count, stride) : isRun<u32>(first, count, stride)))
      return nullptr;
    const u64 start = address(first);
    std::byte* host = find(start);
    return host != nullptr && range_.holds(start, u64{count - 1} * stride + size_) ? host : nullptr;
  }

 private:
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
