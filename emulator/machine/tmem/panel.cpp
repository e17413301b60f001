#include "emulator/machine/tmem/panel.h"

#include <fmt/core.h>

#include <cstring>

#include "emulator/machine/observer.h"
#include "emulator/machine/ops/tile_product.h"

namespace margay::machine {
namespace {

/// A piece of a transposed matrix has one element of each of several rows.
template <u32 kElementBytes>
void scatter(const Panel::Piece& piece, u32 line, u32 firstRow, u32 endRow, Panel::Contents& into) {
  constexpr u32 kElements = sizeof piece / kElementBytes;
  for (u32 i = 0; i < std::min(kElements, endRow - firstRow); ++i) {
    std::memcpy(&into[line / kElements][firstRow + i][line % kElements * kElementBytes],
                &piece[i * kElementBytes], kElementBytes);
  }
}

}  // namespace

void Panel::read(const WarpOp& op, u32 lane, Contents& into, u32 firstRow) const {
  const Cluster& cluster = *op.warp().block->cluster;
  const std::byte* shared = cluster.blocks[rank].shared;
  Observer* observer = rank == op.warp().block->rank ? detailedObserver(*cluster.launch) : nullptr;
  const auto place = elementBytes == 1 ? scatter<1> : elementBytes == 2 ? scatter<2> : scatter<4>;
  forEachPiece([&](u32 address, u32 line, u32 number) {
    if (address >= cluster.sharedBytes) refuseMatrix(op, lane, matrix, name, address);
    if (observer != nullptr)
      observer->access(op.warp(), {*op.step().inst, lane, ir::Space::Shared, address, sizeof(Piece),
                                   Access::Read});
    Piece piece;
    std::memcpy(&piece, shared + address, sizeof piece);
    if (packing != ir::Packing::None) piece = semantics::unpacked(piece, packing);
    if (packing == ir::Packing::Bits4) {
      for (u8& byte : piece) byte = static_cast<u8>(byte << semantics::kE2M1Shift);
    }
    if (matrix.transposed) {
      place(piece, line, firstRow + number * u32{sizeof piece} / elementBytes, firstRow + rows,
            into);
    } else {
      into[number][firstRow + line] = piece;
    }
  });
}

SharedMatrix describedMatrix(const WarpOp& op, u32 lane, char name, u64 descriptor, bool transposed,
                             u32 elementBytes) {
  const SharedMatrix matrix = SharedMatrix::ofBlackwell(descriptor, transposed);
  const auto require = [&](bool condition, std::string_view what) {
    if (!condition) {
      op.fail(lane, {.cause = Cause::BadTmemInstruction,
                     .reason = fmt::format("gave {} the descriptor {:#018x}, whose {}", name,
                                           descriptor, what)});
    }
  };
  require((descriptor >> 46 & 7) == 1, "version, in bits 46 to 48, is not 1");
  require(matrix.span != 0, "swizzle mode, in bits 61 to 63, is invalid");
  require((matrix.atom != SharedMatrix::kPieceBytes) == (transposed && elementBytes == sizeof(u32)),
          "swizzle mode must have 32-byte atoms for transposed TF32, and only for that");
  require(!matrix.leadingIsAddress || (matrix.span == 128 && !transposed),
          "leading dimension is an address, which needs the 128-byte swizzle and no transposition");
  return matrix;
}

}  // namespace margay::machine
