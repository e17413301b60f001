// The calls whose structs were shorter in CUDA 11.8. Each is the start of the newer one.
#include <cstring>

#include "cuda_shim/cudart/api.h"

namespace margay::shim::cudart {
namespace {

constexpr size_t kFuncAttributesBytes = offsetof(FuncAttributes, clusterDimMustBeSet);
constexpr size_t kSamplingBytes = offsetof(Sampling, seamlessCubemap);

}  // namespace

void funcGetAttributes11(Device& device, void* attributes, const void* kernel) {
  FuncAttributes whole{};
  funcGetAttributes(device, &whole, kernel);
  require(attributes != nullptr);
  std::memcpy(attributes, &whole, kFuncAttributesBytes);
}

void createTextureObject11(Device& device, u64* object, const ResourceDesc* resource,
                           const void* sampling, const ResourceViewDesc* view) {
  Sampling whole{};
  if (sampling != nullptr) std::memcpy(&whole, sampling, kSamplingBytes);
  createTextureObject12(device, object, resource, sampling != nullptr ? &whole : nullptr, view);
}

void getTextureObjectTextureDesc11(Device& device, void* sampling, u64 object) {
  Sampling whole{};
  getTextureObjectTextureDesc(device, &whole, object);
  require(sampling != nullptr);
  std::memcpy(sampling, &whole, kSamplingBytes);
}

}  // namespace margay::shim::cudart
