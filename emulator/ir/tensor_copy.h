// What a TensorCopy op does, which travels in its mods.aux, and the order of its sources.
#pragma once

#include "emulator/ir/op.h"

namespace margay::ir {

/// A load goes to shared memory. A store and a reduction come from it.
enum class TensorAction : u8 { Load, Store, Reduce, Prefetch };

enum class TensorMode : u8 {
  Tiled,
  FourRows,  ///< Of a matrix. The coordinates are a column, and then the rows.
  Im2col,
  Wide,     ///< An im2col along one axis. It has a halo and one offset.
  Wide128,  ///< The same, of 128 pixels.
};

struct TensorForm {
  TensorAction action = TensorAction::Load;
  TensorMode mode = TensorMode::Tiled;
  AtomicOp reduction = AtomicOp::Add;

  constexpr bool isIm2col() const { return mode >= TensorMode::Im2col; }
  constexpr bool isWide() const { return mode >= TensorMode::Wide; }
  constexpr bool writesTensor() const {
    return action == TensorAction::Store || action == TensorAction::Reduce;
  }

  constexpr u32 encode() const {
    return static_cast<u32>(action) | static_cast<u32>(mode) << 4 |
           static_cast<u32>(reduction) << 8;
  }
  static constexpr TensorForm of(const Mods& mods) {
    return {static_cast<TensorAction>(mods.aux & 15), static_cast<TensorMode>(mods.aux >> 4 & 15),
            static_cast<AtomicOp>(mods.aux >> 8)};
  }
};

struct TensorSources {
  static constexpr u32 kShared = 0, kMap = 2;  ///< Each is a base and an offset.
  /// An im2col's offsets, which share 16 bits evenly. A wide one has its halo below its offset.
  static constexpr u32 kOffsets = 4, kHaloBits = 11;
  static constexpr u32 kCoordinates = 5;
};

inline constexpr u32 kMaxTensorRank = 5;

/// The width of each of an im2col's offsets and corners.
constexpr u32 im2colBits(u32 rank) { return 16 / (rank - 2); }

}  // namespace margay::ir
