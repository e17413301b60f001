// Boxes of bytes, of up to three dimensions.
#pragma once

#include <cstddef>
#include <memory>

#include "emulator/base/scalars.h"
#include "runtime/base/status.h"

namespace margay::runtime {

// These throw Status::InvalidValue on overflow.
inline u64 checkedSum(u64 a, u64 b) {
  require(!__builtin_add_overflow(a, b, &a));
  return a;
}
inline u64 checkedProduct(u64 a, u64 b) {
  require(!__builtin_mul_overflow(a, b, &a));
  return a;
}

struct ByteExtent {
  u64 width = 0;  ///< In bytes.
  u64 height = 1;
  u64 depth = 1;

  bool empty() const { return width == 0 || height == 0 || depth == 0; }
  u64 volume() const { return checkedProduct(checkedProduct(width, height), depth); }
  bool isOneRow() const { return height == 1 && depth == 1; }
  bool operator==(const ByteExtent&) const = default;
};

/// What the program says that one end of a copy is. The last two must be memory that CUDA knows.
enum class Side : u8 { Unified, Host, Device, Array };

/// Where a box of bytes starts, and how its rows and slices are spaced.
struct Pitched {
  u64 address = 0;
  u64 rowPitch = 0;
  u64 slicePitch = 0;
  Side side = Side::Unified;

  bool operator==(const Pitched&) const = default;
};

/// The bytes from the start of a box to its end. It must not be empty.
inline u64 reachOf(const Pitched& box, const ByteExtent& extent) {
  return checkedSum(checkedSum(checkedProduct(extent.depth - 1, box.slicePitch),
                               checkedProduct(extent.height - 1, box.rowPitch)),
                    extent.width);
}

/// A box that a Routine reads or writes.
struct Operand {
  enum class Use : u8 {
    Read,
    Write,       ///< Every byte, whether or not it is read first.
    CopyToNext,  ///< It is read, and the next operand gets its bytes unchanged.
  };

  Use use = Use::Read;
  Pitched box;  ///< Its address is 0 for pageable memory.
  ByteExtent extent;
  std::byte* host = nullptr;          ///< Null until it is resolved.
  std::shared_ptr<const void> owner;  ///< Keeps `host` valid.

  bool writes() const { return use == Use::Write; }
  /// Rows are numbered on from one slice to the next.
  std::byte* row(u64 index) const {
    return host + index / extent.height * box.slicePitch + index % extent.height * box.rowPitch;
  }
};

}  // namespace margay::runtime
