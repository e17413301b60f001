#include "runtime/textures/array.h"

#include <algorithm>

#include "runtime/base/status.h"

namespace margay::runtime {
namespace {

using ir::Geometry;

bool isWellFormed(const ArrayShape& shape) {
  const bool layered = (shape.flags & kArrayLayered) != 0;
  if (shape.width == 0 || (layered ? shape.depth == 0 : shape.height == 0 && shape.depth != 0))
    return false;
  if ((shape.flags & kArrayGather) != 0 && shape.geometry() != Geometry::Plane) return false;
  if ((shape.flags & kArrayCubemap) == 0) return true;
  return shape.width == shape.height &&
         (layered ? shape.depth % texture::kCubeFaces == 0 : shape.depth == texture::kCubeFaces);
}

bool isWithinLimits(const ArrayShape& shape, const Specification& device, bool mipmapped) {
  using enum Attribute;
  const auto within = [&](u32 width, u32 height, u32 depth) {
    return shape.width <= width && shape.height <= height && shape.depth <= depth;
  };
  const bool surface = (shape.flags & kArraySurface) != 0;
  switch (shape.geometry()) {
    case Geometry::Line:
      if (mipmapped) return within(device[MaxTexture1DMipmappedWidth], 0, 0);
      return within(device[surface ? MaxSurface1DWidth : MaxTexture1DWidth], 0, 0);
    case Geometry::Plane:
      if (mipmapped)
        return within(device[MaxTexture2DMipmappedWidth], device[MaxTexture2DMipmappedHeight], 0);
      if ((shape.flags & kArrayGather) != 0)
        return within(device[MaxTexture2DGatherWidth], device[MaxTexture2DGatherHeight], 0);
      return within(device[MaxTexture2DWidth], device[MaxTexture2DHeight], 0);
    case Geometry::Volume:
      return within(device[MaxTexture3DWidth], device[MaxTexture3DHeight],
                    device[MaxTexture3DDepth]) ||
             (!surface &&
              within(device[MaxTexture3DWidthAlternate], device[MaxTexture3DHeightAlternate],
                     device[MaxTexture3DDepthAlternate]));
    case Geometry::LayeredLine:
      return within(device[MaxTexture1DLayeredWidth], 0, device[MaxTexture1DLayeredLayers]);
    case Geometry::LayeredPlane:
      return within(device[MaxTexture2DLayeredWidth], device[MaxTexture2DLayeredHeight],
                    device[MaxTexture2DLayeredLayers]);
    default:
      return within(device[MaxTextureCubemapWidth], device[MaxTextureCubemapWidth],
                    device[MaxTextureCubemapLayeredLayers]);
  }
}

}  // namespace

void ArrayShape::check(const Specification& device, bool mipmapped) const {
  if ((flags & (kArraySparse | kArrayDeferredMapping)) != 0)
    refuse("a sparse array, or one with deferred mapping,");
  require((flags & ~(kArrayLayered | kArraySurface | kArrayCubemap | kArrayGather)) == 0);
  require(isWellFormed(*this) && isWithinLimits(*this, device, mipmapped));
}

Geometry ArrayShape::geometry() const {
  const bool layered = (flags & kArrayLayered) != 0;
  if ((flags & kArrayCubemap) != 0) return layered ? Geometry::LayeredCube : Geometry::Cube;
  if (height == 0) return layered ? Geometry::LayeredLine : Geometry::Line;
  if (layered) return Geometry::LayeredPlane;
  return depth == 0 ? Geometry::Plane : Geometry::Volume;
}

Dim3 ArrayShape::size() const {
  return {static_cast<u32>(width), std::max(static_cast<u32>(height), 1U),
          std::max(static_cast<u32>(depth), 1U)};
}

u32 ArrayShape::fullLevelCount() const {
  const u64 longest = std::max({width, height, geometry() == Geometry::Volume ? depth : 0});
  return static_cast<u32>(std::bit_width(longest));
}

ArrayShape ArrayShape::level(u32 index) const {
  const auto shrink = [&](u64 length) {
    return std::max(length >> index, std::min<u64>(length, 1));
  };
  return {format, shrink(width), shrink(height),
          geometry() == Geometry::Volume ? shrink(depth) : depth, flags};
}

Array::Array(Memory& memory, const ArrayShape& shape, bool isLevel)
    : shape_(shape),
      isLevel_(isLevel),
      memory_(memory, shape.size().volume() * shape.format.bytes(), MemoryKind::Device,
              Memory::kAlignment) {}

Pitched Array::box(u64 x, u64 y, u64 z, const ByteExtent& extent) const {
  const Dim3 size = shape_.size();
  require(checkedSum(x, extent.width) <= rowBytes() && checkedSum(y, extent.height) <= size.y &&
          checkedSum(z, extent.depth) <= size.z);
  return {address() + (z * size.y + y) * rowBytes() + x, rowBytes(), rowBytes() * size.y,
          Side::Array};
}

Pitched Array::run(u64 x, u64 y, u64 bytes) const {
  const Pitched start = box(x, y, 0, {0});
  require(bytes <= start.slicePitch - (start.address - address()));
  return start;
}

}  // namespace margay::runtime
