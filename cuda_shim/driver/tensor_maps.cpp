// Checks and encodes tensor maps, as the driver of an H100 does.
#include <cstring>

#include "cuda_shim/driver/api.h"
#include "emulator/ir/tensor_copy.h"
#include "emulator/tensor_map/layout.h"

namespace margay::shim::driver {
namespace {

namespace layout = tensor_map;
using layout::Format;

constexpr u32 kAddressBits = 57, kStrideBits = 40, kLongestSide = 256, kMostPixels = 1024;
/// An SM's shared memory.
constexpr u64 kLargestBox = 228 * 1024;

bool isBlackwell(const Device& device) {
  return device.specification().architecture().number >= 100;
}

/// By the numbers of CUtensorMapDataType, which are PTX's in another order.
layout::ElementType elementTypeOf(const Device& device, u32 type) {
  constexpr std::array<u8, 16> kPtxNumbers{0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 8, 11, 12, 13, 14, 15};
  constexpr u32 kPackedTypes = 3;
  require(type < kPtxNumbers.size() - (isBlackwell(device) ? 0 : kPackedTypes));
  return layout::kTypesOfPtx.at(kPtxNumbers.at(type));
}

void requirePlace(const void* map) {
  require(map != nullptr && addressOf(map) % layout::kAlignment == 0);
}

Format formatOf(const layout::Map& map) { return static_cast<Format>(map.get(layout::kFormat)); }

/// What an address or a stride must be a multiple of.
u64 alignmentOf(const layout::Map& map) {
  return map.get(layout::kInterleave) == 2 || isPadded(formatOf(map)) ? 32 : 16;
}

void setAddress(layout::Map& map, const void* address) {
  require(addressOf(address) % alignmentOf(map) == 0 && addressOf(address) >> kAddressBits == 0);
  map.set(layout::kAddress, addressOf(address));
}

void setCount(layout::Map& map, layout::Field field, u64 count, u64 most) {
  require(count >= 1 && count <= most);
  map.set(field, count - 1);
}

/// The arguments that both modes have.
struct Tensor {
  u32 type, rank;
  const void* address;
  const u64 *sizes, *strides;
  const u32* steps;
  u32 interleave, swizzle, promotion, fill;
};

/// Those after 128 bytes have wider atoms.
void setSwizzle(const Device& device, layout::Map& map, u32 swizzle) {
  constexpr u32 kWidest = 3, kLine = 128;
  require(swizzle <= kWidest + (isBlackwell(device) ? 3 : 0));
  const u32 width = std::min(swizzle, kWidest);
  map.set(layout::kSwizzle, width);
  map.set(layout::kSwizzleAtom, swizzle - width);
  map.set(layout::kSwizzlePeriod, width != 0 ? kLine << width : 16);
}

void checkPackedType(Format format, const Tensor& tensor, u32 columns) {
  constexpr u32 kPaddedRow = 128;
  if (format == Format::U4) require(tensor.sizes[0] % 2 == 0);
  if (!isPadded(format)) return;
  require(tensor.sizes[0] % kPaddedRow == 0 && columns == kPaddedRow);
  require(format == Format::PaddedU4 || tensor.interleave == 0);
  const u32 swizzle = tensor.swizzle;
  require(swizzle == 0 || swizzle == 3 || swizzle == 4 ||
          (swizzle == 6 && format == Format::PaddedU6));
}

layout::Map encode(const Device& device, const Tensor& tensor, u32 columns) {
  require(device.specification().architecture().number >= 90, Status::NotSupported);
  const auto [format, tf32] = elementTypeOf(device, tensor.type);
  require(tensor.sizes != nullptr && tensor.steps != nullptr &&
          (tensor.strides != nullptr || tensor.rank == 1));
  require(tensor.interleave <= 2 && (tensor.interleave == 0 || tensor.rank >= 3));
  require(tensor.promotion <= 3 && tensor.fill <= (isFloat(format) ? 1U : 0U));
  layout::Map map;
  setCount(map, layout::kRank, tensor.rank, ir::kMaxTensorRank);
  map.set(layout::kFormat, static_cast<u64>(format));
  map.set(layout::kRoundsToTf32, tf32 ? 1 : 0);
  map.set(layout::kInterleave, tensor.interleave);
  map.set(layout::kPromotion, tensor.promotion);
  map.set(layout::kFillsWithNan, tensor.fill);
  setSwizzle(device, map, tensor.swizzle);
  setAddress(map, tensor.address);
  for (u32 axis = 0; axis < tensor.rank; ++axis) {
    setCount(map, layout::tensorSize(axis), tensor.sizes[axis], u64{1} << 32);
    setCount(map, layout::elementStride(axis), tensor.steps[axis], 8);
    if (axis + 1 == tensor.rank) break;
    const u64 stride = tensor.strides[axis];
    require(stride % alignmentOf(map) == 0 && stride >> kStrideBits == 0);
    map.set(layout::strideLow(axis), stride >> layout::kStrideShift);
    map.set(layout::strideHigh(axis), stride >> layout::kStrideShift >> 32);
  }
  setCount(map, layout::boxSize(0), columns, kLongestSide);
  checkPackedType(format, tensor, columns);
  const u32 rowBits = columns * sharedBitsOf(format), rowBytes = rowBits / 8;
  require(rowBits % 128 == 0 && (tensor.swizzle == 0 || tensor.interleave != 0 ||
                                 rowBytes <= 16U << map.get(layout::kSwizzle)));
  return map;
}

void finish(void* into, layout::Map map, u64 elements) {
  const u64 bytes = elements * sharedBitsOf(formatOf(map)) / 8;
  require(bytes <= kLargestBox);
  map.set(layout::kBoxBytes, bytes);
  requirePlace(into);
  std::memcpy(into, &map, sizeof map);
}

/// The corners along one axis of `size` pixels.
void setCorners(layout::Map& map, u32 index, u32 bits, u64 size, int lower, int upper) {
  for (const auto& [field, corner] : {std::pair(layout::lowerCorner(index, bits), lower),
                                      std::pair(layout::upperCorner(index, bits), upper)}) {
    map.set(field, static_cast<u64>(corner));
    require(map.getSigned(field) == corner);
  }
  // The driver works out the length in 32 bits.
  require(static_cast<s32>(size + static_cast<u64>(upper - lower)) > 0);
}

}  // namespace

void tensorMapEncodeTiled(Device& device, void* into, u32 type, u32 rank, const void* address,
                          const u64* sizes, const u64* strides, const u32* box, const u32* steps,
                          u32 interleave, u32 swizzle, u32 promotion, u32 fill) {
  layout::Map map = encode(
      device, {type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill},
      deref(box));
  u64 elements = 1;
  for (u32 axis = 0; axis < rank; ++axis) {
    setCount(map, layout::boxSize(axis), box[axis], kLongestSide);
    elements *= box[axis] / steps[axis];  // The driver rounds down, though a copy rounds up.
  }
  finish(into, map, elements);
}

void tensorMapEncodeIm2col(Device& device, void* into, u32 type, u32 rank, const void* address,
                           const u64* sizes, const u64* strides, const int* lower, const int* upper,
                           u32 channels, u32 pixels, const u32* steps, u32 interleave, u32 swizzle,
                           u32 promotion, u32 fill) {
  layout::Map map = encode(
      device, {type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill},
      channels);
  require(rank >= 3 && lower != nullptr && upper != nullptr);
  map.set(layout::kIsIm2col, 1);
  setCount(map, layout::kPixels, pixels, kMostPixels);
  for (u32 i = 0; i < rank - 2; ++i)
    setCorners(map, i, ir::im2colBits(rank), sizes[interleave != 0 ? i : i + 1], lower[i],
               upper[i]);
  finish(into, map, u64{channels} * pixels);
}

void tensorMapEncodeIm2colWide(Device& device, void* into, u32 type, u32 rank, const void* address,
                               const u64* sizes, const u64* strides, int lower, int upper,
                               u32 channels, u32 pixels, const u32* steps, u32 interleave, u32 mode,
                               u32 swizzle, u32 promotion, u32 fill) {
  constexpr u32 kFixedPixels = 128;
  require(isBlackwell(device), Status::NotSupported);
  layout::Map map = encode(
      device, {type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill},
      channels);
  require(rank >= 3 && mode <= 1 && swizzle >= 2 && swizzle <= 4);
  map.set(layout::kIsIm2col, 1);
  map.set(layout::kIsWide, 1);
  if (mode != 0) pixels = kFixedPixels;
  setCount(map, layout::kPixels, pixels, kMostPixels);
  setCorners(map, 0, 16, sizes[interleave != 0 ? 0 : 1], lower, upper);
  finish(into, map, u64{channels} * pixels);
}

void tensorMapReplaceAddress(Device& /*device*/, void* place, const void* address) {
  requirePlace(place);
  layout::Map map;
  std::memcpy(&map, place, sizeof map);
  setAddress(map, address);
  std::memcpy(place, &map, sizeof map);
}

}  // namespace margay::shim::driver
