// Loads and stores over a warp.

#include <algorithm>

#include "emulator/machine/ops/handlers.h"
#include "emulator/machine/ops/lane_memory.h"
#include "emulator/machine/rows.h"
#include "emulator/machine/x86/host_features.h"
#include "emulator/machine/x86/wide_access.h"

namespace margay::machine {
namespace {

constexpr u32 kMaxAccessBytes = 32;
/// Each half of a warp is looked at apart, as it may be a row of a 16 by 16 tile.
constexpr u32 kRunLanes = kWarpSize / 2;

/// Copies up to 16 bytes with one instruction. Look-back scans publish a flag and a value in one
/// vector, and rely on no other worker seeing half of it.
inline void copyWhole(void* to, const void* from, u32 size) {
  if (size == 16) {
    copyQuad(to, from);
  } else if (size == 8) {
    std::memcpy(to, from, 8);
  } else {
    std::memcpy(to, from, size);
  }
}

template <class T>
T elementAt(const std::byte* host, u32 index) {
  T element;
  std::memcpy(&element, host + index * sizeof(T), sizeof(T));
  return element;
}

/// One element of T, the most common access, into a register of `Register`.
template <class T, class Register>
void loadOne(const WarpOp& op) {
  LaneMemory memory(op, sizeof(T), Access::Read);
  const auto widen = [](T element) { return static_cast<Register>(s64{0} + element); };
  auto* const results = op.dstRow<Register>(0);
  if (const std::byte* host = memory.findRun(0, kWarpSize, 0))
    return commitSame(results, widen(elementAt<T>(host, 0)), op.mask());
  alignas(32) Register values[kWarpSize];
  const auto loadRun = [&](u32 first) {
    if (const std::byte* host = memory.findRun(first, kRunLanes, sizeof(T))) {
      for (u32 i = 0; i < kRunLanes; ++i) values[first + i] = widen(elementAt<T>(host, i));
      return true;
    }
    const std::byte* host = memory.findRun(first, kRunLanes, 0);
    if (host != nullptr) std::fill_n(values + first, kRunLanes, widen(elementAt<T>(host, 0)));
    return host != nullptr;
  };
  if (loadRun(0) && loadRun(kRunLanes)) return commit(results, values, op.mask());
  // Lanes that share an address get one value, whatever other workers store meanwhile.
  std::array<std::byte, sizeof(T)> copy{};
  const std::byte* copied = nullptr;
  for (u32 lane : op.lanes()) {
    const u64 address = memory.address(lane);
    const std::byte* host = memory.find(address);
    if (host == nullptr) {
      op.read(lane, op.mods().space, address, copy);
    } else if (host != copied) {
      std::memcpy(copy.data(), host, sizeof(T));
    }
    copied = host;
    results[lane] = widen(elementAt<T>(copy.data(), 0));
  }
}

template <class T>
void loadVector(const WarpOp& op) {
  const u32 size = op.dstCount() * u32{sizeof(T)};
  LaneMemory memory(op, size, Access::Read);
  alignas(16) std::array<std::byte, kMaxAccessBytes> copy{};
  if (const std::byte* host = memory.findRun(0, kWarpSize, 0)) {
    copyWhole(copy.data(), host, size);
    for (u32 i = 0; i < op.dstCount(); ++i)
      broadcast(op, i, static_cast<u64>(s64{0} + elementAt<T>(copy.data(), i)));
    return;
  }
  const std::byte* copied = nullptr;
  for (u32 lane : op.lanes()) {
    const u64 address = memory.address(lane);
    const std::byte* host = memory.find(address);
    if (host == nullptr) {
      op.read(lane, op.mods().space, address, std::span(copy).first(size));
    } else if (host != copied) {
      copyWhole(copy.data(), host, size);
    }
    copied = host;
    for (u32 i = 0; i < op.dstCount(); ++i)
      op.setDst(i, lane, static_cast<u64>(s64{0} + elementAt<T>(copy.data(), i)));
  }
}

template <class T, class Register>
void storeOne(const WarpOp& op) {
  LaneMemory memory(op, sizeof(T), Access::Write);
  const Register* const values = op.srcRow<Register>(2);
  LaneMask left = op.mask();
  for (u32 first = 0; first < kWarpSize; first += kRunLanes) {
    const auto run = static_cast<LaneMask>(lowBits(kRunLanes) << first);
    std::byte* host = (left & run) == run ? memory.findRun(first, kRunLanes, sizeof(T)) : nullptr;
    if (host == nullptr) break;
    alignas(32) T elements[kRunLanes];
    for (u32 i = 0; i < kRunLanes; ++i) elements[i] = static_cast<T>(values[first + i]);
    std::memcpy(host, elements, sizeof elements);
    left &= ~run;
  }
  for (u32 lane : Lanes(left)) {
    const u64 address = memory.address(lane);
    const auto element = static_cast<T>(values[lane]);
    if (std::byte* host = memory.find(address)) {
      std::memcpy(host, &element, sizeof(T));
    } else {
      op.write(lane, op.mods().space, address, std::as_bytes(std::span(&element, 1)));
    }
  }
}

template <class T>
void storeVector(const WarpOp& op) {
  const u32 count = op.srcCount() - 2, size = count * u32{sizeof(T)};
  LaneMemory memory(op, size, Access::Write);
  for (u32 lane : op.lanes()) {
    const u64 address = memory.address(lane);
    alignas(16) std::array<T, kMaxAccessBytes / sizeof(T)> elements;
    for (u32 i = 0; i < count; ++i) elements[i] = static_cast<T>(op.src(2 + i, lane));
    if (std::byte* host = memory.find(address)) {
      copyWhole(host, elements.data(), size);
    } else {
      op.write(lane, op.mods().space, address, std::as_bytes(std::span(elements).first(count)));
    }
  }
}

template <class T>
Handler loadOf(const ir::Inst& inst) {
  if (inst.dsts.size() > 1) return vectorised<loadVector<T>>();
  if constexpr (sizeof(T) < 8) {
    if (inst.dsts[0].cls == ir::RegClass::B32) return vectorised<loadOne<T, u32>>();
  }
  return vectorised<loadOne<T, u64>>();
}

template <class T>
Handler storeOf(const ir::Inst& inst) {
  if (inst.srcs.size() > 3) return storeVector<T>;
  return inst.srcs[2].cls == ir::RegClass::B32 ? vectorised<storeOne<T, u32>>()
                                               : vectorised<storeOne<T, u64>>();
}

}  // namespace

Handler loadHandler(const ir::Inst& inst) {
  const bool isSigned = ir::isSigned(inst.mods.type);
  switch (ir::bitsOf(inst.mods.type)) {
    case 8: return isSigned ? loadOf<s8>(inst) : loadOf<u8>(inst);
    case 16: return isSigned ? loadOf<s16>(inst) : loadOf<u16>(inst);
    case 32: return isSigned ? loadOf<s32>(inst) : loadOf<u32>(inst);
    default: return loadOf<s64>(inst);
  }
}

Handler storeHandler(const ir::Inst& inst) {
  switch (ir::bitsOf(inst.mods.type)) {
    case 8: return storeOf<u8>(inst);
    case 16: return storeOf<u16>(inst);
    case 32: return storeOf<u32>(inst);
    default: return storeOf<u64>(inst);
  }
}

}  // namespace margay::machine
