// Texture and surface objects, as the runtime API describes them.
#include "cuda_shim/common/texture/objects.h"
#include "cuda_shim/cudart/api.h"
#include "cuda_shim/cudart/channel_formats.h"

namespace margay::shim::cudart {
namespace {

void create(Device& device, u64& object, const ResourceDesc& resource, const Sampling* sampling,
            const ResourceViewDesc* view, bool onlyCubesAreSeamless) {
  const TextureSource source = sourceOf(resource, formatOf);
  runtime::Resource texels = texelsOf(device, source, view);
  require(sampling != nullptr, Status::InvalidResourceHandle);
  object = createTexture(device, std::move(texels), source, *sampling, view, onlyCubesAreSeamless);
}

}  // namespace

// CUDA 12's also serves CUDA 11.8, whose description ends before `seamlessCubemap`.
void createTextureObject12(Device& device, u64* object, const ResourceDesc* resource,
                           const Sampling* sampling, const ResourceViewDesc* view) {
  create(device, deref(object), deref(resource), sampling, view, false);
}

void createTextureObject(Device& device, u64* object, const ResourceDesc* resource,
                         const Sampling* sampling, const ResourceViewDesc* view) {
  create(device, deref(object), deref(resource), sampling, view, true);
}

void createSurfaceObject(Device& device, u64* object, const ResourceDesc* resource) {
  require(object != nullptr && deref(resource).resType == ResourceType::Array);
  *object = createSurface(device, sourceOf(*resource, formatOf));
}

void getTextureObjectResourceDesc(Device& device, ResourceDesc* resource, u64 object) {
  describeSource(describeTexture(device, object).source, channelsOf, resource);
}

void getTextureObjectTextureDesc(Device& device, Sampling* sampling, u64 object) {
  deref(sampling) = describeTexture(device, object).sampling;
}

void getSurfaceObjectResourceDesc(Device& device, ResourceDesc* resource, u64 object) {
  describeSource(describeSurface(device, object), channelsOf, resource);
}

void deviceGetTexture1DLinearMaxWidth(size_t* texels, const ChannelFormatDesc* channels,
                                      int ordinal) {
  deviceAt(ordinal);
  deref(texels) = runtime::maxBufferTexels(formatOf(deref(channels)));
}

}  // namespace margay::shim::cudart
