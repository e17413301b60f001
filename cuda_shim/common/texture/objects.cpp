#include "cuda_shim/common/texture/objects.h"

#include <any>

#include "cuda_shim/common/texture/api.h"
#include "cuda_shim/common/texture/formats.h"

namespace margay::shim {
namespace {

using runtime::Resource;
using texture::Encoding;
using Kind = texture::Object::Kind;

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

/// The format in which a texture reads its texels.
texture::Format readFormat(texture::Format format, const Sampling& sampling) {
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

texture::Sampler samplerOf(const Sampling& sampling, texture::Format format, bool mipmapped) {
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

void destroy(Device& device, u64 object, Kind kind) {
  device.textures().destroyObject(object, kind, device.timeline().pending());
}

}  // namespace

Resource texelsOf(Device& device, const TextureSource& source, const ResourceViewDesc* view) {
  switch (source.type) {
    case ResourceType::Array:
      require(view == nullptr || view->lastMipmapLevel == 0);
      return overArrays(device, {source.array}, view);
    case ResourceType::MipmappedArray:
      return overArrays(device, device.textures().levels(source.array), view);
    case ResourceType::Linear:
      return Resource::ofBuffer(device.specification(), addressOf(source.pointer), source.format,
                                source.bytes);
    case ResourceType::Pitch2D:
      return Resource::ofPitched(device.specification(), addressOf(source.pointer), source.format,
                                 source.width, source.height, source.pitch);
  }
  throw runtime::Error(Status::InvalidValue);
}

u64 createTexture(Device& device, Resource texels, const TextureSource& source,
                  const Sampling& sampling, const ResourceViewDesc* view,
                  bool onlyCubesAreSeamless) {
  const TextureDescription description{
      source, sampling, view != nullptr ? *view : ResourceViewDesc{}, texels.format()};
  texels.reinterpret(readFormat(texels.format(), sampling));
  const texture::Sampler sampler =
      samplerOf(sampling, texels.format(), source.type == ResourceType::MipmappedArray);
  require(!onlyCubesAreSeamless || !sampler.seamless || ir::isCube(texels.geometry()));
  return device.textures().addObject({Kind::Texture, std::move(texels), sampler, description});
}

u64 createSurface(Device& device, const TextureSource& source) {
  require(source.type == ResourceType::Array);
  return device.textures().addObject(
      {Kind::Surface, texelsOf(device, source, nullptr), {}, TextureDescription{source}});
}

TextureDescription describeTexture(Device& device, u64 object) {
  return std::any_cast<TextureDescription>(device.textures().description(object, Kind::Texture));
}

TextureSource describeSurface(Device& device, u64 object) {
  return std::any_cast<TextureDescription>(device.textures().description(object, Kind::Surface))
      .source;
}

void destroyTextureObject(Device& device, u64 object) { destroy(device, object, Kind::Texture); }
void destroySurfaceObject(Device& device, u64 object) { destroy(device, object, Kind::Surface); }

void getTextureObjectResourceViewDesc(Device& device, ResourceViewDesc* view, u64 object) {
  deref(view) = describeTexture(device, object).view;
}

}  // namespace margay::shim
