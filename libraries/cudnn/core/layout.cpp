#include "libraries/cudnn/core/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "libraries/common/jobs.h"
#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn {
namespace {

[[noreturn]] void refuseType(Type type) {
  static constexpr auto kNames = std::to_array<const char*>(
      {"FLOAT",        "DOUBLE",       "HALF",         "INT8",     "INT32",
       "INT8x4",       "UINT8",        "UINT8x4",      "INT8x32",  "BFLOAT16",
       "INT64",        "BOOLEAN",      "FP8_E4M3",     "FP8_E5M2", "FAST_FLOAT_FOR_FP8",
       "FP8_E8M0",     "FP4_E2M1",     "INT4",         "UINT4",    "UINT32",
       "COMPLEX_FP32", "COMPLEX_FP64", "BYTE_BOOLEAN", "FP8_E5M3"});
  demand(static_cast<size_t>(type) < kNames.size(), "the data type is unknown");
  refuse(fmt::format("tensors of CUDNN_DATA_{}", kNames.at(static_cast<size_t>(type))));
}

Dims stridesInOrder(const Dims& dims, const std::vector<size_t>& order) {
  Dims strides(dims.size());
  s64 stride = 1;
  for (size_t at = dims.size(); at-- > 0;) {
    strides[order[at]] = stride;
    if (__builtin_mul_overflow(stride, dims[order[at]], &stride)) stride = kMostElements + 1;
  }
  return strides;
}

}  // namespace

void checkType(Type type) {
  if (type != Type::S64 && type != Type::Boolean) storageOf(type);
}

DataType storageOf(Type type) {
  switch (type) {
    case Type::F32: return DataType::F32;
    case Type::F64: return DataType::F64;
    case Type::F16: return DataType::F16;
    case Type::BF16: return DataType::BF16;
    case Type::E4M3: return DataType::E4M3;
    case Type::E5M2: return DataType::E5M2;
    case Type::S8: return DataType::S8;
    case Type::U8:
    case Type::ByteBoolean: return DataType::U8;
    case Type::S32: return DataType::S32;
    default: refuseType(type);
  }
}

bool isInteger(Type type) {
  return type == Type::S8 || type == Type::U8 || type == Type::S32 || type == Type::S64;
}

s64 productOf(std::span<const s64> dims) {
  return std::accumulate(dims.begin(), dims.end(), s64{1}, std::multiplies());
}

std::vector<size_t> outermostFirst(const Dims& strides) {
  std::vector<size_t> order(strides.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t axis) { return std::pair(-strides[axis], axis); });
  return order;
}

Dims packedStrides(const Dims& dims) { return packedStrides(dims, Dims(dims.size())); }

Dims packedStrides(const Dims& dims, const Dims& model) {
  return stridesInOrder(dims, outermostFirst(model));
}

Dims broadcastOf(Dims one, Dims other) {
  if (one.size() < other.size()) one.swap(other);
  std::transform(other.rbegin(), other.rend(), one.rbegin(), one.rbegin(), std::ranges::max);
  return one;
}

bool broadcastsTo(const Dims& dims, const Dims& whole) {
  for (size_t back = 1; back <= dims.size(); ++back) {
    const s64 length = dims[dims.size() - back];
    if (length != 1 && (back > whole.size() || length != whole[whole.size() - back])) return false;
  }
  return true;
}

s64 Layout::extent() const {
  s64 last = 0;
  for (size_t axis = 0; axis < dims.size(); ++axis) last += (dims[axis] - 1) * strides[axis];
  return last + 1;
}

void Layout::check() const {
  checkType(type);
  demand(!dims.empty() && dims.size() == strides.size(), "each axis needs a length and a stride");
  if (dims.size() > kMostAxes) refuse("tensors of more than 8 dimensions");
  double elements = 1, last = 0;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    demand(dims[axis] > 0, "a tensor's lengths must be positive");
    demand(strides[axis] >= 0, "a tensor's strides must not be negative");
    elements *= static_cast<double>(dims[axis]);
    last += costOf(std::max<s64>(dims[axis] - 1, 1), strides[axis]);
  }
  if (std::max(elements, last) > kMostElements) refuse("tensors of more than 2^48 elements");
}

Layout packedLayout(Type type, const Dims& dims) { return {type, dims, packedStrides(dims)}; }

}  // namespace margay::libraries::cudnn
