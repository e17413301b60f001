// Turns guest addresses into host ones. No access reaches the host without passing through here.
#pragma once

#include "emulator/base/address_map.h"
#include "emulator/machine/state.h"

namespace margay::machine {

struct Location {
  ir::Space space;
  u64 address;
};

/// The space that an address is really in. A generic address is never in a bank but the
/// parameters'.
constexpr Location resolve(ir::Space space, u64 address) {
  if (space != ir::Space::Generic) return {space, address};
  const u64 offset = address % kWindowBytes;
  switch (address - offset) {
    case kSharedWindow: return {ir::Space::Shared, offset};
    case kLocalWindow: return {ir::Space::Local, offset};
    case kParamWindow: return {ir::Space::Const, offset};
    default: break;
  }
  const u64 shortOffset = address % kShortWindowBytes;
  switch (address - shortOffset) {
    case kShortSharedWindow: return {ir::Space::Shared, shortOffset};
    case kShortLocalWindow: return {ir::Space::Local, shortOffset};
    default: return {ir::Space::Global, address};
  }
}

/// Valid addresses around some address, in the terms in which that was given.
struct ValidRange {
  u64 base = 0;
  u64 size = 0;
  std::byte* host = nullptr;

  constexpr bool holds(u64 address, u64 bytes) const {
    return address - base < size && size - (address - base) >= bytes;
  }
  std::byte* at(u64 address) const { return host + (address - base); }
};

/// The range that holds an address and allows the access; empty if there is none, and for local
/// memory. `mods` gives the space and the bank.
ValidRange validRangeOf(const Block& block, const ir::Mods& mods, u64 address, Access access);

inline std::byte* localByte(const Warp& warp, u32 lane, u64 address) {
  return warp.local + (address / 4 * kWarpSize + lane) * 4 + address % 4;
}

}  // namespace margay::machine
