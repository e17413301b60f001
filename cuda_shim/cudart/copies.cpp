// Copies and fills.
#include "cuda_shim/cudart/copies.h"

#include "cuda_shim/common/code/registration.h"
#include "cuda_shim/cudart/api.h"

namespace margay::shim::cudart {
namespace {

using runtime::checkedProduct;
using runtime::checkedSum;
using runtime::CopyWork;
using runtime::Pitched;

Pitched partOfSymbol(Device& device, const void* symbol, size_t size, size_t offset) {
  const runtime::Symbol found = registeredSymbol(device, symbol);
  require(checkedSum(offset, size) <= found.size);
  return {found.address + offset};
}

/// The runtime API makes this check before it turns texels into bytes.
BoxCopy::End endOf(Side side, Handle array, const PitchedPtr& memory, const Pos& at,
                   const runtime::ByteExtent& extent) {
  require((array != Handle::Null) != (memory.ptr != nullptr));
  if (array != Handle::Null) return {Side::Array, array, {}, at};
  require((extent.isOneRow() || extent.width <= memory.pitch) &&
              (extent.depth == 1 || extent.height <= memory.ysize),
          Status::InvalidPitchValue);
  return {side, Handle::Null, {memory.ptr, memory.pitch, memory.xsize, memory.ysize}, at};
}

CopyKind kindOf(Side to, Side from) {
  if (to == Side::Unified || from == Side::Unified) return CopyKind::Default;
  if (from == Side::Host) return to == Side::Host ? CopyKind::HostToHost : CopyKind::HostToDevice;
  return to == Side::Host ? CopyKind::DeviceToHost : CopyKind::DeviceToDevice;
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

BoxCopy boxOf(Device& target, Device& source, const Memcpy3DParms& p) {
  const runtime::ByteExtent extent{p.extent.width, p.extent.height, p.extent.depth};
  if (extent.empty()) return {};
  const auto [to, from] = sidesOf(p.kind);
  require(p.srcArray == Handle::Null || from != Side::Host);
  BoxCopy copy{endOf(to, p.dstArray, p.dstPtr, p.dstPos, extent),
               endOf(from, p.srcArray, p.srcPtr, p.srcPos, extent), extent};
  const u32 unit = commonTexelBytes(target, p.dstArray, source, p.srcArray);
  for (size_t* count : {&copy.to.at.x, &copy.from.at.x, &copy.extent.width})
    *count = checkedProduct(*count, unit);
  return copy;
}

Memcpy3DParms parametersOf(const BoxCopy& copy) {
  const auto& [to, from, extent, unit] = copy;
  const auto inUnits = [&](Pos at) { return Pos{at.x / copy.unitBytes, at.y, at.z}; };
  const auto pitched = [](BoxCopy::Memory m) {
    return PitchedPtr{m.pointer, m.pitch, m.width, m.height};
  };
  return {from.array,
          inUnits(from.at),
          pitched(from.memory),
          to.array,
          inUnits(to.at),
          pitched(to.memory),
          {extent.width / unit, extent.height, extent.depth},
          kindOf(to.side, from.side)};
}

// A copy of nothing succeeds, whatever its other arguments are.

void copy1D(Device& device, Order order, void* to, const void* from, size_t size, CopyKind kind) {
  if (size == 0) return;
  submitCopy(device, order, copyWork({addressOf(to)}, {addressOf(from)}, {size}, kind));
}

void copy2D(Device& device, Order order, void* to, size_t toPitch, const void* from,
            size_t fromPitch, size_t width, size_t height, CopyKind kind) {
  if (width == 0 || height == 0) return;
  submitCopy(device, order,
             copyWork(rowsAt(to, toPitch, width, height), rowsAt(from, fromPitch, width, height),
                      {width, height}, kind));
}

void copy3D(Device& device, Order order, const Memcpy3DParms* parameters) {
  submitCopy(device, order, boxOf(device, device, deref(parameters)).work(device, device));
}

void copyPeer(Device& device, Order order, void* to, int toOrdinal, const void* from,
              int fromOrdinal, size_t size) {
  if (size == 0) return;
  deviceAt(toOrdinal);
  deviceAt(fromOrdinal);
  submitCopy(device, order,
             copyWork({addressOf(to)}, {addressOf(from)}, {size}, CopyKind::DeviceToDevice));
}

void copy3DPeer(Device& device, Order order, const Memcpy3DPeerParms* parameters) {
  const Memcpy3DPeerParms& p = deref(parameters);
  Device &target = deviceAt(p.dstDevice), &source = deviceAt(p.srcDevice);
  const Memcpy3DParms box{p.srcArray, p.srcPos, p.srcPtr, p.dstArray,
                          p.dstPos,   p.dstPtr, p.extent, CopyKind::DeviceToDevice};
  submitCopy(device, order, boxOf(target, source, box).work(target, source));
}

void copyToSymbol(Device& device, Order order, const void* symbol, const void* from, size_t size,
                  size_t offset, CopyKind kind) {
  if (size != 0) submitCopy(device, order, toSymbolWork(device, symbol, from, size, offset, kind));
}

void copyFromSymbol(Device& device, Order order, void* to, const void* symbol, size_t size,
                    size_t offset, CopyKind kind) {
  if (size != 0) submitCopy(device, order, fromSymbolWork(device, to, symbol, size, offset, kind));
}

void fill1D(Device& device, Order order, void* to, int value, size_t size) {
  submitFill(device, order, {{addressOf(to)}, static_cast<u8>(value), 1, {size}});
}

void fill2D(Device& device, Order order, void* to, size_t pitch, int value, size_t width,
            size_t height) {
  fill3D(device, order, {to, pitch, width, height}, value, {width, height, 1});
}

void fill3D(Device& device, Order order, PitchedPtr to, int value, Extent extent) {
  const runtime::ByteExtent box{extent.width, extent.height, extent.depth};
  if (box.empty()) return;
  require(box.height <= to.ysize);
  const u64 slicePitch = box.depth > 1 ? checkedProduct(to.pitch, to.ysize) : 0;
  submitFill(device, order,
             {{addressOf(to.ptr), to.pitch, slicePitch}, static_cast<u8>(value), 1, box});
}

}  // namespace margay::shim::cudart
