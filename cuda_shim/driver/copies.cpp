// Copies and fills.
#include "cuda_shim/driver/copies.h"

#include <algorithm>

#include "cuda_shim/driver/contexts.h"

namespace margay::driver {
namespace {

using cudart::BoxCopy;
using runtime::Side;

/// In the order of Side.
constexpr std::array kTypes{MemoryType::Unified, MemoryType::Host, MemoryType::Device,
                            MemoryType::Array};

BoxCopy::End endOf(const Copy3D::End& end) {
  const auto* type = std::ranges::find(kTypes, end.type);
  require(type != kTypes.end() && end.level == 0);
  BoxCopy::End box{.side = static_cast<Side>(type - kTypes.begin()), .at = {end.x, end.y, end.z}};
  if (box.side == Side::Array) {
    box.array = pointerTo(static_cast<u64>(end.array));
  } else {
    box.memory = {box.side == Side::Host ? end.host : end.device, end.pitch, end.pitch, end.height};
  }
  return box;
}

Copy3D::End endOf(const BoxCopy::End& box) {
  Copy3D::End end{box.at.x, box.at.y, box.at.z, 0, kTypes.at(static_cast<size_t>(box.side))};
  (box.side == Side::Host ? end.host : end.device) = box.memory.ptr;
  end.array = Handle{addressOf(box.array)};
  end.pitch = box.memory.pitch;
  end.height = box.memory.ysize;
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

Status copyPeer(Order order, void* to, Handle toContext, const void* from, Handle fromContext,
                size_t size) {
  return guarded([&] {
    check(cudart::copyPeer(order, to, static_cast<int>(contextOf(toContext).ordinal()), from,
                           static_cast<int>(contextOf(fromContext).ordinal()), size));
  });
}

Status copy2D(Order order, const Copy2D* copy) {
  if (copy == nullptr) return Status::InvalidValue;
  const Copy3D box{widen(copy->from), widen(copy->to), copy->width, copy->height, 1};
  return copy3D(order, &box);
}

Status copy3D(Order order, const Copy3D* copy) {
  return api([&](Device& device) {
    cudart::submit(device, order, boxOf(deref(copy)).work(device, device));
  });
}

Status copy3DPeer(Order order, const Copy3D* copy) {
  return api([&](Device& device) {
    Device& from = contextOf(deref(copy).from.context);
    Device& to = contextOf(copy->to.context);
    cudart::submit(device, order, boxOf(*copy).work(to, from));
  });
}

Status fillRows(Order order, DevicePtr to, size_t pitch, u32 value, u32 elementBytes, size_t width,
                size_t height) {
  return api([&](Device& device) {
    const runtime::ByteExtent extent{runtime::checkedProduct(width, elementBytes), height};
    const runtime::DeviceStream found = cudart::streamOf(device, order.stream);
    runtime::fill(found.device, found.stream, {{to, pitch}, value, elementBytes, extent},
                  order.style);
  });
}

}  // namespace margay::driver
