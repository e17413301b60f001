// The machine's addresses as code with 32-bit pointers sees them.
#pragma once

#include <array>
#include <optional>

#include "emulator/ir/builder.h"

namespace margay::ir::recipes {

/// A narrow global address is the low half of one in the kGlobalBytes from `base`, a multiple of
/// 2^32. The windows of shared memory, local memory and parameters fill the rest of the 32 bits.
class NarrowAddresses {
 public:
  static constexpr u64 kSpan = u64{1} << 32;
  static constexpr u32 kGlobalBytes = 0xe0000000;

  explicit NarrowAddresses(DevicePtr base);

  /// Nothing if 32-bit code cannot reach the generic address.
  std::optional<u32> narrow(DevicePtr address) const;
  DevicePtr widen(u32 address) const;

  // The same for operands. A global address that is out of reach becomes null.
  ir::Operand narrowGlobal(ir::Builder& builder, ir::Operand address) const;
  ir::Operand widenGlobal(ir::Builder& builder, ir::Operand address) const;
  ir::Operand widenGeneric(ir::Builder& builder, ir::Operand address) const;

 private:
  /// The narrow addresses from `start` up to the next range's stand for those from `wide`.
  struct Range {
    u32 start;
    DevicePtr wide;
  };

  DevicePtr base_;
  std::array<Range, 5> ranges_;
};

}  // namespace margay::ir::recipes
