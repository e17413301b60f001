// Arrays and mipmapped arrays.
#include "cuda_shim/common/texture/api.h"

namespace margay::shim {
namespace {

/// As on a GPU, freeing waits for all work first.
void release(Device& device, Handle handle, void (runtime::Textures::*free)(Handle)) {
  if (handle == Handle::Null) return;
  device.synchronize();
  (device.textures().*free)(handle);
}

}  // namespace

Handle createArray(Device& device, const runtime::ArrayShape& shape) {
  shape.check(device.specification(), false);
  return device.textures().addArray(shape);
}

Handle createMipmappedArray(Device& device, const runtime::ArrayShape& shape, u32 levels) {
  shape.check(device.specification(), true);
  return device.textures().addMipmap(shape, levels);
}

void getMipmappedArrayLevel(Device& device, Handle* array, Handle mipmap, u32 level) {
  const std::vector<Handle> levels = device.textures().levels(mipmap);
  require(level < levels.size());
  deref(array) = levels[level];
}

void freeArray(Device& device, Handle array) {
  release(device, array, &runtime::Textures::freeArray);
}
void freeMipmappedArray(Device& device, Handle mipmap) {
  release(device, mipmap, &runtime::Textures::freeMipmap);
}

}  // namespace margay::shim
