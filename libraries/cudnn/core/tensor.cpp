#include "libraries/cudnn/core/tensor.h"

#include <cstring>

#include "libraries/cudnn/core/runs.h"

namespace margay::libraries::cudnn {
namespace {

/// Tools hear of the elements, and not of the gaps between them.
std::byte* reach(const Memory& memory, const Tensor& tensor, bool writes) {
  const s64 size = sizeOf(storageOf(tensor.type));
  void* found = memory.find(tensor.address, size, tensor.extent(), writes);
  if (memory.watched()) {
    Axes axes;
    for (const size_t axis : outermostFirst(tensor.strides)) {
      if (tensor.strides[axis] != 0) axes.push_back({tensor.dims[axis], {tensor.strides[axis]}});
    }
    axes = merged(axes);
    forEachRun(axes, 0, countOf(axes), kMostElements, [&](const Run& run) {
      memory.use(tensor.address + static_cast<u64>(run.start[0] * size), size,
                 Shape::strided(run.length, run.strides[0]), writes);
    });
  }
  return static_cast<std::byte*>(found);
}

/// Evenly spaced elements of any type.
struct Elements {
  Elements(DataType type, void* base, const Run& run, size_t tensor)
      : type(type),
        size(sizeOf(type)),
        step(run.strides[tensor] * size),
        first(static_cast<std::byte*>(base) + run.start[tensor] * size) {}

  DataType type;
  s64 size, step;
  std::byte* first;
};

using RunBuffer = std::array<double, kLongestRun>;

void copySpaced(std::byte* to, s64 toStep, const std::byte* from, s64 fromStep, s64 size,
                s64 count) {
  const auto copy = [&](size_t bytes) {
    for (s64 i = 0; i < count; ++i) std::memcpy(to + i * toStep, from + i * fromStep, bytes);
  };
  // A constant size makes each copy one move.
  return size == 2 ? copy(2) : size == 4 ? copy(4) : size == 8 ? copy(8) : copy(1);
}

void convertRun(const Elements& to, const Elements& from, s64 count) {
  RunBuffer gathered, converted;
  auto* source = from.step == from.size ? from.first : reinterpret_cast<std::byte*>(&gathered);
  auto* target = to.step == to.size ? to.first : reinterpret_cast<std::byte*>(&converted);
  if (source != from.first) copySpaced(source, from.size, from.first, from.step, from.size, count);
  convert(from.type, source, to.type, target, count);
  if (target != to.first) copySpaced(to.first, to.step, target, to.size, to.size, count);
}

template <class T>
bool isDirect(const Tensor& tensor, Blend blend) {
  return storageOf(tensor.type) == kDataType<T> && blend.alpha == 1 && blend.beta == 0;
}

}  // namespace

Tensor Tensor::part(size_t axis, s64 first, s64 length) const {
  Tensor result = *this;
  result.address += static_cast<u64>(first * strides[axis] * sizeOf(storageOf(type)));
  result.dims[axis] = length;
  return result;
}

template <class T>
Array<T> load(const Memory& memory, const Tensor& tensor) {
  std::byte* bytes = reach(memory, tensor, false);
  if (isDirect<T>(tensor, {}))
    return {tensor.dims, tensor.strides, reinterpret_cast<T*>(bytes), {}};
  const DataType type = storageOf(tensor.type);
  Array<T> result = Array<T>::fresh(tensor.dims, tensor.strides);
  spreadRuns(tensor.dims, {&result.strides, &tensor.strides}, [&](const Run& run) {
    convertRun({kDataType<T>, result.data, run, 0}, {type, bytes, run, 1}, run.length);
  });
  return result;
}

template <class T>
void store(const Memory& memory, const Tensor& tensor, const Array<T>& result, Blend blend) {
  std::byte* bytes = reach(memory, tensor, true);
  const bool plain = blend.alpha == 1 && blend.beta == 0;
  if (plain && bytes == static_cast<void*>(result.data) && result.strides == tensor.strides) return;
  const DataType type = storageOf(tensor.type);
  const Dims strides = result.broadcast(tensor.dims).strides;
  const auto alpha = static_cast<T>(blend.alpha), beta = static_cast<T>(blend.beta);
  spreadRuns(tensor.dims, {&tensor.strides, &strides}, [&](const Run& run) {
    const Elements target(type, bytes, run, 0);
    if (plain) return convertRun(target, {kDataType<T>, result.data, run, 1}, run.length);
    std::array<T, kLongestRun> sums{};
    const Elements buffer(kDataType<T>, sums.data(), Run{{1, {1}}}, 0);
    if (beta != 0) convertRun(buffer, target, run.length);
    for (s64 i = 0; i < run.length; ++i) {
      T& sum = sums[static_cast<size_t>(i)];
      sum = alpha * result.data[run.start[1] + i * run.strides[1]] + beta * sum;
    }
    convertRun(target, buffer, run.length);
  });
}

template <class T>
Array<T> roomFor(const Memory& memory, const Tensor& tensor, Blend blend) {
  void* found = memory.find(tensor.address, sizeOf(storageOf(tensor.type)), tensor.extent(), true);
  if (!isDirect<T>(tensor, blend)) return Array<T>::fresh(tensor.dims, tensor.strides);
  return {tensor.dims, tensor.strides, static_cast<T*>(found), {}};
}

template <class T>
Array<T> rounded(const Array<T>& array, Type type) {
  const DataType narrow = storageOf(type);
  if (narrow == kDataType<T> || narrow == DataType::F64) return array;
  Array<T> result = Array<T>::fresh(array.dims, array.strides);
  spreadRuns(array.dims, {&result.strides, &array.strides}, [&](const Run& run) {
    RunBuffer room;
    const Elements buffer(narrow, room.data(), Run{{1, {1}}}, 0);
    convertRun(buffer, {kDataType<T>, array.data, run, 1}, run.length);
    convertRun({kDataType<T>, result.data, run, 0}, buffer, run.length);
  });
  return result;
}

#define MARGAY_INSTANTIATE(T)                                                \
  template Array<T> load(const Memory&, const Tensor&);                      \
  template void store(const Memory&, const Tensor&, const Array<T>&, Blend); \
  template Array<T> roomFor(const Memory&, const Tensor&, Blend);            \
  template Array<T> rounded(const Array<T>&, Type)
MARGAY_INSTANTIATE(float);
MARGAY_INSTANTIATE(double);

}  // namespace margay::libraries::cudnn
