// CUDA arrays: texels in memory that a program reaches only by copies, textures and surfaces.
#pragma once

#include "emulator/texture/object.h"
#include "runtime/config/specification.h"
#include "runtime/memory/box.h"
#include "runtime/memory/memory.h"

namespace margay::runtime {

/// Numbered as in both APIs.
inline constexpr u32 kArrayLayered = 1;
inline constexpr u32 kArraySurface = 2;
inline constexpr u32 kArrayCubemap = 4;
inline constexpr u32 kArrayGather = 8;
inline constexpr u32 kArraySparse = 0x40;
inline constexpr u32 kArrayDeferredMapping = 0x80;

/// An array as a program describes it. A dimension that it lacks is 0, and layers are its depth.
struct ArrayShape {
  texture::Format format;
  u64 width = 0, height = 0, depth = 0;
  u32 flags = 0;

  /// Throws Error unless the device can have such an array.
  void check(const Specification& device, bool mipmapped) const;

  // The rest need a shape that has been checked.
  ir::Geometry geometry() const;
  Dim3 size() const;
  u32 fullLevelCount() const;
  ArrayShape level(u32 index) const;
};

/// Its rows and slices are packed, with no padding.
class Array {
 public:
  Array(Memory& memory, const ArrayShape& shape, bool isLevel);

  const ArrayShape& shape() const { return shape_; }
  /// Whether it belongs to a mipmapped array, and so is freed with that.
  bool isLevel() const { return isLevel_; }
  DevicePtr address() const { return memory_.address(); }
  u64 rowBytes() const { return shape_.width * shape_.format.bytes(); }

  // These throw Status::InvalidValue unless all is inside. `x` counts bytes.
  Pitched box(u64 x, u64 y, u64 z, const ByteExtent& extent) const;
  /// Bytes that run on from row to row of the first slice.
  Pitched run(u64 x, u64 y, u64 bytes) const;

 private:
  ArrayShape shape_;
  bool isLevel_;
  InternalMemory memory_;
};

}  // namespace margay::runtime
