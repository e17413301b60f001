// Texture and surface objects, which one API may create and the other describe.
#pragma once

#include <cstring>

#include "cuda_shim/common/call.h"
#include "cuda_shim/common/texture/abi.h"

namespace margay::shim {

/// The memory beneath an object. What its type does not use is zeros.
struct TextureSource {
  ResourceType type{};
  Handle array = Handle::Null;  ///< Or a mipmapped one.
  void* pointer = nullptr;
  texture::Format format{};
  size_t bytes = 0, width = 0, height = 0, pitch = 0;
};

/// What an object was made from. What was not given is zeros.
struct TextureDescription {
  TextureSource source;
  Sampling sampling{};
  ResourceViewDesc view{};
  texture::Format stored{};  ///< The texels' format, before sampling converts them.
};

// The APIs' resource descriptions differ only in how they name a format.

template <class ResourceDesc, class FormatOf>
TextureSource sourceOf(const ResourceDesc& from, FormatOf formatOf) {
  if (from.resType == ResourceType::Linear) {
    const auto& line = from.res.linear;
    return {from.resType, Handle::Null, line.devPtr, formatOf(line.desc), line.sizeInBytes};
  }
  if (from.resType != ResourceType::Pitch2D) return {from.resType, from.res.array};
  const auto& rows = from.res.pitch2D;
  return {from.resType, Handle::Null, rows.devPtr,      formatOf(rows.desc), 0,
          rows.width,   rows.height,  rows.pitchInBytes};
}

template <class ResourceDesc, class ChannelsOf>
void describeSource(const TextureSource& from, ChannelsOf channelsOf, ResourceDesc* into) {
  std::memset(&deref(into), 0, sizeof *into);
  into->resType = from.type;
  if (from.type == ResourceType::Linear) {
    into->res.linear = {from.pointer, channelsOf(from.format), from.bytes};
  } else if (from.type == ResourceType::Pitch2D) {
    into->res.pitch2D = {from.pointer, channelsOf(from.format), from.width, from.height,
                         from.pitch};
  } else {
    into->res.array = from.array;
  }
}

// All of these throw Error.

/// A view means nothing for linear and pitched memory.
runtime::Resource texelsOf(Device& device, const TextureSource& source,
                           const ResourceViewDesc* view);
/// `texels` are those of the source and the view.
u64 createTexture(Device& device, runtime::Resource texels, const TextureSource& source,
                  const Sampling& sampling, const ResourceViewDesc* view,
                  bool onlyCubesAreSeamless);
u64 createSurface(Device& device, const TextureSource& source);
TextureDescription describeTexture(Device& device, u64 object);
TextureSource describeSurface(Device& device, u64 object);

}  // namespace margay::shim
