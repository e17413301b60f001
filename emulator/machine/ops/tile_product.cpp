#include "emulator/machine/ops/tile_product.h"

#include <fmt/core.h>

#include <utility>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/state.h"

namespace margay::machine {

void refuseMatrix(const WarpOp& op, u32 lane, const SharedMatrix& matrix, char name, u32 address) {
  op.fail(lane, {.cause = Cause::BadMatrixDescriptor,
                 .reason = fmt::format(
                     "described {} with {}, which reach address {:#x}, outside the "
                     "block's shared memory, which ends at {:#x}",
                     name, matrix.describe(), address, op.warp().block->cluster->sharedBytes)});
}

TileProduct::TileProduct(const ir::Mods& mods, Warp& warp) : warp_(warp) {
  const auto form = ir::MmaForm::of(mods);
  const u32 sums = form.sumCount(mods.type);
  u32 count = 0;
  const auto addSums = [&] {
    for (u32 i = 0; i < sums; ++i) rows_[count++] = {i * sizeof(Tile), ~std::uintptr_t{0}};
  };
  const auto addOwn = [&](const Tile* first, u32 tiles) {
    for (u32 i = 0; i < tiles; ++i) rows_[count++] = {reinterpret_cast<std::uintptr_t>(first + i)};
  };
  addSums();
  ++count;  // No handler reads the members.
  addOwn(a.data(), form.aCount());
  addOwn(b.data(), form.bCount());
  addSums();
  if (form.scaleSources() != 0) {
    static constexpr Tile kFirstSelectors{};
    for (const Tile* tile :
         {&std::as_const(scalesOfA), &std::as_const(scalesOfB), &kFirstSelectors})
      addOwn(tile, 1);
  }
  addOwn(&metadata, form.sparse);
  step_ = {mmaHandler({.op = ir::Op::Mma, .mods = mods}), rows_.data(), mods,
           static_cast<u16>(sums), static_cast<u16>(count - sums)};
}

void TileProduct::negateA() {
  const u32 bits = ir::bitsOf(ir::MmaForm::of(step_.mods).a);
  const u32 signs = static_cast<u32>(lowBits(32) / lowBits(bits)) << (bits - 1);
  for (Tile& tile : a) {
    for (u32& word : tile) word ^= signs;
  }
}

}  // namespace margay::machine
