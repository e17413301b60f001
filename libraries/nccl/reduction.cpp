#include "libraries/nccl/reduction.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "libraries/common/elements.h"
#include "libraries/nccl/errors.h"

namespace margay::libraries::nccl {
namespace {

/// A block of elements, in a type that C++ can compute in. Integers wrap.
template <class T>
class Block {
 public:
  static constexpr u64 kMost = 1024;

  /// With `stored`, T is float and the elements are of that smaller type.
  Block(std::optional<DataType> stored, u64 count) : stored_(stored), count_(count) {}

  void load(const void* elements) {
    if (stored_)
      return convert(*stored_, elements, DataType::F32, values_.data(), std::ssize(all()));
    std::memcpy(values_.data(), elements, all().size_bytes());
  }
  void store(void* elements) {
    if (stored_)
      return convert(DataType::F32, values_.data(), *stored_, elements, std::ssize(all()));
    std::memcpy(elements, values_.data(), all().size_bytes());
  }
  std::span<T> all() { return {values_.data(), count_}; }

  void round() {
    if (!stored_) return;
    std::array<u16, kMost> narrow;
    store(narrow.data());
    load(narrow.data());
  }

  void scale(T factor) {
    for (T& value : all()) value = product(value, factor);
    round();
  }

  void combine(Operator op, const Block& next) {
    const auto apply = [&](auto function) {
      for (u64 index = 0; index < count_; ++index)
        values_[index] = function(values_[index], next.values_[index]);
    };
    // As on a GPU, the greater of a number and a NaN is the number.
    switch (op) {
      case Operator::Product: apply([](T a, T b) { return product(a, b); }); break;
      case Operator::Max: apply([](T a, T b) { return a < b || std::isnan(a) ? b : a; }); break;
      case Operator::Min: apply([](T a, T b) { return b < a || std::isnan(a) ? b : a; }); break;
      default: apply([](T a, T b) { return static_cast<T>(Wrapping(a) + Wrapping(b)); });
    }
    round();
  }

 private:
  using Wrapping = std::conditional_t<std::is_integral_v<T>, u64, T>;
  static T product(T a, T b) { return static_cast<T>(Wrapping(a) * Wrapping(b)); }

  std::optional<DataType> stored_;
  u64 count_;
  std::array<T, kMost> values_;
};

template <class T>
void reduceAs(Type type, Operator op, std::span<std::byte> parts, std::span<const u64> factors,
              std::optional<DataType> stored = std::nullopt) {
  const u64 ranks = factors.size(), size = sizeOf(type), partBytes = parts.size() / ranks;
  // A GPU takes the mean of floats as a scaled sum, which cannot overflow on the way.
  const bool scales = op == Operator::ScaledSum || (op == Operator::Mean && !std::is_integral_v<T>);
  std::vector<T> scalars;
  for (const u64& bits : factors) {
    Block<T> scalar(stored, 1);
    scalar.load(&bits);
    if (op == Operator::Mean) scalar.all()[0] = static_cast<T>(1.0 / static_cast<double>(ranks));
    scalar.round();
    scalars.push_back(scalar.all()[0]);
  }
  for (u64 at = 0; at < partBytes; at += Block<T>::kMost * size) {
    const u64 count = std::min(Block<T>::kMost, (partBytes - at) / size);
    Block<T> total(stored, count), next(stored, count);
    for (u64 rank = 0; rank < ranks; ++rank) {
      Block<T>& part = rank == 0 ? total : next;
      part.load(&parts[rank * partBytes + at]);
      if (scales) part.scale(scalars[rank]);
      if (rank != 0) total.combine(op, next);
    }
    if constexpr (std::is_integral_v<T>) {
      using Wide = std::conditional_t<std::is_signed_v<T>, s64, u64>;
      const auto divide = [&](Wide sum) { return static_cast<T>(sum / static_cast<Wide>(ranks)); };
      if (op == Operator::Mean) std::ranges::transform(total.all(), total.all().begin(), divide);
    }
    total.store(&parts[at]);
  }
}

}  // namespace

u64 sizeOf(Type type) {
  constexpr std::array<u8, 12> kSizes{1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
  checkArgument(isUpTo(type, Type::E5M2), "there is no such data type");
  return kSizes.at(static_cast<size_t>(type));
}

void reduce(Type type, Operator op, std::span<std::byte> parts, std::span<const u64> factors) {
  if (factors.size() == 1 && op != Operator::ScaledSum) return;
  switch (type) {
    case Type::S8: return reduceAs<s8>(type, op, parts, factors);
    case Type::U8: return reduceAs<u8>(type, op, parts, factors);
    case Type::S32: return reduceAs<s32>(type, op, parts, factors);
    case Type::U32: return reduceAs<u32>(type, op, parts, factors);
    case Type::S64: return reduceAs<s64>(type, op, parts, factors);
    case Type::U64: return reduceAs<u64>(type, op, parts, factors);
    case Type::F64: return reduceAs<double>(type, op, parts, factors);
    case Type::F32: return reduceAs<float>(type, op, parts, factors);
    case Type::F16: return reduceAs<float>(type, op, parts, factors, DataType::F16);
    case Type::BF16: return reduceAs<float>(type, op, parts, factors, DataType::BF16);
    case Type::E4M3: return reduceAs<float>(type, op, parts, factors, DataType::E4M3);
    case Type::E5M2: return reduceAs<float>(type, op, parts, factors, DataType::E5M2);
  }
}

}  // namespace margay::libraries::nccl
