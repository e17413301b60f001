// What the ops on Blackwell's tensor memory do, which travels in their mods.aux, and the order of
// their sources.
#pragma once

#include "emulator/ir/mma.h"

namespace margay::ir {

/// A block has so many words. An address has a lane in its high half and a column in its low one.
inline constexpr u32 kTmemLanes = 128, kTmemColumns = 512;
/// Columns are allocated in units of this many.
inline constexpr u32 kTmemUnit = 32;

/// What a TmemAllocate does. One that allocates gives the first column, or ~0 if it must be
/// retried.
enum class TmemRequest : u8 {
  Allocate,      ///< columns
  AllocatePair,  ///< columns: in both blocks of a pair.
  AwaitPair,     ///< Gives what the peer has allocated for both.
  Free,          ///< columns address
  KeepUnits,     ///< mask: frees the units whose bits are clear.
  GiveUpPermit,
};

/// As PTX names them, in lanes and bits. The last two reach only one half of a warp.
enum class TmemShape : u8 { L32x32, L16x64, L16x128, L16x256, LowerHalf, UpperHalf };

/// Of a TmemLoad or a TmemStore.
struct TmemMove {
  TmemShape shape = TmemShape::L32x32;
  bool packs = false;  ///< A register has the low halves of two columns.

  /// Of one repetition of the shape.
  constexpr u32 registers() const {
    return shape == TmemShape::L16x256 ? 4 : shape == TmemShape::L16x128 ? 2 : 1;
  }
};

/// The last three repeat their rows: in the quarters of lanes 0 and 2, 0 and 1, or all four.
enum class TmemCopyShape : u8 { L128x256, L4x256, L128x128, L64Alternate, L64Adjacent, L32x128 };

/// Of a TmemCopy or a TmemShift.
struct TmemCopyForm {
  TmemCopyShape shape = TmemCopyShape::L128x256;
  Packing packing = Packing::None;
  bool paired = false;  ///< Both blocks of a pair do it.
};

/// A product's descriptor gives the types within a kind. Half has TF32 too.
enum class TmemMmaKind : u8 { Half, Integer, Byte, ScaledByte, NibblesBy32, NibblesBy16 };

struct TmemMmaForm {
  TmemMmaKind kind = TmemMmaKind::Half;
  bool paired = false;
  bool aInTmem = false;
  bool shiftsA = false;
  bool weightStationary = false;
  u8 halvings = 0;  ///< Of D, before it is added.

  constexpr bool isScaled() const { return kind >= TmemMmaKind::ScaledByte; }
  constexpr u32 encode() const {
    return static_cast<u32>(kind) | u32{paired} << 4 | u32{aInTmem} << 5 | u32{shiftsA} << 6 |
           u32{weightStationary} << 7 | u32{halvings} << 8;
  }
  static constexpr TmemMmaForm of(const Mods& mods) {
    const auto flag = [&](u32 bit) { return (mods.aux >> bit & 1) != 0; };
    return {static_cast<TmemMmaKind>(mods.aux & 15), flag(4), flag(5), flag(6), flag(7),
            static_cast<u8>(mods.aux >> 8)};
  }
};

struct TmemMmaSources {
  /// A is a descriptor or an address, and B a descriptor. The third describes B's zero columns.
  static constexpr u32 kA = 0, kB = 1, kZeroColumns = 2, kAccumulates = 3;
  /// The instruction descriptor. The other four are addresses.
  static constexpr u32 kDescriptor = 4, kD = 5, kMetadata = 6, kScalesA = 7, kScalesB = 8;
  /// A bit for each lane of both blocks, which keeps its D as it is.
  static constexpr u32 kDisabledLanes = 9, kCount = kDisabledLanes + 2 * kTmemLanes / 32;
  static constexpr u8 kWords = kCount - kDescriptor;
};

}  // namespace margay::ir
