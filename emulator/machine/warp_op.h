// One instruction as a handler sees it: its operands, its active lanes, and the warp around them.
#pragma once

#include <bit>
#include <span>

#include "emulator/ir/program.h"
#include "emulator/machine/fault.h"
#include "emulator/machine/launch.h"

namespace margay::machine {

struct Warp;
class WarpOp;

/// Iterates over the lanes of a mask, lowest first.
class Lanes {
 public:
  explicit constexpr Lanes(LaneMask mask) : mask_(mask) {}
  constexpr Lanes begin() const { return *this; }
  static constexpr Lanes end() { return Lanes(0); }
  constexpr u32 operator*() const { return static_cast<u32>(std::countr_zero(mask_)); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  friend constexpr bool operator==(Lanes, Lanes) = default;

 private:
  LaneMask mask_;
};

constexpr bool hasLane(LaneMask mask, u32 lane) { return (mask >> lane & 1) != 0; }
constexpr u32 firstLane(LaneMask mask) { return *Lanes(mask); }

/// Where an operand's 32 values are: a row of u32 (predicates too) or of u64, aligned to 32 bytes.
struct Row {
  std::uintptr_t offset = 0;    ///< From the warp's registers, or for an immediate from address 0.
  std::uintptr_t baseMask = 0;  ///< All ones for a register.
  bool wide = false;
};

using Handler = void (*)(const WarpOp&);

/// An instruction bound to its handler and its rows, results first.
struct Step {
  Handler handler = nullptr;
  const Row* rows = nullptr;
  ir::Mods mods;
  u16 dstCount = 0;
  u16 srcCount = 0;
  ir::OpKind kind = ir::OpKind::Pure;
  const ir::Inst* inst = nullptr;
};

/// A handler changes only its active lanes' results, and since a result may share its row with a
/// source, reads a value before it overwrites it.
class WarpOp {
 public:
  WarpOp(const Step& step, Warp& warp, std::byte* registers, LaneMask mask)
      : step_(step),
        warp_(warp),
        registers_(reinterpret_cast<std::uintptr_t>(registers)),
        mask_(mask) {}

  const Step& step() const { return step_; }
  const ir::Mods& mods() const { return step_.mods; }
  Warp& warp() const { return warp_; }
  const Launch& launch() const;
  LaneMask mask() const { return mask_; }
  Lanes lanes() const { return Lanes(mask_); }
  u32 dstCount() const { return step_.dstCount; }
  u32 srcCount() const { return step_.srcCount; }

  template <class T>
  T* dstRow(u32 index) const {
    return row<T>(index);
  }
  template <class T>
  const T* srcRow(u32 index) const {
    return row<T>(step_.dstCount + index);
  }

  u64 src(u32 index, u32 lane) const {
    return step_.rows[step_.dstCount + index].wide ? srcRow<u64>(index)[lane]
                                                   : srcRow<u32>(index)[lane];
  }
  u32 src32(u32 index, u32 lane) const { return static_cast<u32>(src(index, lane)); }
  u64 dst(u32 index, u32 lane) const {
    return step_.rows[index].wide ? dstRow<u64>(index)[lane] : dstRow<u32>(index)[lane];
  }
  void setDst(u32 index, u32 lane, u64 value) const {
    if (step_.rows[index].wide) {
      dstRow<u64>(index)[lane] = value;
    } else {
      dstRow<u32>(index)[lane] = static_cast<u32>(value);
    }
  }

  /// The address that source `index` and the immediate after it name, wrapped to the base's width.
  u64 address(u32 index, u32 lane) const {
    const u64 sum = src(index, lane) + src(index + 1, lane);
    return step_.rows[step_.dstCount + index].wide ? sum : static_cast<u32>(sum);
  }

  // Checked accesses of a power of two of bytes, at most 32, aligned to their size. They throw
  // Fault.
  void read(u32 lane, ir::Space space, u64 address, std::span<std::byte> into) const;
  void write(u32 lane, ir::Space space, u64 address, std::span<const std::byte> from) const;
  /// The host's address for such an access, in any space but local, whose words are not contiguous.
  std::byte* locate(u32 lane, ir::Space space, u64 address, u32 size, Access access) const;

  FaultingThread threadOf(u32 lane) const;
  /// Ends the launch, by throwing the Fault of a lane's thread.
  [[noreturn]] void fail(u32 lane, Problem problem) const;

 private:
  template <class T>
  T* row(u32 index) const {
    const Row& where = step_.rows[index];
    return reinterpret_cast<T*>((registers_ & where.baseMask) + where.offset);
  }

  const Step& step_;
  Warp& warp_;
  std::uintptr_t registers_;
  LaneMask mask_;
};

}  // namespace margay::machine
