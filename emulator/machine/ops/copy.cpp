// The copies that a GPU makes in the background. Here they are done when the op returns.
#include <cstring>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/lane_memory.h"
#include "emulator/machine/x86/host_features.h"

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
void copyPiece(std::byte* to, const std::byte* from) {
  std::memmove(to, from, kPiece);
}

template <u32 kPiece>
[[gnu::noinline]] void copyByLane(const WarpOp& op) {
  LaneMemory target(op, kPiece, Access::Write, kTarget, op.mods().space);
  LaneMemory source(op, kPiece, Access::Read, kSource, op.mods().as<ir::Space>());
  for (u32 lane : op.lanes()) {
    const u32 bytes = op.src32(kBytes, lane), present = op.src32(kSourceBytes, lane);
    if (present > bytes)
      op.fail(lane, {.cause = Cause::CopySourceTooLarge, .given = present, .limit = bytes});
    if (bytes % kPiece != 0)
      op.fail(lane, {.cause = Cause::RaggedCopy, .size = kPiece, .given = bytes});
    const u64 to = target.address(lane), from = source.address(lane);
    std::byte* allTo = present == bytes && bytes > kPiece ? target.findSpan(to, bytes) : nullptr;
    if (const std::byte* allFrom = allTo != nullptr ? source.findSpan(from, bytes) : nullptr) {
      for (u32 done = 0; done < bytes; done += kPiece)
        copyPiece<kPiece>(allTo + done, allFrom + done);
      continue;
    }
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

/// Where each lane copies one piece, which is whole or else all zeros.
template <u32 kPiece>
void copyPieces(const WarpOp& op) {
  const u32* sizes = op.srcRow<u32>(kSourceBytes);
  LaneMask whole = 0, irregular = 0;
#pragma GCC unroll 1
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    whole |= kLaneBits<u32>[lane] & (0 - u32{sizes[lane] == kPiece});
    irregular |= kLaneBits<u32>[lane] & (0 - u32{(sizes[lane] & ~kPiece) != 0});
  }
  whole &= op.mask();
  if ((irregular & op.mask()) != 0) return copyByLane<kPiece>(op);
  LaneOffsets targets, sources;
  std::byte* to =
      LaneMemory(op, kPiece, Access::Write, kTarget, op.mods().space).findAll(op.mask(), targets);
  static constexpr std::byte kZeros[kPiece]{};
  const std::byte* from = kZeros;
  if (whole != 0) {
    from = LaneMemory(op, kPiece, Access::Read, kSource, op.mods().as<ir::Space>())
               .findAll(whole, sources);
  }
  if (to == nullptr || from == nullptr) return copyByLane<kPiece>(op);
  if (whole == kAllLanes) {
#pragma GCC unroll 8
    for (u32 lane = 0; lane < kWarpSize; ++lane)
      copyPiece<kPiece>(to + targets[lane], from + sources[lane]);
    return;
  }
  for (const u32 lane : op.lanes())
    copyPiece<kPiece>(to + targets[lane], hasLane(whole, lane) ? from + sources[lane] : kZeros);
}

template <u32 kPiece>
Handler handlerOf(const ir::Inst& inst) {
  const ir::Operand& bytes = inst.srcs[kBytes];
  return !bytes.isReg && bytes.bits == kPiece ? vectorised<copyPieces<kPiece>>()
                                              : copyByLane<kPiece>;
}

}  // namespace

Handler copyHandler(const ir::Inst& inst) {
  switch (inst.srcs.back().bits) {
    case 1: return handlerOf<1>(inst);
    case 4: return handlerOf<4>(inst);
    case 8: return handlerOf<8>(inst);
    default: return handlerOf<16>(inst);
  }
}

}  // namespace margay::machine
