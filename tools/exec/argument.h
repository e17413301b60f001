// The arguments of `margay exec`: typed scalars and buffers, read from a SPEC and printed back.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "emulator/ir/op.h"

namespace margay::tools::exec {

inline constexpr u64 kMaxBufferBytes = u64{2} << 30;

struct Argument {
  std::string spec;  ///< As it was typed.
  ir::Type type = ir::Type::U32;
  bool isBuffer = false;
  std::vector<std::byte> bytes;
};

/// `u32=5`, `f32[64]`, `u32[64]=iota`, `s32[3]=1,-2,3` or `u8[9]=@file`. Throws Failure.
Argument parseArgument(std::string_view spec);

/// An integer of either sign, or a number with a point or an exponent as the float of that width.
/// Throws Failure.
u64 parseRegisterValue(std::string_view text, ir::RegClass cls);

/// Writes each element on a line of its own, in decimal.
void printElements(ir::Type type, std::span<const std::byte> bytes);

}  // namespace margay::tools::exec
