// Both APIs' calls for arrays, textures and surfaces, grouped by the file that defines them.
#pragma once

#include "cuda_shim/common/call.h"
#include "cuda_shim/common/texture/abi.h"

namespace margay::shim {

// arrays.cpp
Handle createArray(Device& device, const runtime::ArrayShape& shape);
Handle createMipmappedArray(Device& device, const runtime::ArrayShape& shape, u32 levels);
void getMipmappedArrayLevel(Device& device, Handle* array, Handle mipmap, u32 level);
void freeArray(Device& device, Handle array);
void freeMipmappedArray(Device& device, Handle mipmap);

// objects.cpp
void destroyTextureObject(Device& device, u64 object);
void destroySurfaceObject(Device& device, u64 object);
void getTextureObjectResourceViewDesc(Device& device, ResourceViewDesc* view, u64 object);

}  // namespace margay::shim
