#include "cuda_shim/common/memory/box_copy.h"

namespace margay::shim {
namespace {

using runtime::checkedProduct;
using runtime::checkedSum;
using runtime::Pitched;
using End = BoxCopy::End;

/// 0 if there is no array.
u32 texelBytesOf(Device& device, Handle array) {
  return array != Handle::Null ? device.textures().array(array)->shape().format.bytes() : 0;
}

Pitched locate(Device& device, const End& end, const runtime::ByteExtent& extent) {
  const auto [x, y, z] = end.at;
  if (end.side == Side::Array) return device.textures().array(end.array)->box(x, y, z, extent);
  const u64 right = checkedSum(x, extent.width), bottom = checkedSum(y, extent.height);
  require(end.memory.pitch == 0 || right <= end.memory.pitch);
  require(end.memory.height == 0 || bottom <= end.memory.height);
  const u64 pitch = end.memory.pitch != 0 ? end.memory.pitch : extent.width;
  const u64 slicePitch =
      checkedProduct(pitch, end.memory.height != 0 ? end.memory.height : extent.height);
  const u64 offset =
      checkedSum(checkedSum(checkedProduct(z, slicePitch), checkedProduct(y, pitch)), x);
  return {checkedSum(addressOf(end.memory.pointer), offset), pitch, slicePitch, end.side};
}

End endOf(const Pitched& box, const runtime::ByteExtent& extent) {
  const u64 rows =
      box.rowPitch != 0 && box.slicePitch != 0 ? box.slicePitch / box.rowPitch : extent.height;
  return {std::min(box.side, Side::Device),
          Handle::Null,
          {pointerTo(box.address), box.rowPitch, extent.width, rows}};
}

}  // namespace

u32 commonTexelBytes(Device& target, Handle to, Device& source, Handle from) {
  const u32 written = texelBytesOf(target, to), read = texelBytesOf(source, from);
  require(written == read || written == 0 || read == 0);
  return std::max({written, read, 1U});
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

}  // namespace margay::shim
