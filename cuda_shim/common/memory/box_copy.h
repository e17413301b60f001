// A copy of up to three dimensions, as both APIs' descriptions come down to it.
#pragma once

#include "cuda_shim/cudart/copies.h"
#include "runtime/work/work.h"

namespace margay::cudart {

/// Its width and x positions are in bytes. Members that fail throw Error.
struct BoxCopy {
  struct End {
    Side side = Side::Unified;
    void* array = nullptr;
    PitchedPtr memory{};  ///< A pitch or a height of 0 is the least that holds the box.
    Pos at{};
  };

  /// Each end's array, if it has one, is its device's.
  static BoxCopy of(Device& target, Device& source, const Memcpy3DParms& parameters);
  /// What the work was made from, or else a copy of the same bytes.
  static BoxCopy of(const runtime::CopyWork& work);

  runtime::CopyWork work(Device& target, Device& source) const;
  Memcpy3DParms parameters() const;

  End to, from;
  runtime::ByteExtent extent;
  /// If there is an array, the runtime API counts the width and both x positions in its texels.
  u32 unitBytes = 1;
};

/// The size of the texels of two arrays, which must agree. Either may be null, and with both it
/// is 1.
u32 commonTexelBytes(Device& target, void* to, Device& source, void* from);

/// The job of a node that makes the copy.
runtime::NodeParams copyParams(Device& device, const BoxCopy& copy);

}  // namespace margay::cudart
