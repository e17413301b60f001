// The functions for the entry points whose arguments were different in CUDA 11.8.
#pragma once

#include "cuda_shim/common/graph/api.h"

namespace margay::cudart {

Status runtimeGetVersion11(int* version);
Status funcGetAttributes11(void* attributes, const void* kernel);
Status createTextureObject11(u64* object, const ResourceDesc* resource, const void* sampling,
                             const ResourceViewDesc* view);
Status getTextureObjectTextureDesc11(void* sampling, u64 object);
Status graphInstantiate11(Handle* exec, Handle graph, Handle* errorNode, char* log, size_t room);
Status graphExecUpdate11(Handle exec, Handle graph, Handle* errorNode,
                         runtime::UpdateFailure* failure);

}  // namespace margay::cudart
