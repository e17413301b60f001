// Loads, stores and reductions through a tensor map. They are done when the op returns.
#include <atomic>
#include <cstring>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/lane_memory.h"
#include "emulator/machine/ops/tensor_copy.h"
#include "emulator/semantics/evaluate.h"
#include "emulator/semantics/float_format.h"

namespace margay::machine {
namespace {

using ir::AtomicOp;
using ir::TensorAction;
using ir::TensorSources;
using ir::Type;
using tensor_map::Format;
using Piece = TensorCopy::Piece;
using Words = std::array<u32, 4>;

constexpr u32 kPiece = TensorCopy::kPieceBytes, kLineBytes = 128;

/// To nearest even, as `reformat` would, which is too slow for whole tiles.
u32 roundedToTf32(u32 x) {
  constexpr u32 kDropped = lowBits(semantics::kTF32Shift);
  if (semantics::kF32.isNan(x)) return static_cast<u32>(semantics::kF32.canonicalNan()) & ~kDropped;
  return (x + kDropped / 2 + (x >> semantics::kTF32Shift & 1)) & ~kDropped;
}

bool reduces(AtomicOp op, Format format) {
  using enum Format;
  const auto among = [&](auto... formats) { return ((format == formats) || ...); };
  switch (op) {
    case AtomicOp::Add: return among(U32, S32, U64) || isFloat(format);
    case AtomicOp::Min:
    case AtomicOp::Max: return among(U32, S32, U64, S64, F16, BF16);
    case AtomicOp::Inc:
    case AtomicOp::Dec: return among(U32);
    default: return among(U32, S32, U64);
  }
}

ir::Mods reductionOf(AtomicOp op, Format format) {
  constexpr std::array kTypes{Type::U8,  Type::U16, Type::U32, Type::S32, Type::U64, Type::S64,
                              Type::F16, Type::F32, Type::F32, Type::F64, Type::BF16};
  return {.type = kTypes.at(static_cast<size_t>(format)),
          .space = ir::Space::Global,
          .flags = format == Format::F32 ? ir::kNoFlush : u16{0},
          .aux = static_cast<u32>(op)};
}

template <class T>
void reducePiece(const ir::Mods& mods, std::byte* target, const std::byte* source) {
  for (u32 done = 0; done < kPiece; done += sizeof(T)) {
    T operand;
    std::memcpy(&operand, source + done, sizeof(T));
    const std::atomic_ref<T> word(*reinterpret_cast<T*>(target + done));
    for (T old = word.load(); !word.compare_exchange_weak(
             old, static_cast<T>(semantics::combine(mods, old, operand, 0)));) {
    }
  }
}

class Mover {
 public:
  Mover(const WarpOp& op, u32 lane, const TensorCopy& copy)
      : op_(op),
        lane_(lane),
        copy_(copy),
        shared_(op, kPiece, copy.sharedAccess(), TensorSources::kShared, ir::Space::Shared),
        global_(op, kPiece, copy.tensorAccess(), TensorSources::kMap, ir::Space::Global) {}

  void load() {
    // Each half is a NaN of 16 bits, so that the whole is one in every type.
    const u32 fill = copy_.map().get(tensor_map::kFillsWithNan) != 0 ? 0x7ff7'7ff7 : 0;
    const bool tf32 = copy_.map().get(tensor_map::kRoundsToTf32) != 0 &&
                      tensor_map::bitsOf(copy_.format()) == 32 && isFloat(copy_.format());
    forEachPiece([&](const Piece& piece) {
      Words words{fill, fill, fill, fill};
      if (piece.present == kPiece) {
        std::memcpy(&words, global_.locate(lane_, piece.global), kPiece);
      } else {
        const std::span bytes = std::as_writable_bytes(std::span(words));
        const u32 step = piece.present % sizeof(u32) == 0 ? sizeof(u32) : 1;
        for (u32 i = 0; i < piece.present; i += step)
          op_.read(lane_, ir::Space::Global, piece.global + i, bytes.subspan(i, step));
      }
      for (u32 i = 0; tf32 && i < piece.present / sizeof(u32); ++i)
        words[i] = roundedToTf32(words[i]);
      if (copy_.flips() && piece.shared / kLineBytes % 2 != 0)
        words = {words[2], words[3], words[0], words[1]};
      std::memcpy(shared_.locate(lane_, piece.shared), &words, kPiece);
    });
  }

  template <class Write>
  void store(Write write) {
    forEachPiece([&](const Piece& piece) {
      if (piece.present == 0) return;
      const std::byte* source = shared_.locate(lane_, piece.shared);
      write(global_.locate(lane_, piece.global), source);
    });
  }

  /// Shared memory has each element of 6 bits in a byte.
  void storePacked() {
    forEachPiece([&](const Piece& piece) {
      if (piece.present == 0) return;
      const std::byte* source = shared_.locate(lane_, piece.shared);
      std::array<std::byte, kPiece> packed{};
      for (u32 i = 0; i < kPiece; ++i) {
        const u32 bits = (std::to_integer<u32>(source[i]) & lowBits(6)) << i * 6 % 8;
        packed[i * 6 / 8] |= static_cast<std::byte>(bits);
        packed[i * 6 / 8 + 1] |= static_cast<std::byte>(bits >> 8);
      }
      for (u32 i = 0; i < piece.present; i += sizeof(u32))
        op_.write(lane_, ir::Space::Global, piece.global + i,
                  std::span(packed).subspan(i, sizeof(u32)));
    });
  }

  void reduce(AtomicOp reduction) {
    if (!reduces(reduction, copy_.format()))
      op_.fail(lane_, {.cause = Cause::BadTensorCopy,
                       .reason = "gave a map whose element type does not have this reduction"});
    const ir::Mods mods = reductionOf(reduction, copy_.format());
    const u32 bits = ir::bitsOf(mods.type);
    store(std::bind_front(bits == 16   ? reducePiece<u16>
                          : bits == 32 ? reducePiece<u32>
                                       : reducePiece<u64>,
                          mods));
  }

 private:
  template <class Visit>
  void forEachPiece(Visit visit) const {
    copy_.forEachRow([&](std::span<const Piece> row) { std::ranges::for_each(row, visit); });
  }

  const WarpOp& op_;
  u32 lane_;
  const TensorCopy& copy_;
  LaneMemory shared_, global_;
};

}  // namespace

void copyTensor(const WarpOp& op) {
  const ir::TensorForm form = ir::TensorForm::of(op.mods());
  if (form.action == TensorAction::Prefetch) return;
  for (const u32 lane : Lanes(copyingLanes(op))) {
    const TensorCopy copy(op, lane);
    Mover mover(op, lane, copy);
    if (form.action == TensorAction::Load) {
      mover.load();
    } else if (form.action == TensorAction::Store && isPadded(copy.format())) {
      mover.storePacked();
    } else if (form.action == TensorAction::Store) {
      mover.store([](std::byte* to, const std::byte* from) { std::memcpy(to, from, kPiece); });
    } else {
      mover.reduce(form.reduction);
    }
    op.setDst(0, lane, copy.bytes());
  }
}

}  // namespace margay::machine
