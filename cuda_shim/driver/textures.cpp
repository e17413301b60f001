// Arrays, and texture and surface objects, described to the runtime API in its own terms.
#include <algorithm>
#include "cuda_shim/cudart/channel_formats.h"
#include "cuda_shim/driver/call.h"

namespace margay::driver {
namespace {

using cudart::ChannelFormatDesc;
using cudart::ChannelKind;
using cudart::ResourceType;

struct PlainFormat {
  ArrayFormat format;
  ChannelKind kind;
  int bits;
};

constexpr PlainFormat kPlainFormats[] = {
    {ArrayFormat::U8, ChannelKind::Unsigned, 8},   {ArrayFormat::S8, ChannelKind::Signed, 8},
    {ArrayFormat::U16, ChannelKind::Unsigned, 16}, {ArrayFormat::S16, ChannelKind::Signed, 16},
    {ArrayFormat::U32, ChannelKind::Unsigned, 32}, {ArrayFormat::S32, ChannelKind::Signed, 32},
    {ArrayFormat::Half, ChannelKind::Float, 16},   {ArrayFormat::Float, ChannelKind::Float, 32}};

/// Both APIs list the normalised formats in the same order: three of 8 bits, then three of 16.
constexpr int kNormalisedShift =
    static_cast<int>(ArrayFormat::Unorm8X1) - static_cast<int>(ChannelKind::UnsignedNormalized8X1);

PlainFormat describe(ArrayFormat format) {
  const auto* plain = std::ranges::find(kPlainFormats, format, &PlainFormat::format);
  if (plain != std::end(kPlainFormats)) return *plain;
  require(format > ArrayFormat::Float && format <= ArrayFormat::Snorm16X4);
  const int index = static_cast<int>(format) - static_cast<int>(ArrayFormat::Unorm8X1);
  if (index < 0) runtime::refuse("a block-compressed, planar or 10-bit array format");
  return {format, ChannelKind{static_cast<int>(format) - kNormalisedShift}, 8 << (index / 3 % 2)};
}

ChannelFormatDesc toRuntime(Channels channels) {
  require(channels.count == 1 || channels.count == 2 || channels.count == 4);
  const PlainFormat format = describe(channels.format);
  const auto bits = [&](u32 channel) { return channel < channels.count ? format.bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), format.kind};
}

Channels toDriver(const ChannelFormatDesc& channels) {
  const u32 count = cudart::formatOf(channels).channels;
  for (const PlainFormat& plain : kPlainFormats) {
    if (plain.kind == channels.f && plain.bits == channels.x) return {plain.format, count};
  }
  return {ArrayFormat{static_cast<int>(channels.f) + kNormalisedShift}, count};
}

template <class To, class From, class Convert>
To convertResource(const From& from, Convert convert) {
  To to{from.resType};
  const auto& res = from.res;
  if (from.resType == ResourceType::Linear) {
    to.res.linear = {res.linear.devPtr, convert(res.linear.desc), res.linear.sizeInBytes};
  } else if (from.resType == ResourceType::Pitch2D) {
    to.res.pitch2D = {res.pitch2D.devPtr, convert(res.pitch2D.desc), res.pitch2D.width,
                      res.pitch2D.height, res.pitch2D.pitchInBytes};
  } else {
    to.res.array = res.array;
  }
  return to;
}

cudart::ResourceDesc toRuntime(const ResourceDesc& resource) {
  require(resource.flags == 0);
  return convertResource<cudart::ResourceDesc>(resource, [](Channels c) { return toRuntime(c); });
}

Status getResource(ResourceDesc* resource, u64 object, Status (*get)(cudart::ResourceDesc*, u64)) {
  return guarded([&] {
    cudart::ResourceDesc read{};
    check(get(&read, object));
    deref(resource) = convertResource<ResourceDesc>(read, toDriver);
  });
}

texture::Format formatOf(const cudart::ResourceDesc& resource,
                         const cudart::ResourceViewDesc* view) {
  if (resource.resType == ResourceType::Linear) return cudart::formatOf(resource.res.linear.desc);
  if (resource.resType == ResourceType::Pitch2D) return cudart::formatOf(resource.res.pitch2D.desc);
  if (view != nullptr && view->format != cudart::ViewFormat{})
    return cudart::formatOf(view->format);
  Handle array = resource.res.array;
  if (resource.resType == ResourceType::MipmappedArray)
    check(cudart::getMipmappedArrayLevel(&array, array, 0));
  ChannelFormatDesc channels{};
  check(cudart::getChannelDesc(&channels, array));
  return cudart::formatOf(channels);
}

/// Whether kReadAsInteger makes a difference.
bool isPromoted(texture::Format format) { return format.isInteger() && format.bits < 32; }

cudart::TextureDesc toRuntime(const TextureDesc& sampling, texture::Format format) {
  const auto has = [&](u32 flag) { return (sampling.flags & flag) != 0 ? 1 : 0; };
  const bool normalises = isPromoted(format)
                              ? has(kReadAsInteger) == 0
                              : !format.isInteger() && format.encoding != texture::Encoding::Float;
  return {sampling.addressMode,
          sampling.filterMode,
          normalises ? cudart::kReadModeNormalizedFloat : 0,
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

TextureDesc toDriverSampling(const cudart::TextureDesc& sampling, texture::Format format) {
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

Status arrayCreate(Handle* array, const ArrayDescriptor* shape) {
  if (shape == nullptr) return Status::InvalidValue;
  const Array3DDescriptor volume{{shape->width, shape->height, 0}, shape->channels};
  return array3DCreate(array, &volume);
}

Status array3DCreate(Handle* array, const Array3DDescriptor* shape) {
  return guarded([&] {
    const ChannelFormatDesc channels = toRuntime(deref(shape).channels);
    check(cudart::malloc3DArray(array, &channels, shape->extent, shape->flags));
  });
}

Status mipmappedArrayCreate(Handle* mipmap, const Array3DDescriptor* shape, u32 levels) {
  return guarded([&] {
    const ChannelFormatDesc channels = toRuntime(deref(shape).channels);
    check(cudart::mallocMipmappedArray(mipmap, &channels, shape->extent, levels, shape->flags));
  });
}

Status arrayGetDescriptor(ArrayDescriptor* shape, Handle array) {
  return guarded([&] {
    Array3DDescriptor volume{};
    check(array3DGetDescriptor(&volume, array));
    require(volume.extent.depth == 0);
    deref(shape) = {volume.extent.width, volume.extent.height, volume.channels};
  });
}

Status array3DGetDescriptor(Array3DDescriptor* shape, Handle array) {
  return guarded([&] {
    ChannelFormatDesc channels{};
    check(cudart::arrayGetInfo(&channels, &deref(shape).extent, &shape->flags, array));
    shape->channels = toDriver(channels);
  });
}

Status arrayDestroy(Handle array) {
  return array != Handle::Null ? cudart::freeArray(array) : Status::InvalidResourceHandle;
}

Status texObjectCreate(u64* object, const ResourceDesc* resource, const TextureDesc* sampling,
                       const cudart::ResourceViewDesc* view) {
  return guarded([&] {
    const cudart::ResourceDesc texels = toRuntime(deref(resource));
    const cudart::TextureDesc translated = toRuntime(deref(sampling), formatOf(texels, view));
    check(cudart::createTextureObject<cudart::Abi::Cuda13>(object, &texels, &translated, view));
  });
}

Status texObjectGetResourceDesc(ResourceDesc* resource, u64 object) {
  return getResource(resource, object, cudart::getTextureObjectResourceDesc);
}

Status texObjectGetTextureDesc(TextureDesc* sampling, u64 object) {
  return guarded([&] {
    cudart::ResourceDesc resource{};
    cudart::ResourceViewDesc view{};
    cudart::TextureDesc read{};
    check(cudart::getTextureObjectResourceDesc(&resource, object));
    check(cudart::getTextureObjectResourceViewDesc(&view, object));
    check(cudart::getTextureObjectTextureDesc(&read, object));
    deref(sampling) = toDriverSampling(read, formatOf(resource, &view));
  });
}

Status surfObjectCreate(u64* object, const ResourceDesc* resource) {
  return guarded([&] {
    const cudart::ResourceDesc texels = toRuntime(deref(resource));
    check(cudart::createSurfaceObject(object, &texels));
  });
}

Status surfObjectGetResourceDesc(ResourceDesc* resource, u64 object) {
  return getResource(resource, object, cudart::getSurfaceObjectResourceDesc);
}

Status deviceGetTexture1DLinearMaxWidth(size_t* texels, ArrayFormat format, u32 count,
                                        int ordinal) {
  return guarded([&] {
    const ChannelFormatDesc channels = toRuntime(Channels{format, count});
    check(cudart::deviceGetTexture1DLinearMaxWidth(texels, &channels, ordinal));
  });
}

}  // namespace margay::driver
