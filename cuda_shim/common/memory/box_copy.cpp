#include "cuda_shim/common/memory/box_copy.h"

namespace margay::cudart {
namespace {

using runtime::checkedProduct;
using runtime::checkedSum;
using runtime::Pitched;
using End = BoxCopy::End;

std::shared_ptr<const runtime::Array> arrayAt(Device& device, void* array) {
  return device.textures().array(Handle{addressOf(array)});
}

/// 0 if there is no array.
u32 texelBytesOf(Device& device, void* array) {
  return array != nullptr ? arrayAt(device, array)->shape().format.bytes() : 0;
}

/// The runtime API makes this check before it turns texels into bytes.
End endOf(Side side, void* array, const PitchedPtr& memory, const Pos& at,
          const runtime::ByteExtent& extent) {
  require((array != nullptr) != (memory.ptr != nullptr));
  if (array != nullptr) return {Side::Array, array, {}, at};
  require((extent.isOneRow() || extent.width <= memory.pitch) &&
              (extent.depth == 1 || extent.height <= memory.ysize),
          Status::InvalidPitchValue);
  return {side, nullptr, memory, at};
}

Pitched locate(Device& device, const End& end, const runtime::ByteExtent& extent) {
  const auto [x, y, z] = end.at;
  if (end.side == Side::Array) return arrayAt(device, end.array)->box(x, y, z, extent);
  const u64 right = checkedSum(x, extent.width), bottom = checkedSum(y, extent.height);
  require(end.memory.pitch == 0 || right <= end.memory.pitch);
  require(end.memory.ysize == 0 || bottom <= end.memory.ysize);
  const u64 pitch = end.memory.pitch != 0 ? end.memory.pitch : extent.width;
  const u64 slicePitch =
      checkedProduct(pitch, end.memory.ysize != 0 ? end.memory.ysize : extent.height);
  const u64 offset =
      checkedSum(checkedSum(checkedProduct(z, slicePitch), checkedProduct(y, pitch)), x);
  return {checkedSum(addressOf(end.memory.ptr), offset), pitch, slicePitch, end.side};
}

End endOf(const Pitched& box, const runtime::ByteExtent& extent) {
  const u64 rows =
      box.rowPitch != 0 && box.slicePitch != 0 ? box.slicePitch / box.rowPitch : extent.height;
  return {std::min(box.side, Side::Device),
          nullptr,
          {pointerTo(box.address), box.rowPitch, extent.width, rows}};
}

CopyKind kindOf(Side to, Side from) {
  if (to == Side::Unified || from == Side::Unified) return CopyKind::Default;
  if (from == Side::Host) return to == Side::Host ? CopyKind::HostToHost : CopyKind::HostToDevice;
  return to == Side::Host ? CopyKind::DeviceToHost : CopyKind::DeviceToDevice;
}

}  // namespace

u32 commonTexelBytes(Device& target, void* to, Device& source, void* from) {
  const u32 written = texelBytesOf(target, to), read = texelBytesOf(source, from);
  require(written == read || written == 0 || read == 0);
  return std::max({written, read, 1U});
}

BoxCopy BoxCopy::of(Device& target, Device& source, const Memcpy3DParms& p) {
  const runtime::ByteExtent extent{p.extent.width, p.extent.height, p.extent.depth};
  if (extent.empty()) return {};
  const auto [to, from] = sidesOf(p.kind);
  require(p.srcArray == nullptr || from != Side::Host);
  BoxCopy copy{endOf(to, p.dstArray, p.dstPtr, p.dstPos, extent),
               endOf(from, p.srcArray, p.srcPtr, p.srcPos, extent), extent};
  const u32 unit = commonTexelBytes(target, p.dstArray, source, p.srcArray);
  for (size_t* count : {&copy.to.at.x, &copy.from.at.x, &copy.extent.width})
    *count = checkedProduct(*count, unit);
  return copy;
}

BoxCopy BoxCopy::of(const runtime::CopyWork& work) {
  if (const auto* given = std::any_cast<BoxCopy>(&work.description)) return *given;
  return {endOf(work.to, work.extent), endOf(work.from, work.extent), work.extent};
}

runtime::CopyWork BoxCopy::work(Device& target, Device& source) const {
  if (extent.empty()) return {};
  BoxCopy described = *this;
  described.unitBytes =
      std::max({texelBytesOf(target, to.array), texelBytesOf(source, from.array), 1U});
  return {locate(target, to, extent), locate(source, from, extent), extent, described};
}

Memcpy3DParms BoxCopy::parameters() const {
  const auto inUnits = [&](Pos at) { return Pos{at.x / unitBytes, at.y, at.z}; };
  return {from.array,
          inUnits(from.at),
          from.memory,
          to.array,
          inUnits(to.at),
          to.memory,
          {extent.width / unitBytes, extent.height, extent.depth},
          kindOf(to.side, from.side)};
}

}  // namespace margay::cudart
