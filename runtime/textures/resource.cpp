#include "runtime/textures/resource.h"

#include <algorithm>

#include "runtime/base/status.h"

namespace margay::runtime {
namespace {

void checkAddress(const Specification& device, DevicePtr address) {
  require(address != 0 && address % device[Attribute::TextureAlignment] == 0);
}

}  // namespace

u64 maxBufferTexels(texture::Format format) {
  return std::min(u64{1} << 30, (u64{1} << 32) / format.bytes());
}

Resource Resource::ofArrays(std::span<const std::shared_ptr<const Array>> levels) {
  Resource resource;
  resource.geometry_ = levels[0]->shape().geometry();
  resource.format_ = levels[0]->shape().format;
  for (const auto& array : levels) {
    resource.levels_.push_back({array->address(), array->shape().size(), array->rowBytes()});
    resource.arrays_.push_back(array);
  }
  return resource;
}

Resource Resource::ofBuffer(const Specification& device, DevicePtr address, texture::Format format,
                            u64 bytes) {
  checkAddress(device, address);
  const u64 texels = bytes / format.bytes();
  require(texels <= maxBufferTexels(format));
  Resource resource;
  resource.isBuffer_ = true;
  resource.format_ = format;
  resource.levels_ = {{address, {static_cast<u32>(texels)}, bytes}};
  return resource;
}

Resource Resource::ofPitched(const Specification& device, DevicePtr address, texture::Format format,
                             u64 width, u64 height, u64 pitch) {
  using enum Attribute;
  checkAddress(device, address);
  require(pitch % device[TexturePitchAlignment] == 0 && pitch <= device[MaxTexture2DLinearPitch] &&
          width <= device[MaxTexture2DLinearWidth] && height <= device[MaxTexture2DLinearHeight]);
  Resource resource;
  resource.geometry_ = ir::Geometry::Plane;
  resource.format_ = format;
  resource.levels_ = {{address, {static_cast<u32>(width), static_cast<u32>(height)}, pitch}};
  return resource;
}

void Resource::reinterpret(texture::Format format) {
  require(format.bytes() == format_.bytes());
  format_ = format;
}

void Resource::narrow(Range levels, Range layers) {
  require(levels.first <= levels.last && levels.first < levels_.size());
  levels_.resize(std::min<u64>(levels_.size(), u64{levels.last} + 1));
  levels_.erase(levels_.begin(), levels_.begin() + levels.first);
  if (!ir::isLayered(geometry_)) return require(layers.first == 0 && layers.last == 0);
  // As on the GPU, a layered cubemap's first layer counts faces, but the number of layers, cubes.
  const u32 slices = ir::isCube(geometry_) ? texture::kCubeFaces : 1;
  const u32 depth = levels_[0].size.z;
  require(layers.first <= layers.last && layers.first <= depth - slices);
  const u32 count = std::min(layers.last - layers.first, (depth - layers.first) / slices - 1) + 1;
  for (Level& level : levels_) {
    level.address += level.rowPitch * level.size.y * layers.first;
    level.size.z = count * slices;
  }
}

std::optional<texture::Storage> Resource::resolve(const Memory& memory, bool evenIfFreed) const {
  if (std::ranges::any_of(arrays_, &std::weak_ptr<const Array>::expired)) return std::nullopt;
  const auto owners = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  texture::Storage image{geometry_, isBuffer_, format_, {}, owners};
  for (const Level& level : levels_) {
    std::optional<machine::Region> found;
    if (const std::optional<Allocation> live = memory.findAllocation(level.address)) {
      found = {live->base, live->size, live->host, live->writable, live->owner};
    } else if (evenIfFreed) {
      found = memory.findRegion(level.address);
    }
    // An empty buffer reads as zeros, but an empty plane has no texel to clamp to.
    if (!found || (level.size.volume() == 0 && !isBuffer_)) return std::nullopt;
    const std::span bytes(found->host + (level.address - found->base),
                          found->base + found->size - level.address);
    image.levels.push_back({level.size, level.rowPitch, bytes});
    owners->push_back(found->owner);
  }
  return image;
}

}  // namespace margay::runtime
