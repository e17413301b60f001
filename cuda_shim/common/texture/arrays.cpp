// Arrays and mipmapped arrays.
#include "cuda_shim/common/call.h"
#include "cuda_shim/cudart/channel_formats.h"

namespace margay::cudart {
namespace {

runtime::ArrayShape checkedShape(Device& device, const ChannelFormatDesc* channels, Extent extent,
                                 u32 flags, bool mipmapped) {
  const runtime::ArrayShape shape{formatOf(deref(channels)), extent.width, extent.height,
                                  extent.depth, flags};
  shape.check(device.specification(), mipmapped);
  return shape;
}

/// As on a GPU, freeing waits for all work first.
Status release(Handle handle, void (runtime::Textures::*free)(Handle)) {
  return api([&](Device& device) {
    if (handle == Handle::Null) return;
    device.synchronize();
    (device.textures().*free)(handle);
  });
}

}  // namespace

ChannelFormatDesc createChannelDesc(int x, int y, int z, int w, ChannelKind kind) {
  return {x, y, z, w, kind};
}

Status mallocArray(Handle* array, const ChannelFormatDesc* channels, size_t width, size_t height,
                   u32 flags) {
  return malloc3DArray(array, channels, {width, height, 0}, flags);
}

Status malloc3DArray(Handle* array, const ChannelFormatDesc* channels, Extent extent, u32 flags) {
  return api([&](Device& device) {
    deref(array) = Handle::Null;
    *array = device.textures().addArray(checkedShape(device, channels, extent, flags, false));
  });
}

Status mallocMipmappedArray(Handle* mipmap, const ChannelFormatDesc* channels, Extent extent,
                            u32 levels, u32 flags) {
  return api([&](Device& device) {
    deref(mipmap) = Handle::Null;
    *mipmap =
        device.textures().addMipmap(checkedShape(device, channels, extent, flags, true), levels);
  });
}

Status getMipmappedArrayLevel(Handle* array, Handle mipmap, u32 level) {
  return api([&](Device& device) {
    const std::vector<Handle> levels = device.textures().levels(mipmap);
    require(level < levels.size());
    deref(array) = levels[level];
  });
}

Status freeArray(Handle array) { return release(array, &runtime::Textures::freeArray); }
Status freeMipmappedArray(Handle mipmap) { return release(mipmap, &runtime::Textures::freeMipmap); }

Status arrayGetInfo(ChannelFormatDesc* channels, Extent* extent, u32* flags, Handle array) {
  return api([&](Device& device) {
    const runtime::ArrayShape shape = device.textures().array(array)->shape();
    if (channels != nullptr) *channels = channelsOf(shape.format);
    if (extent != nullptr) *extent = {shape.width, shape.height, shape.depth};
    if (flags != nullptr) *flags = shape.flags;
  });
}

Status getChannelDesc(ChannelFormatDesc* channels, Handle array) {
  return api([&](Device& device) {
    require(channels != nullptr);
    *channels = channelsOf(device.textures().array(array)->shape().format);
  });
}

}  // namespace margay::cudart
