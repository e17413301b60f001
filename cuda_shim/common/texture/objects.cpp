// Texture and surface objects.
#include "cuda_shim/common/call.h"
#include "cuda_shim/cudart/channel_formats.h"

namespace margay::cudart {
namespace {

using runtime::Resource;
using texture::Encoding;
using Kind = texture::Object::Kind;

/// What an object was made from. What was not given is zeros.
struct Description {
  ResourceDesc resource{};
  TextureDesc sampling{};
  ResourceViewDesc view{};
};

Resource overArrays(Device& device, const std::vector<Handle>& handles,
                    const ResourceViewDesc* view) {
  std::vector<std::shared_ptr<const runtime::Array>> levels;
  levels.reserve(handles.size());
  for (const Handle handle : handles) levels.push_back(device.textures().array(handle));
  Resource resource = Resource::ofArrays(levels);
  if (view == nullptr) return resource;
  resource.reinterpret(formatOf(view->format));
  const runtime::ArrayShape& shape = levels[0]->shape();
  require(view->width == shape.width && view->height == shape.height && view->depth == shape.depth);
  resource.narrow({view->firstMipmapLevel, view->lastMipmapLevel},
                  {view->firstLayer, view->lastLayer});
  return resource;
}

/// A view means nothing for linear and pitched memory.
Resource resourceOf(Device& device, const ResourceDesc& resource, const ResourceViewDesc* view) {
  const auto& res = resource.res;
  switch (resource.resType) {
    case ResourceType::Array:
      require(view == nullptr || view->lastMipmapLevel == 0);
      return overArrays(device, {res.array}, view);
    case ResourceType::MipmappedArray:
      return overArrays(device, device.textures().levels(res.array), view);
    case ResourceType::Linear:
      return Resource::ofBuffer(device.specification(), addressOf(res.linear.devPtr),
                                formatOf(res.linear.desc), res.linear.sizeInBytes);
    case ResourceType::Pitch2D:
      return Resource::ofPitched(device.specification(), addressOf(res.pitch2D.devPtr),
                                 formatOf(res.pitch2D.desc), res.pitch2D.width, res.pitch2D.height,
                                 res.pitch2D.pitchInBytes);
  }
  throw runtime::Error(Status::InvalidValue);
}

/// The format in which a texture reads its texels.
texture::Format readFormat(texture::Format format, const TextureDesc& sampling) {
  const bool normalises = sampling.readMode == kReadModeNormalizedFloat;
  if (normalises && format.isInteger() && format.bits < 32)
    format.encoding = format.encoding == Encoding::Signed ? Encoding::Snorm : Encoding::Unorm;
  require(!format.isInteger() || sampling.filterMode != kFilterModeLinear,
          Status::InvalidFilterSetting);
  require(normalises == (format.encoding == Encoding::Unorm || format.encoding == Encoding::Snorm),
          Status::InvalidNormSetting);
  if (sampling.sRGB != 0 && format.encoding == Encoding::Unorm && format.bits == 8)
    format.encoding = Encoding::Srgb;
  return format;
}

texture::Sampler samplerOf(const TextureDesc& sampling, texture::Format format, bool mipmapped) {
  require(sampling.filterMode <= kFilterModeLinear &&
          sampling.mipmapFilterMode <= kFilterModeLinear);
  texture::Sampler sampler{.normalised = sampling.normalizedCoords != 0 || mipmapped,
                           .linear = sampling.filterMode == kFilterModeLinear,
                           .linearBetweenLevels = sampling.mipmapFilterMode == kFilterModeLinear,
                           .seamless = sampling.seamlessCubemap != 0,
                           .anisotropic = sampling.maxAnisotropy > 1,
                           .border = texture::encodeBorder(format, sampling.borderColor),
                           .levelBias = sampling.mipmapLevelBias,
                           .minLevel = sampling.minMipmapLevelClamp,
                           .maxLevel = sampling.maxMipmapLevelClamp};
  for (size_t axis = 0; axis < 3; ++axis) {
    require(sampling.addressMode[axis] <= kAddressModeBorder);
    sampler.addressModes[axis] = static_cast<texture::AddressMode>(sampling.addressMode[axis]);
  }
  return sampler;
}

Status destroy(u64 object, Kind kind) {
  return api([&](Device& device) {
    device.textures().destroyObject(object, kind, device.timeline().pending());
  });
}

template <class Part>
Status describe(Part* into, u64 object, Kind kind, Part Description::*part) {
  return api([&](Device& device) {
    deref(into) = std::any_cast<Description>(device.textures().description(object, kind)).*part;
  });
}

}  // namespace

template <Abi Version>
Status createTextureObject(u64* object, const ResourceDesc* resource, const TextureDesc* sampling,
                           const ResourceViewDesc* view) {
  return api([&](Device& device) {
    require(object != nullptr);
    Resource texels = resourceOf(device, deref(resource), view);
    require(sampling != nullptr, Status::InvalidResourceHandle);
    texels.reinterpret(readFormat(texels.format(), *sampling));
    const texture::Sampler sampler =
        samplerOf(*sampling, texels.format(), resource->resType == ResourceType::MipmappedArray);
    // The older ABI also serves CUDA 11.8, whose struct ends before this field.
    require(Version == Abi::Cuda12 || !sampler.seamless || ir::isCube(texels.geometry()));
    const Description description{*resource, *sampling,
                                  view != nullptr ? *view : ResourceViewDesc{}};
    *object = device.textures().addObject({Kind::Texture, std::move(texels), sampler, description});
  });
}

template Status createTextureObject<Abi::Cuda12>(u64*, const ResourceDesc*, const TextureDesc*,
                                                 const ResourceViewDesc*);
template Status createTextureObject<Abi::Cuda13>(u64*, const ResourceDesc*, const TextureDesc*,
                                                 const ResourceViewDesc*);

Status createSurfaceObject(u64* object, const ResourceDesc* resource) {
  return api([&](Device& device) {
    require(object != nullptr && deref(resource).resType == ResourceType::Array);
    *object = device.textures().addObject(
        {Kind::Surface, resourceOf(device, *resource, nullptr), {}, Description{*resource}});
  });
}

Status destroyTextureObject(u64 object) { return destroy(object, Kind::Texture); }
Status destroySurfaceObject(u64 object) { return destroy(object, Kind::Surface); }

Status getTextureObjectResourceDesc(ResourceDesc* resource, u64 object) {
  return describe(resource, object, Kind::Texture, &Description::resource);
}

Status getTextureObjectTextureDesc(TextureDesc* sampling, u64 object) {
  return describe(sampling, object, Kind::Texture, &Description::sampling);
}

Status getTextureObjectResourceViewDesc(ResourceViewDesc* view, u64 object) {
  return describe(view, object, Kind::Texture, &Description::view);
}

Status getSurfaceObjectResourceDesc(ResourceDesc* resource, u64 object) {
  return describe(resource, object, Kind::Surface, &Description::resource);
}

Status deviceGetTexture1DLinearMaxWidth(size_t* texels, const ChannelFormatDesc* channels,
                                        int ordinal) {
  return query([&](Device&) {
    deviceAt(ordinal);
    deref(texels) = runtime::maxBufferTexels(formatOf(deref(channels)));
  });
}

}  // namespace margay::cudart
