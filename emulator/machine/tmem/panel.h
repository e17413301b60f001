// The rows of a matrix in shared memory that an op on tensor memory reads.
#pragma once

#include <functional>

#include "emulator/machine/shared_matrix.h"
#include "emulator/machine/warp_op.h"
#include "emulator/semantics/small_floats.h"

namespace margay::machine {

struct Panel {
  using Piece = semantics::SixteenBytes;
  /// A product may skip 32 of B's columns.
  static constexpr u32 kMostRows = 256 + 32, kMostPieces = 4;
  /// By piece and then by row, so that any eight rows of a piece are a tile.
  using Contents = std::array<std::array<Piece, kMostRows>, kMostPieces>;

  /// Calls `visit(address, line, piece)` for all that it has in shared memory.
  template <class Visit>
  void forEachPiece(Visit visit) const {
    constexpr u32 kBytes = sizeof(Piece);
    const u32 lines = matrix.transposed ? pieces * kBytes / elementBytes : rows;
    const u32 across = matrix.transposed ? (rows * elementBytes + kBytes - 1) / kBytes : pieces;
    for (u32 piece = 0; piece < across; ++piece) {
      for (u32 line = 0; line < lines; ++line) visit(matrix.address(line, piece), line, piece);
    }
  }

  /// Fills in the rows from `firstRow` on. Throws the Fault of a lane's thread.
  void read(const WarpOp& op, u32 lane, Contents& into, u32 firstRow = 0) const;

  char name = 'A';
  u32 rank = 0;  ///< Of the block that has it.
  SharedMatrix matrix;
  u32 rows = 0, pieces = 0;
  u32 elementBytes = 1;
  /// Packed elements are read into bytes, as tensor memory has them.
  ir::Packing packing = ir::Packing::None;
};

/// The matrix of a descriptor. Throws Fault if that is invalid.
SharedMatrix describedMatrix(const WarpOp& op, u32 lane, char name, u64 descriptor, bool transposed,
                             u32 elementBytes);

}  // namespace margay::machine
