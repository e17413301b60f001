// The shape, types and options of a WarpgroupMma op, which travel in its mods.aux.
#pragma once

#include "emulator/ir/mma.h"

namespace margay::ir {

/// The consecutive warps that compute one product, each its own rows of it.
inline constexpr u32 kWarpgroupWarps = 4;
inline constexpr u32 kWarpRows = 2 * kMmaTile;
inline constexpr u32 kMaxColumns = 256;

/// D = A × B + C, where A has 64 rows of 32 bytes and B has `columns` columns.
struct WarpgroupForm {
  // Where the sources are. After C come A, if it is in registers, and any metadata.
  static constexpr u32 kDescriptorA = 1, kDescriptorB = 2, kAccumulates = 3, kFirstC = 4;

  u32 columns = 0;
  Factor a = Factor::F16;
  Factor b = Factor::F16;
  bool sparse = false;
  u32 selector = 0;
  bool aInRegisters = false;
  bool negated = false;  ///< A × B is.
  bool aTransposed = false;
  bool bTransposed = false;

  /// What a warp computes for each 8 columns.
  constexpr MmaForm tile() const {
    constexpr u32 kRowBits = 256;
    return {.rows = kWarpRows,
            .depth = (sparse ? 2 : 1) * kRowBits / bitsOf(a),
            .a = a,
            .b = b,
            .sparse = sparse,
            .selector = selector,
            .byteSums = isFloat(a) && bitsOf(a) == 8 ? ByteSums::Narrow : ByteSums{}};
  }
  constexpr u32 sumCount(Type type) const { return columns / kMmaTile * tile().sumCount(type); }
  constexpr u32 sourceCount(Type type) const {
    return kFirstC + sumCount(type) + (aInRegisters ? tile().aCount() : 0) + sparse;
  }

  /// For sums of this type.
  Mods mods(Type type, u16 flags) const;
  static WarpgroupForm of(const Mods& mods);
};

/// The modifiers of an Mma op for one tile of a WarpgroupMma.
Mods tileMods(const Mods& mods);

/// Whether Hopper has a product of this form.
bool isWarpgroupMma(const Mods& mods);

}  // namespace margay::ir
