// Loads and stores of 8×8 matrices of 16-bit elements. A register of the whole warp is one such
// matrix, row after row, and lane 8m + r gives the address of row r of matrix m.
#include "emulator/ir/mma.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/lane_memory.h"
#include "emulator/machine/rows.h"

namespace margay::machine {
namespace {

using ir::kMmaTile;
using MatrixRow = std::array<u16, kMmaTile>;
using Matrix = std::array<MatrixRow, kMmaTile>;
using Register = std::array<u32, kWarpSize>;

constexpr u32 kAddressSource = 1, kFirstValue = 3, kMaxMatrices = kWarpSize / kMmaTile;

Matrix oriented(const WarpOp& op, const Matrix& matrix) {
  if (op.mods().aux == 0) return matrix;
  Matrix transposed;
  for (u32 row = 0; row < kMmaTile; ++row) {
    for (u32 column = 0; column < kMmaTile; ++column) transposed[column][row] = matrix[row][column];
  }
  return transposed;
}

/// Calls `visit(matrix, row, host)` for each row of the first `count` matrices.
template <class Visit>
void forEachRow(const WarpOp& op, u32 count, Access access, Visit visit) {
  LaneMemory memory(op, sizeof(MatrixRow), access, kAddressSource, op.mods().space);
  for (u32 lane : Lanes(op.mask() & static_cast<LaneMask>(lowBits(count * kMmaTile))))
    visit(lane / kMmaTile, lane % kMmaTile, memory.locateShared(lane));
}

}  // namespace

void loadMatrix(const WarpOp& op) {
  std::array<Matrix, kMaxMatrices> matrices{};
  forEachRow(op, op.dstCount(), Access::Read, [&](u32 m, u32 row, const std::byte* host) {
    std::memcpy(matrices[m][row].data(), host, sizeof(MatrixRow));
  });
  for (u32 m = 0; m < op.dstCount(); ++m)
    commit(op.dstRow<u32>(m), std::bit_cast<Register>(oriented(op, matrices[m])).data(), op.mask());
}

void storeMatrix(const WarpOp& op) {
  const u32 count = op.srcCount() - kFirstValue;
  std::array<Matrix, kMaxMatrices> matrices;
  for (u32 m = 0; m < count; ++m) {
    Register values{};
    commit(values.data(), op.srcRow<u32>(kFirstValue + m), op.mask());
    matrices[m] = oriented(op, std::bit_cast<Matrix>(values));
  }
  forEachRow(op, count, Access::Write, [&](u32 m, u32 row, std::byte* host) {
    std::memcpy(host, matrices[m][row].data(), sizeof(MatrixRow));
  });
}

}  // namespace margay::machine
