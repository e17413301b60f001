// Batches of copies.
#include "cuda_shim/common/memory/api.h"
#include "cuda_shim/common/memory/box_copy.h"

namespace margay::shim {
namespace {

using runtime::BatchedCopy;
using runtime::checkedProduct;
using runtime::SourceOrder;

SourceOrder checkedOrder(SourceOrder order, u32 flags) {
  require(order >= SourceOrder::Stream && order <= SourceOrder::Any &&
          (flags & ~kCopyOverlapsCompute) == 0);
  return order;
}

BoxCopy::End endOf(const Memcpy3DOperand& operand, u32 unit) {
  if (operand.type == Memcpy3DOperand::Type::Array) {
    const Pos& at = operand.array.offset;
    return {Side::Array, operand.array.array, {}, {checkedProduct(at.x, unit), at.y, at.z}};
  }
  require(operand.type == Memcpy3DOperand::Type::Pointer);
  const auto& memory = operand.ptr;
  return {Side::Unified,
          Handle::Null,
          {memory.ptr, checkedProduct(memory.rowLength, unit), 0, memory.layerHeight}};
}

runtime::CopyWork workOf(Device& device, const Memcpy3DBatchOp& copy) {
  const auto arrayIn = [](const Memcpy3DOperand& operand) {
    return operand.type == Memcpy3DOperand::Type::Array ? operand.array.array : Handle::Null;
  };
  const u32 unit = commonTexelBytes(device, arrayIn(copy.dst), device, arrayIn(copy.src));
  const auto [width, height, depth] = copy.extent;
  return BoxCopy{
      endOf(copy.dst, unit), endOf(copy.src, unit), {checkedProduct(width, unit), height, depth}}
      .work(device, device);
}

/// CUDA 12's forms can say which copy was at fault. This value blames none.
void blameNone(size_t* failed) {
  if (failed != nullptr) *failed = SIZE_MAX;
}

}  // namespace

DeviceStream batchStream(Device& device, StreamHandle stream) {
  const DeviceStream found = streamOf(device, stream);
  device.system().captures().forbid(found);
  require(!found.stream.isLegacy());
  return found;
}

std::vector<size_t> settingsOfBatch(size_t count, const size_t* firstUses, size_t settingCount) {
  require(settingCount != 0 && settingCount <= count && deref(firstUses) == 0);
  std::vector<size_t> settings;
  for (size_t setting = 0; setting < settingCount; ++setting) {
    const size_t end = setting + 1 < settingCount ? firstUses[setting + 1] : count;
    require(end > settings.size() && end <= count);
    settings.resize(end, setting);
  }
  return settings;
}

void copyBatch(Device& device, void* const* to, const void* const* from, const size_t* sizes,
               size_t count, const MemcpyAttributes* attributes, const size_t* firstUses,
               size_t attributeCount, StreamHandle stream) {
  const DeviceStream found = batchStream(device, stream);
  require(to != nullptr && from != nullptr && sizes != nullptr && attributes != nullptr);
  std::vector<BatchedCopy> copies;
  for (const size_t setting : settingsOfBatch(count, firstUses, attributeCount)) {
    const size_t i = copies.size();
    copies.push_back({{{addressOf(to[i])}, {addressOf(from[i])}, {sizes[i]}},
                      checkedOrder(attributes[setting].srcAccessOrder, attributes[setting].flags)});
  }
  runtime::copyBatch(found, copies);
}

void copyBatch12(Device& device, void* const* to, const void* const* from, const size_t* sizes,
                 size_t count, const MemcpyAttributes* attributes, const size_t* firstUses,
                 size_t attributeCount, size_t* failed, StreamHandle stream) {
  blameNone(failed);
  copyBatch(device, to, from, sizes, count, attributes, firstUses, attributeCount, stream);
}

void copy3DBatch(Device& device, size_t count, const Memcpy3DBatchOp* list, u64 flags,
                 StreamHandle stream) {
  const DeviceStream found = batchStream(device, stream);
  require(count != 0 && flags == 0);
  std::vector<BatchedCopy> copies;
  for (const Memcpy3DBatchOp& copy : arrayOf(list, count))
    copies.push_back({workOf(found.device, copy), checkedOrder(copy.srcAccessOrder, copy.flags)});
  runtime::copyBatch(found, copies);
}

void copy3DBatch12(Device& device, size_t count, const Memcpy3DBatchOp* list, size_t* failed,
                   u64 flags, StreamHandle stream) {
  blameNone(failed);
  copy3DBatch(device, count, list, flags, stream);
}

}  // namespace margay::shim
