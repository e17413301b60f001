// Copies and fills.
#include "cuda_shim/driver/copies.h"

#include <algorithm>

#include "cuda_shim/driver/contexts.h"

namespace margay::shim::driver {
namespace {

/// In the order of Side.
constexpr std::array kTypes{MemoryType::Unified, MemoryType::Host, MemoryType::Device,
                            MemoryType::Array};

BoxCopy::End endOf(const Copy3D::End& end) {
  const auto* type = std::ranges::find(kTypes, end.type);
  require(type != kTypes.end() && end.level == 0);
  BoxCopy::End box{.side = static_cast<Side>(type - kTypes.begin()), .at = {end.x, end.y, end.z}};
  if (box.side == Side::Array) {
    box.array = end.array;
  } else {
    box.memory = {box.side == Side::Host ? end.host : end.device, end.pitch, end.pitch, end.height};
  }
  return box;
}

Copy3D::End endOf(const BoxCopy::End& box) {
  Copy3D::End end{box.at.x, box.at.y, box.at.z, 0, kTypes.at(static_cast<size_t>(box.side))};
  (box.side == Side::Host ? end.host : end.device) = box.memory.pointer;
  end.array = box.array;
  end.pitch = box.memory.pitch;
  end.height = box.memory.height;
  return end;
}

Copy3D::End widen(const Copy2D::End& end) {
  return {end.x, end.y, 0, 0, end.type, end.host, end.device, end.array, Handle::Null, end.pitch};
}

}  // namespace

BoxCopy boxOf(const Copy3D& copy) {
  return {endOf(copy.to), endOf(copy.from), {copy.width, copy.height, copy.depth}};
}

Copy3D describe(const BoxCopy& copy) {
  return {endOf(copy.from), endOf(copy.to), copy.extent.width, copy.extent.height,
          copy.extent.depth};
}

void copyLinear(Device& device, Order order, runtime::Pitched to, runtime::Pitched from,
                size_t size) {
  if (size != 0) submitCopy(device, order, {to, from, {size}});
}

runtime::Pitched rowOfArray(Device& device, Handle array, size_t offset, size_t size) {
  return size != 0 ? device.textures().array(array)->box(offset, 0, 0, {size}) : runtime::Pitched{};
}

void copyBetweenArrays(Device& device, Order order, Handle to, size_t toOffset, Handle from,
                       size_t fromOffset, size_t size) {
  copyLinear(device, order, rowOfArray(device, to, toOffset, size),
             rowOfArray(device, from, fromOffset, size), size);
}

void copyPeer(Device& device, Order order, DevicePtr to, Handle toContext, DevicePtr from,
              Handle fromContext, size_t size) {
  contextOf(toContext);
  contextOf(fromContext);
  copy1D<Side::Device, Side::Device>(device, order, to, from, size);
}

void copy2D(Device& device, Order order, const Copy2D* copy) {
  const auto& [from, to, width, height] = deref(copy);
  const Copy3D box{widen(from), widen(to), width, height, 1};
  copy3D(device, order, &box);
}

void copy3D(Device& device, Order order, const Copy3D* copy) {
  submitCopy(device, order, boxOf(deref(copy)).work(device, device));
}

void copy3DPeer(Device& device, Order order, const Copy3D* copy) {
  Device& from = contextOf(deref(copy).from.context);
  Device& to = contextOf(copy->to.context);
  submitCopy(device, order, boxOf(*copy).work(to, from));
}

void fillRows(Device& device, Order order, DevicePtr to, size_t pitch, u32 value, u32 elementBytes,
              size_t width, size_t height) {
  const runtime::ByteExtent extent{runtime::checkedProduct(width, elementBytes), height};
  submitFill(device, order, {{to, pitch}, value, elementBytes, extent});
}

}  // namespace margay::shim::driver
