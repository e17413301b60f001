// Loads and stores of matrices whose rows have 16 bytes. A register of the whole warp is eight such
// rows, and lane 8m + r gives the address of row r of register m.
#include <cstring>

#include "emulator/ir/mma.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/lane_memory.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/x86/tile_reader.h"
#include "emulator/semantics/small_floats.h"

namespace margay::machine {
namespace {

using ir::kMmaTile;
using ir::kQuad;
using MatrixRow = semantics::SixteenBytes;
using Matrix = std::array<MatrixRow, kMmaTile>;
using Matrices = std::array<Matrix, kWarpSize / kMmaTile>;
using Register = std::array<u32, kWarpSize>;

constexpr u32 kAddressSource = 1, kFirstValue = 3, kRowBytes = sizeof(MatrixRow);

Matrix transposedHalves(const Matrix& matrix) {
  constexpr std::array<u32, kMmaTile> kRows{0, 16, 32, 48, 64, 80, 96, 112};
  alignas(32) Register transposed;
  static const TileReader kRead = tileReader(true);
  kRead(reinterpret_cast<const std::byte*>(&matrix), kRows.data(), transposed.data());
  return std::bit_cast<Matrix>(transposed);
}

/// Register `m` of a load, which transposes each two as 16 rows of 16 bytes.
Matrix loadedColumns(const Matrices& rows, u32 m) {
  Matrix columns;
  for (u32 column = 0; column < kMmaTile; ++column) {
    for (u32 row = 0; row < kRowBytes; ++row)
      columns[column][row] =
          rows[m / 2 * 2 + row / kMmaTile][row % kMmaTile][m % 2 * kMmaTile + column];
  }
  return columns;
}

/// A lane has two adjacent bytes of a row of a 16×8 matrix, and then those eight rows below.
Matrix storedColumns(const Matrix& lanes) {
  Matrix columns;
  for (u32 column = 0; column < kMmaTile; ++column) {
    for (u32 row = 0; row < kRowBytes; ++row)
      columns[column][row] =
          lanes[row % kMmaTile][column / 2 * kQuad + row / kMmaTile * 2 + column % 2];
  }
  return columns;
}

/// Calls `visit(matrix, row, host)` for each row of the first `count` matrices.
template <class Visit>
void forEachRow(const WarpOp& op, u32 count, Access access, Visit visit) {
  LaneMemory memory(op, kRowBytes, access, kAddressSource, op.mods().space);
  for (u32 lane : Lanes(op.mask() & static_cast<LaneMask>(lowBits(count * kMmaTile))))
    visit(lane / kMmaTile, lane % kMmaTile, memory.locateShared(lane));
}

/// The same rows, as offsets from the result, or null if they must be checked one by one.
std::byte* findRows(const WarpOp& op, u32 count, Access access, LaneOffsets& offsets) {
  LaneMemory memory(op, kRowBytes, access, kAddressSource, op.mods().space);
  if (op.mask() != kAllLanes || !memory.isShared(0)) return nullptr;
  return memory.findAll(static_cast<LaneMask>(lowBits(count * kMmaTile)), offsets);
}

[[gnu::noinline]] void loadByRow(const WarpOp& op) {
  const auto move = ir::fromAux<ir::MatrixMove>(op.mods());
  Matrices matrices{};
  forEachRow(op, op.dstCount(), Access::Read, [&](u32 m, u32 row, const std::byte* host) {
    std::memcpy(matrices[m][row].data(), host, kRowBytes);
    if (move.packing != ir::Packing::None)
      matrices[m][row] = semantics::unpacked(matrices[m][row], move.packing);
  });
  for (u32 m = 0; m < op.dstCount(); ++m) {
    const Matrix values = !move.transposed ? matrices[m]
                          : move.ofBytes   ? loadedColumns(matrices, m)
                                           : transposedHalves(matrices[m]);
    commit(op.dstRow<u32>(m), std::bit_cast<Register>(values).data(), op.mask());
  }
}

void load(const WarpOp& op) {
  const auto move = ir::fromAux<ir::MatrixMove>(op.mods());
  if (move.packing != ir::Packing::None || (move.transposed && move.ofBytes)) return loadByRow(op);
  LaneOffsets offsets;
  const std::byte* base = findRows(op, op.dstCount(), Access::Read, offsets);
  if (base == nullptr) return loadByRow(op);
  static const TileReader kReaders[] = {tileReader(false), tileReader(true)};
  for (u32 m = 0; m < op.dstCount(); ++m)
    kReaders[move.transposed](base, &offsets[m * kMmaTile], op.dstRow<u32>(m));
}

void store(const WarpOp& op) {
  const auto move = ir::fromAux<ir::MatrixMove>(op.mods());
  const u32 count = op.srcCount() - kFirstValue;
  Matrices matrices;
  for (u32 m = 0; m < count; ++m) {
    Register values{};
    commit(values.data(), op.srcRow<u32>(kFirstValue + m), op.mask());
    matrices[m] = std::bit_cast<Matrix>(values);
    if (move.transposed)
      matrices[m] = move.ofBytes ? storedColumns(matrices[m]) : transposedHalves(matrices[m]);
  }
  LaneOffsets offsets;
  if (std::byte* base = findRows(op, count, Access::Write, offsets)) {
    for (u32 i = 0; i < count * kMmaTile; ++i)
      std::memcpy(base + offsets[i], matrices[i / kMmaTile][i % kMmaTile].data(), kRowBytes);
    return;
  }
  forEachRow(op, count, Access::Write, [&](u32 m, u32 row, std::byte* host) {
    std::memcpy(host, matrices[m][row].data(), kRowBytes);
  });
}

}  // namespace

void loadMatrix(const WarpOp& op) {
  static const Handler kLoad = vectorised<load>();
  kLoad(op);
}

void storeMatrix(const WarpOp& op) {
  static const Handler kStore = vectorised<store>();
  kStore(op);
}

}  // namespace margay::machine
