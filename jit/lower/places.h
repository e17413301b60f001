// Where in the host's memory each lane of an access is.
#pragma once

#include "jit/lower/slices.h"

namespace margay::jit {

struct Places {
  enum class Kind : u8 {
    Strided,    ///< At `rows[row] + stride * column`.
    Scattered,  ///< At `rows[0] + offsets[lane]`, for active lanes only.
  };

  Kind kind = Kind::Strided;
  std::array<Pointer, kMaxSlices> rows;
  s64 stride = 0;
  Slices offsets;
  /// For an element of local memory that is less than a word: the bit at which it starts there.
  Reg firstBit = ir::kNone;
  ir::Space space = ir::Space::Global;

  bool isStrided() const { return kind == Kind::Strided; }
  bool isLocal() const { return space == ir::Space::Local; }
  /// Whether only this worker can see the memory.
  bool isUnshared() const { return isLocal() || space == ir::Space::Shared; }
  /// The distance from one 32-bit word of an access to its next.
  s64 wordPitch() const { return isLocal() ? 4 * kWarpSize : 4; }

  Places operator+(s64 bytes) const {
    Places moved = *this;
    for (Pointer& row : moved.rows) row.offset += bytes;
    return moved;
  }
};

/// What the leader of a group leaves for its other members.
struct SharedCheck {
  /// Zero if its checks failed, and the rest is void. kNone if it had none.
  Reg valid = ir::kNone;
  Places places;              ///< Of the group's lowest offset.
  std::vector<Slices> words;  ///< What it fetched for them.
};

}  // namespace margay::jit
