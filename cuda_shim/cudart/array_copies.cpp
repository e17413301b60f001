// Copies to, from and between arrays.
#include "cuda_shim/cudart/api.h"
#include "cuda_shim/cudart/copies.h"

namespace margay::shim::cudart {
namespace {

using runtime::Pitched;

void checkDirection(bool fits, CopyKind kind) {
  require(fits || kind == CopyKind::Default, Status::InvalidMemcpyDirection);
}

void copy(Device& device, Order order, Pitched to, Pitched from, runtime::ByteExtent extent,
          CopyKind kind) {
  submitCopy(device, order, copyWork(to, from, extent, kind));
}

}  // namespace

// Given a number that is no direction, NVIDIA's forms of these two do nothing, and succeed.

void copyToArray(Device& device, Order order, Handle to, size_t x, size_t y, const void* from,
                 size_t size, CopyKind kind) {
  if (size == 0 || !isDirection(kind)) return;
  checkDirection(writesDevice(kind), kind);
  copy(device, order, device.textures().array(to)->run(x, y, size), {addressOf(from)}, {size},
       kind);
}

void copyFromArray(Device& device, Order order, void* to, Handle from, size_t x, size_t y,
                   size_t size, CopyKind kind) {
  if (size == 0 || !isDirection(kind)) return;
  checkDirection(readsDevice(kind), kind);
  copy(device, order, {addressOf(to)}, device.textures().array(from)->run(x, y, size), {size},
       kind);
}

void copyArrayToArray(Device& device, Order order, Handle to, size_t toX, size_t toY, Handle from,
                      size_t fromX, size_t fromY, size_t size, CopyKind kind) {
  if (size == 0) return;
  checkDirection(kind == CopyKind::DeviceToDevice, kind);
  copy(device, order, device.textures().array(to)->run(toX, toY, size),
       device.textures().array(from)->run(fromX, fromY, size), {size}, kind);
}

void copy2DToArray(Device& device, Order order, Handle to, size_t x, size_t y, const void* from,
                   size_t pitch, size_t width, size_t height, CopyKind kind) {
  if (width == 0 || height == 0) return;
  checkDirection(writesDevice(kind), kind);
  const Pitched source = rowsAt(from, pitch, width, height);
  copy(device, order, device.textures().array(to)->box(x, y, 0, {width, height}), source,
       {width, height}, kind);
}

void copy2DFromArray(Device& device, Order order, void* to, size_t pitch, Handle from, size_t x,
                     size_t y, size_t width, size_t height, CopyKind kind) {
  if (width == 0 || height == 0) return;
  checkDirection(readsDevice(kind), kind);
  const Pitched target = rowsAt(to, pitch, width, height);
  copy(device, order, target, device.textures().array(from)->box(x, y, 0, {width, height}),
       {width, height}, kind);
}

void copy2DArrayToArray(Device& device, Order order, Handle to, size_t toX, size_t toY, Handle from,
                        size_t fromX, size_t fromY, size_t width, size_t height, CopyKind kind) {
  if (width == 0 || height == 0) return;
  checkDirection(kind == CopyKind::DeviceToDevice, kind);
  const runtime::ByteExtent extent{width, height};
  copy(device, order, device.textures().array(to)->box(toX, toY, 0, extent),
       device.textures().array(from)->box(fromX, fromY, 0, extent), extent, kind);
}

}  // namespace margay::shim::cudart
