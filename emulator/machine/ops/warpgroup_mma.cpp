// A warp's part of its warpgroup's product, which is done when the op returns.
#include "emulator/machine/observer.h"
#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/tile_product.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/warpgroup.h"
#include "emulator/machine/x86/tile_reader.h"

namespace margay::machine {
namespace {

/// Throws Fault, in which the matrix has this name.
void readTile(const WarpOp& op, const SharedMatrix& matrix, char name, u32 down, u32 across,
              Tile& into) {
  const Block& block = *op.warp().block;
  const std::array addresses = matrix.tile(down, across);
  u32 last = 0;
#pragma GCC unroll 1
  for (const u32 address : addresses) last = std::max(last, address);
  if (last >= block.cluster->sharedBytes)
    refuseMatrix(op, firstLane(op.mask()), matrix, name, last);
  if (Observer* observer = detailedObserver(*block.cluster->launch)) {
    for (const u32 address : addresses) {
      observer->access(op.warp(), {*op.step().inst, firstLane(op.mask()), ir::Space::Shared,
                                   address, SharedMatrix::kPieceBytes, Access::Read});
    }
  }
  static const TileReader kReaders[] = {tileReader(false), tileReader(true)};
  kReaders[matrix.transposed](block.shared, addresses.data(), into.data());
}

void multiply(const WarpOp& op) {
  using Form = ir::WarpgroupForm;
  const Form form = Form::of(op.mods());
  // Lanes that have exited give zeros, so that both engines agree.
  const auto copySource = [&](u32 source, Tile& into) {
    if (op.mask() != kAllLanes) into = {};
    commit(into.data(), op.srcRow<u32>(source), op.mask());
  };

  // A result may share its row with any source.
  std::array<Tile, ir::kMaxColumns * ir::kWarpRows / kWarpSize> sums;
  const bool accumulates = (trueLanes(op.srcRow<u32>(Form::kAccumulates)) & op.mask()) != 0;
  for (u32 i = 0; i < op.dstCount(); ++i) {
    if (accumulates) {
      copySource(Form::kFirstC + i, sums[i]);
    } else {
      sums[i] = {};
    }
  }

  const auto [a, b] = sharedOperandsOf(op);
  TileProduct product(ir::tileMods(op.mods()), op.warp());
  for (u32 i = 0; i < product.a.size(); ++i) {
    if (form.aInRegisters) {
      copySource(Form::kFirstC + op.dstCount() + i, product.a[i]);
    } else {
      readTile(op, a.matrix, a.name, a.top + i % a.height, i / a.height, product.a[i]);
    }
  }
  if (form.negated) product.negateA();
  if (form.sparse) copySource(op.srcCount() - 1, product.metadata);

  const u32 each = op.dstCount() / b.height;
  for (u32 down = 0; down < b.height; ++down) {
    for (u32 i = 0; i < b.width; ++i) readTile(op, b.matrix, b.name, down, i, product.b[i]);
    product.addTo(&sums[down * each]);
  }
  for (u32 i = 0; i < op.dstCount(); ++i) commit(op.dstRow<u32>(i), sums[i].data(), op.mask());
}

}  // namespace

void warpgroupProduct(const WarpOp& op) {
  static const Handler kMultiply = vectorised<multiply>();
  kMultiply(op);
}

}  // namespace margay::machine
