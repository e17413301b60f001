// A copy of up to three dimensions, as both APIs' descriptions come down to it.
#pragma once

#include "cuda_shim/common/memory/abi.h"
#include "cuda_shim/common/memory/copies.h"

namespace margay::shim {

/// Its width and x positions are in bytes. Members that fail throw Error.
struct BoxCopy {
  /// Linear memory. A pitch or a height of 0 is the least that holds the box.
  struct Memory {
    void* pointer = nullptr;
    size_t pitch = 0, width = 0, height = 0;
  };
  struct End {
    Side side = Side::Unified;
    Handle array = Handle::Null;
    Memory memory{};
    Pos at{};
  };

  /// What the work was made from, or else a copy of the same bytes.
  static BoxCopy of(const runtime::CopyWork& work);

  /// Each end's array, if it has one, is its device's.
  runtime::CopyWork work(Device& target, Device& source) const;

  End to, from;
  runtime::ByteExtent extent;
  /// If there is an array, the runtime API counts the width and both x positions in its texels.
  u32 unitBytes = 1;
};

/// The size of two arrays' texels, which must agree. Either may be null; if both are, it is 1.
u32 commonTexelBytes(Device& target, Handle to, Device& source, Handle from);

}  // namespace margay::shim
