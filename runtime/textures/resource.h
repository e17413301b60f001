// The memory beneath a texture or surface object, by its device addresses.
#pragma once

#include "runtime/textures/array.h"

namespace margay::runtime {

/// A range of levels or layers, both ends included.
struct Range {
  u32 first = 0, last = 0;
};

/// The functions that make or narrow one throw Error for what a driver would refuse.
class Resource {
 public:
  /// An array, or the levels of a mipmapped one.
  static Resource ofArrays(std::span<const std::shared_ptr<const Array>> levels);
  static Resource ofBuffer(const Specification& device, DevicePtr address, texture::Format format,
                           u64 bytes);
  static Resource ofPitched(const Specification& device, DevicePtr address, texture::Format format,
                            u64 width, u64 height, u64 pitch);

  texture::Format format() const { return format_; }
  ir::Geometry geometry() const { return geometry_; }

  /// Reads the texels in another format of the same size.
  void reinterpret(texture::Format format);
  /// Keeps only some levels and layers. What is asked for past the last is ignored.
  void narrow(Range levels, Range layers);

  /// The texels as the host reaches them; nothing if any of their memory is not allocated. With
  /// `evenIfFreed`, linear memory need only be where a kernel could still read it.
  std::optional<texture::Storage> resolve(const Memory& memory, bool evenIfFreed) const;

 private:
  struct Level {
    DevicePtr address = 0;
    Dim3 size;
    u64 rowPitch = 0;
  };

  ir::Geometry geometry_ = ir::Geometry::Line;
  bool isBuffer_ = false;
  texture::Format format_;
  std::vector<Level> levels_;
  std::vector<std::weak_ptr<const Array>> arrays_;
};

/// The most texels that a texture over linear memory may have.
u64 maxBufferTexels(texture::Format format);

}  // namespace margay::runtime
