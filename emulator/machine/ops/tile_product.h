// The arithmetic of an Mma op, for products whose operands are not all in registers.
#pragma once

#include "emulator/machine/shared_matrix.h"
#include "emulator/machine/warp_op.h"

namespace margay::machine {

/// What one register of a warp holds. machine/ops/fragments.h has the order of the elements.
struct alignas(64) Tile : std::array<u32, kWarpSize> {};

/// Throws the Fault of a matrix with this name that reaches past the end of shared memory.
[[noreturn, gnu::cold]] void refuseMatrix(const WarpOp& op, u32 lane, const SharedMatrix& matrix,
                                          char name, u32 address);

/// Multiplies 16 rows of A by 8 columns of B, any number of times.
class TileProduct {
 public:
  static constexpr u32 kMostTiles = 4;

  /// `mods` are those of an Mma op whose C and D have one type, of at most 32 bits.
  TileProduct(const ir::Mods& mods, Warp& warp);
  TileProduct(const TileProduct&) = delete;

  void negateA();
  /// `sums` is the first of the tiles of C, which become D.
  void addTo(Tile* sums) const {
    step_.handler(WarpOp(step_, warp_, reinterpret_cast<std::byte*>(sums), kAllLanes));
  }

  // In the order of an Mma op's sources.
  std::array<Tile, kMostTiles> a, b;
  Tile scalesOfA, scalesOfB, metadata;

 private:
  std::array<Row, 4 * kMostTiles + 5> rows_;
  Step step_;
  Warp& warp_;
};

}  // namespace margay::machine
