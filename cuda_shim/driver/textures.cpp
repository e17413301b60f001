// Arrays, and texture and surface objects, as the driver API describes them.
#include <algorithm>

#include "cuda_shim/common/texture/formats.h"
#include "cuda_shim/common/texture/objects.h"
#include "cuda_shim/driver/api.h"

namespace margay::shim::driver {
namespace {

using texture::Encoding;

struct PlainFormat {
  ArrayFormat name;
  Encoding encoding;
  u32 bits;
};

constexpr PlainFormat kPlainFormats[] = {
    {ArrayFormat::U8, Encoding::Unsigned, 8},   {ArrayFormat::S8, Encoding::Signed, 8},
    {ArrayFormat::U16, Encoding::Unsigned, 16}, {ArrayFormat::S16, Encoding::Signed, 16},
    {ArrayFormat::U32, Encoding::Unsigned, 32}, {ArrayFormat::S32, Encoding::Signed, 32},
    {ArrayFormat::Half, Encoding::Float, 16},   {ArrayFormat::Float, Encoding::Float, 32}};

texture::Format formatOf(Channels channels) {
  const auto [name, count] = channels;
  require(count == 1 || count == 2 || count == 4);
  const auto* plain = std::ranges::find(kPlainFormats, name, &PlainFormat::name);
  if (plain != std::end(kPlainFormats)) return {plain->encoding, plain->bits, count};
  require(name > ArrayFormat::Float && name <= ArrayFormat::Snorm16X4);
  const int index = static_cast<int>(name) - static_cast<int>(ArrayFormat::Unorm8X1);
  if (index < 0) runtime::refuse("a block-compressed, planar or 10-bit array format");
  const texture::Format format = normalisedFormat(index);
  require(format.channels == count);
  return format;
}

Channels channelsOf(texture::Format format) {
  for (const PlainFormat& plain : kPlainFormats) {
    if (plain.encoding == format.encoding && plain.bits == format.bits)
      return {plain.name, format.channels};
  }
  return {ArrayFormat{static_cast<int>(ArrayFormat::Unorm8X1) + indexOfNormalised(format)},
          format.channels};
}

runtime::ArrayShape shapeOf(const Array3DDescriptor& descriptor) {
  const auto [width, height, depth] = descriptor.extent;
  return {formatOf(descriptor.channels), width, height, depth, descriptor.flags};
}

TextureSource checkedSource(const ResourceDesc& resource) {
  require(resource.flags == 0);
  return sourceOf(resource, formatOf);
}

/// Whether kReadAsInteger makes a difference.
bool isPromoted(texture::Format format) { return format.isInteger() && format.bits < 32; }

Sampling unpack(const TextureDesc& sampling, texture::Format format) {
  const auto has = [&](u32 flag) { return (sampling.flags & flag) != 0 ? 1 : 0; };
  const bool normalises = isPromoted(format)
                              ? has(kReadAsInteger) == 0
                              : !format.isInteger() && format.encoding != Encoding::Float;
  return {sampling.addressMode,
          sampling.filterMode,
          normalises ? kReadModeNormalizedFloat : 0,
          has(kSrgb),
          sampling.borderColor,
          has(kNormalizedCoordinates),
          sampling.maxAnisotropy,
          sampling.mipmapFilterMode,
          sampling.mipmapLevelBias,
          sampling.minMipmapLevelClamp,
          sampling.maxMipmapLevelClamp,
          has(kDisableTrilinearOptimization),
          has(kSeamlessCubemap)};
}

TextureDesc pack(const Sampling& sampling, texture::Format format) {
  const auto flag = [](bool set, u32 bit) { return set ? bit : 0; };
  return {sampling.addressMode,
          sampling.filterMode,
          flag(isPromoted(format) && sampling.readMode == 0, kReadAsInteger) |
              flag(sampling.normalizedCoords != 0, kNormalizedCoordinates) |
              flag(sampling.sRGB != 0, kSrgb) |
              flag(sampling.disableTrilinearOptimization != 0, kDisableTrilinearOptimization) |
              flag(sampling.seamlessCubemap != 0, kSeamlessCubemap),
          sampling.maxAnisotropy,
          sampling.mipmapFilterMode,
          sampling.mipmapLevelBias,
          sampling.minMipmapLevelClamp,
          sampling.maxMipmapLevelClamp,
          sampling.borderColor};
}

}  // namespace

void arrayCreate(Handle* array, const ArrayDescriptor* shape) {
  const auto& [width, height, channels] = deref(shape);
  const Array3DDescriptor volume{{width, height, 0}, channels};
  array3DCreate(array, &volume);
}

void array3DCreate(Handle* array, const Array3DDescriptor* descriptor) {
  const runtime::ArrayShape shape = shapeOf(deref(descriptor));
  Device& device = Api::context();
  deref(array) = Handle::Null;
  *array = createArray(device, shape);
}

void mipmappedArrayCreate(Handle* mipmap, const Array3DDescriptor* descriptor, u32 levels) {
  const runtime::ArrayShape shape = shapeOf(deref(descriptor));
  Device& device = Api::context();
  deref(mipmap) = Handle::Null;
  *mipmap = createMipmappedArray(device, shape, levels);
}

void arrayGetDescriptor(Device& device, ArrayDescriptor* descriptor, Handle array) {
  const runtime::ArrayShape shape = device.textures().array(array)->shape();
  require(shape.depth == 0);
  deref(descriptor) = {shape.width, shape.height, channelsOf(shape.format)};
}

void array3DGetDescriptor(Array3DDescriptor* descriptor, Handle array) {
  require(descriptor != nullptr);
  const runtime::ArrayShape shape = Api::context().textures().array(array)->shape();
  *descriptor = {{shape.width, shape.height, shape.depth}, channelsOf(shape.format), shape.flags};
}

void arrayDestroy(Handle array) {
  require(array != Handle::Null, Status::InvalidResourceHandle);
  freeArray(Api::context(), array);
}

void texObjectCreate(u64* object, const ResourceDesc* resource, const TextureDesc* sampling,
                     const ResourceViewDesc* view) {
  const TextureSource source = checkedSource(deref(resource));
  require(object != nullptr && sampling != nullptr);
  Device& device = Api::context();
  runtime::Resource texels = texelsOf(device, source, view);
  const Sampling unpacked = unpack(*sampling, texels.format());
  *object = createTexture(device, std::move(texels), source, unpacked, view, true);
}

void texObjectGetResourceDesc(Device& device, ResourceDesc* resource, u64 object) {
  describeSource(describeTexture(device, object).source, channelsOf, resource);
}

void texObjectGetTextureDesc(Device& device, TextureDesc* sampling, u64 object) {
  const TextureDescription description = describeTexture(device, object);
  deref(sampling) = pack(description.sampling, description.stored);
}

void surfObjectCreate(u64* object, const ResourceDesc* resource) {
  const TextureSource source = checkedSource(deref(resource));
  Device& device = Api::context();
  require(object != nullptr);
  *object = createSurface(device, source);
}

void surfObjectGetResourceDesc(Device& device, ResourceDesc* resource, u64 object) {
  describeSource(describeSurface(device, object), channelsOf, resource);
}

void deviceGetTexture1DLinearMaxWidth(size_t* texels, ArrayFormat format, u32 count, int ordinal) {
  const u64 most = runtime::maxBufferTexels(formatOf({format, count}));
  deviceAt(ordinal);
  deref(texels) = most;
}

}  // namespace margay::shim::driver
