// The device that programs are shown: an H100's limits, adjusted to the options and the host.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "runtime/config/architecture.h"
#include "runtime/config/options.h"

namespace margay::runtime {

enum class Attribute : int {
#define MARGAY_ATTRIBUTE(name, id, h100) name = (id),
#include "runtime/config/attributes.inc"
#undef MARGAY_ATTRIBUTE
};

class Specification {
 public:
  /// `index` is NVML's, which counts hidden devices too. It is also the device's bus.
  Specification(const Options& options, u32 index);

  const Architecture& architecture() const { return architecture_; }
  std::string name() const;
  std::array<u8, 16> uuid() const;
  u64 totalMemory() const { return totalMemory_; }

  /// Nothing, if the number names no attribute.
  std::optional<int> find(Attribute attribute) const;
  u32 operator[](Attribute attribute) const { return static_cast<u32>(values_[index(attribute)]); }

 private:
  static constexpr size_t index(Attribute attribute) { return static_cast<size_t>(attribute) - 1; }
  void set(Attribute attribute, u32 value) { values_[index(attribute)] = static_cast<int>(value); }

  static constexpr std::array kH100{
#define MARGAY_ATTRIBUTE(name, id, h100) (h100),
#include "runtime/config/attributes.inc"
#undef MARGAY_ATTRIBUTE
  };

  Architecture architecture_;
  u64 totalMemory_;
  std::array<int, kH100.size()> values_ = kH100;
};

}  // namespace margay::runtime
