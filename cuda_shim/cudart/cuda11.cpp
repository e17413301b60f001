#include "cuda_shim/cudart/cuda11.h"

#include <cstring>

#include "cuda_shim/common/call.h"

namespace margay::cudart {
namespace {

// The older structs are the starts of the newer ones.
constexpr size_t kFuncAttributesBytes = offsetof(FuncAttributes, clusterDimMustBeSet);
constexpr size_t kTextureDescBytes = offsetof(TextureDesc, seamlessCubemap);

template <class Whole, class Subject>
Status getStartOf(Status (*get)(Whole*, Subject), void* into, size_t bytes, Subject subject) {
  Whole whole{};
  const Status status = get(into != nullptr ? &whole : nullptr, subject);
  if (status == Status::Success && into != nullptr) std::memcpy(into, &whole, bytes);
  return status;
}

}  // namespace

Status runtimeGetVersion11(int* version) {
  return guarded([&] { deref(version) = kCuda11Version; });
}

Status funcGetAttributes11(void* attributes, const void* kernel) {
  return getStartOf(funcGetAttributes, attributes, kFuncAttributesBytes, kernel);
}

Status createTextureObject11(u64* object, const ResourceDesc* resource, const void* sampling,
                             const ResourceViewDesc* view) {
  TextureDesc whole{};
  if (sampling != nullptr) std::memcpy(&whole, sampling, kTextureDescBytes);
  return createTextureObject<Abi::Cuda12>(object, resource, sampling != nullptr ? &whole : nullptr,
                                          view);
}

Status getTextureObjectTextureDesc11(void* sampling, u64 object) {
  return getStartOf(getTextureObjectTextureDesc, sampling, kTextureDescBytes, object);
}

Status graphInstantiate11(Handle* exec, Handle graph, Handle* errorNode, char* log, size_t room) {
  GraphInstantiateParams parameters{};
  const Status status = graphInstantiateWithParams(exec, graph, &parameters);
  if (errorNode != nullptr) *errorNode = parameters.errNode_out;
  if (log != nullptr && room != 0) *log = '\0';
  return status;
}

Status graphExecUpdate11(Handle exec, Handle graph, Handle* errorNode,
                         runtime::UpdateFailure* failure) {
  runtime::UpdateResult result;
  const Status status = graphExecUpdate(exec, graph, &result);
  if (errorNode != nullptr) *errorNode = result.node;
  if (failure != nullptr) *failure = result.failure;
  return status;
}

}  // namespace margay::cudart
