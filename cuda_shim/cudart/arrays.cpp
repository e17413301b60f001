// Arrays, as the runtime API describes them.
#include "cuda_shim/cudart/api.h"
#include "cuda_shim/cudart/channel_formats.h"

namespace margay::shim::cudart {
namespace {

runtime::ArrayShape shapeOf(const ChannelFormatDesc* channels, Extent extent, u32 flags) {
  return {formatOf(deref(channels)), extent.width, extent.height, extent.depth, flags};
}

}  // namespace

ChannelFormatDesc createChannelDesc(int x, int y, int z, int w, ChannelKind kind) noexcept {
  return {x, y, z, w, kind};
}

void mallocArray(Device& device, Handle* array, const ChannelFormatDesc* channels, size_t width,
                 size_t height, u32 flags) {
  malloc3DArray(device, array, channels, {width, height, 0}, flags);
}

void malloc3DArray(Device& device, Handle* array, const ChannelFormatDesc* channels, Extent extent,
                   u32 flags) {
  deref(array) = Handle::Null;
  *array = createArray(device, shapeOf(channels, extent, flags));
}

void mallocMipmappedArray(Device& device, Handle* mipmap, const ChannelFormatDesc* channels,
                          Extent extent, u32 levels, u32 flags) {
  deref(mipmap) = Handle::Null;
  *mipmap = createMipmappedArray(device, shapeOf(channels, extent, flags), levels);
}

void arrayGetInfo(Device& device, ChannelFormatDesc* channels, Extent* extent, u32* flags,
                  Handle array) {
  const runtime::ArrayShape shape = device.textures().array(array)->shape();
  if (channels != nullptr) *channels = channelsOf(shape.format);
  if (extent != nullptr) *extent = {shape.width, shape.height, shape.depth};
  if (flags != nullptr) *flags = shape.flags;
}

void getChannelDesc(Device& device, ChannelFormatDesc* channels, Handle array) {
  require(channels != nullptr);
  *channels = channelsOf(device.textures().array(array)->shape().format);
}

}  // namespace margay::shim::cudart
