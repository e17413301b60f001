// Copies and fills.
#include "cuda_shim/cudart/copies.h"

#include "cuda_shim/common/code/registration.h"
#include "cuda_shim/common/memory/box_copy.h"

namespace margay::cudart {
namespace {

using runtime::checkedProduct;
using runtime::checkedSum;
using runtime::CopyWork;
using runtime::Pitched;

void fill(Device& device, Order order, const Pitched& to, int value, runtime::ByteExtent extent) {
  const DeviceStream found = streamOf(device, order.stream);
  runtime::fill(found.device, found.stream, {to, static_cast<u8>(value), 1, extent}, order.style);
}

Pitched partOfSymbol(Device& device, const void* symbol, size_t size, size_t offset) {
  const runtime::Symbol found = registeredSymbol(device, symbol);
  require(checkedSum(offset, size) <= found.size);
  return {found.address + offset};
}

}  // namespace

std::pair<Side, Side> sidesOf(CopyKind kind) {
  require(isDirection(kind), Status::InvalidMemcpyDirection);
  if (kind == CopyKind::Default) return {Side::Unified, Side::Unified};
  return {writesDevice(kind) ? Side::Device : Side::Host,
          readsDevice(kind) ? Side::Device : Side::Host};
}

CopyWork copyWork(Pitched to, Pitched from, runtime::ByteExtent extent, CopyKind kind) {
  const auto [target, source] = sidesOf(kind);
  if (to.side != Side::Array) to.side = target;
  if (from.side != Side::Array) from.side = source;
  return {to, from, extent};
}

CopyWork toSymbolWork(Device& device, const void* symbol, const void* from, size_t size,
                      size_t offset, CopyKind kind) {
  const Pitched to = partOfSymbol(device, symbol, size, offset);
  require(writesDevice(kind) || kind == CopyKind::Default, Status::InvalidMemcpyDirection);
  return copyWork(to, {addressOf(from)}, {size}, kind);
}

CopyWork fromSymbolWork(Device& device, void* to, const void* symbol, size_t size, size_t offset,
                        CopyKind kind) {
  const Pitched from = partOfSymbol(device, symbol, size, offset);
  require(readsDevice(kind) || kind == CopyKind::Default, Status::InvalidMemcpyDirection);
  return copyWork({addressOf(to)}, from, {size}, kind);
}

Pitched rowsAt(const void* pointer, size_t pitch, size_t width, size_t height) {
  require(width <= pitch || (height == 1 && pitch == 0),
          height > 1 ? Status::InvalidPitchValue : Status::InvalidValue);
  return {addressOf(pointer), pitch};
}

void submit(Device& device, Order order, const CopyWork& work) {
  const DeviceStream found = streamOf(device, order.stream);
  runtime::copy(found.device, found.stream, work, order.style);
}

// A copy of nothing succeeds, whatever its other arguments are.

Status copy1D(Order order, void* to, const void* from, size_t size, CopyKind kind) {
  return api([&](Device& device) {
    if (size == 0) return;
    submit(device, order, copyWork({addressOf(to)}, {addressOf(from)}, {size}, kind));
  });
}

Status copy2D(Order order, void* to, size_t toPitch, const void* from, size_t fromPitch,
              size_t width, size_t height, CopyKind kind) {
  return api([&](Device& device) {
    if (width == 0 || height == 0) return;
    submit(device, order,
           copyWork(rowsAt(to, toPitch, width, height), rowsAt(from, fromPitch, width, height),
                    {width, height}, kind));
  });
}

Status copy3D(Order order, const Memcpy3DParms* parameters) {
  return api([&](Device& device) {
    submit(device, order, BoxCopy::of(device, device, deref(parameters)).work(device, device));
  });
}

Status copyPeer(Order order, void* to, int toOrdinal, const void* from, int fromOrdinal,
                size_t size) {
  return api([&](Device& device) {
    if (size == 0) return;
    deviceAt(toOrdinal);
    deviceAt(fromOrdinal);
    submit(device, order,
           copyWork({addressOf(to)}, {addressOf(from)}, {size}, CopyKind::DeviceToDevice));
  });
}

Status copy3DPeer(Order order, const Memcpy3DPeerParms* parameters) {
  return api([&](Device& device) {
    const Memcpy3DPeerParms& p = deref(parameters);
    Device &target = deviceAt(p.dstDevice), &source = deviceAt(p.srcDevice);
    const Memcpy3DParms box{p.srcArray, p.srcPos, p.srcPtr, p.dstArray,
                            p.dstPos,   p.dstPtr, p.extent, CopyKind::DeviceToDevice};
    submit(device, order, BoxCopy::of(target, source, box).work(target, source));
  });
}

Status copyToSymbol(Order order, const void* symbol, const void* from, size_t size, size_t offset,
                    CopyKind kind) {
  return api([&](Device& device) {
    if (size != 0) submit(device, order, toSymbolWork(device, symbol, from, size, offset, kind));
  });
}

Status copyFromSymbol(Order order, void* to, const void* symbol, size_t size, size_t offset,
                      CopyKind kind) {
  return api([&](Device& device) {
    if (size != 0) submit(device, order, fromSymbolWork(device, to, symbol, size, offset, kind));
  });
}

Status fill1D(Order order, void* to, int value, size_t size) {
  return api([&](Device& device) { fill(device, order, {addressOf(to)}, value, {size}); });
}

Status fill2D(Order order, void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill3D(order, {to, pitch, width, height}, value, {width, height, 1});
}

Status fill3D(Order order, PitchedPtr to, int value, Extent extent) {
  return api([&](Device& device) {
    const runtime::ByteExtent box{extent.width, extent.height, extent.depth};
    if (box.empty()) return;
    require(box.height <= to.ysize);
    const u64 slicePitch = box.depth > 1 ? checkedProduct(to.pitch, to.ysize) : 0;
    fill(device, order, {addressOf(to.ptr), to.pitch, slicePitch}, value, box);
  });
}

}  // namespace margay::cudart
