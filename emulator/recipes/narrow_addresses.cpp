#include "emulator/recipes/narrow_addresses.h"

#include "emulator/base/address_map.h"

namespace margay::ir::recipes {

using ir::Compare;
using ir::Op;
using ir::Type;

NarrowAddresses::NarrowAddresses(DevicePtr base)
    : base_(base),
      ranges_{{{0, 0},
               {1, base + 1},
               {kGlobalBytes, kParamWindow},
               {kShortSharedWindow, kSharedWindow},
               {kShortLocalWindow, kLocalWindow}}} {}

std::optional<u32> NarrowAddresses::narrow(DevicePtr address) const {
  for (const Range& range : ranges_) {
    const auto candidate = static_cast<u32>(address - range.wide + range.start);
    if (widen(candidate) == address) return candidate;
  }
  return std::nullopt;
}

DevicePtr NarrowAddresses::widen(u32 address) const {
  DevicePtr wide = 0;
  for (const Range& range : ranges_) {
    if (address >= range.start) wide = range.wide + (address - range.start);
  }
  return wide;
}

ir::Operand NarrowAddresses::narrowGlobal(ir::Builder& builder, ir::Operand address) const {
  const ir::Operand offset = builder.value(Op::Sub, Type::U64, {address, ir::imm64(base_)});
  const ir::Operand fits = builder.compare(Compare::Lt, Type::U64, offset, ir::imm64(kGlobalBytes));
  return builder.select(fits, builder.extend(Type::U32, Type::U32, offset), ir::imm32(0));
}

ir::Operand NarrowAddresses::widenGlobal(ir::Builder& builder, ir::Operand address) const {
  return builder.value(Op::Add, Type::U64,
                       {builder.extend(Type::U64, Type::U32, address), ir::imm64(base_)});
}

ir::Operand NarrowAddresses::widenGeneric(ir::Builder& builder, ir::Operand address) const {
  ir::Operand addend = ir::imm64(0);
  for (const Range& range : std::span(ranges_).subspan(1)) {
    const ir::Operand reached =
        builder.compare(Compare::Ge, Type::U32, address, ir::imm32(range.start));
    addend = builder.select(reached, ir::imm64(range.wide - range.start), addend);
  }
  return builder.value(Op::Add, Type::U64, {builder.extend(Type::U64, Type::U32, address), addend});
}

}  // namespace margay::ir::recipes
