// The copies that a GPU makes in the background. Here they are done when the op returns.
#include <cstring>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/lane_memory.h"

namespace margay::machine {
namespace {

constexpr u32 kTarget = 0, kSource = 2, kBytes = 4, kSourceBytes = 5;

/// Reads the start of a piece. What follows those bytes need not be valid memory.
void readPart(const WarpOp& op, u32 lane, u64 address, u32 piece, std::span<std::byte> into) {
  if (address % piece != 0)
    op.locate(lane, op.mods().as<ir::Space>(), address, piece, Access::Read);
  for (size_t i = 0; i < into.size(); ++i)
    op.read(lane, op.mods().as<ir::Space>(), address + i, into.subspan(i, 1));
}

template <u32 kPiece>
void copyPieces(const WarpOp& op) {
  LaneMemory target(op, kPiece, Access::Write, kTarget, op.mods().space);
  LaneMemory source(op, kPiece, Access::Read, kSource, op.mods().as<ir::Space>());
  for (u32 lane : op.lanes()) {
    const u32 bytes = op.src32(kBytes, lane), present = op.src32(kSourceBytes, lane);
    if (present > bytes)
      op.fail(lane, {.cause = Cause::CopySourceTooLarge, .given = present, .limit = bytes});
    if (bytes % kPiece != 0)
      op.fail(lane, {.cause = Cause::RaggedCopy, .size = kPiece, .given = bytes});
    const u64 to = target.address(lane), from = source.address(lane);
    for (u32 done = 0; done < bytes; done += kPiece) {
      std::array<std::byte, kPiece> piece{};
      if (done + kPiece <= present) {
        std::memcpy(piece.data(), source.locate(lane, from + done), kPiece);
      } else if (done < present) {
        readPart(op, lane, from + done, kPiece, std::span(piece).first(present - done));
      }
      std::memcpy(target.locate(lane, to + done), piece.data(), kPiece);
    }
  }
}

}  // namespace

Handler copyHandler(const ir::Inst& inst) {
  switch (inst.srcs.back().bits) {
    case 1: return copyPieces<1>;
    case 4: return copyPieces<4>;
    case 8: return copyPieces<8>;
    default: return copyPieces<16>;
  }
}

}  // namespace margay::machine
