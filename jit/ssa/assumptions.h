// What compiled code takes for granted about the launches that it serves.
#pragma once

#include <map>

#include "jit/ssa/geometry.h"

namespace margay::jit {

/// Names a 32-bit word that is fixed for a launch: the grid's three sizes, and then the parameters.
enum class LaunchWord : u32 {};

inline constexpr u32 kGridWords = 3;
constexpr LaunchWord gridWord(u32 axis) { return LaunchWord{axis}; }
/// The one that holds this byte of the parameters.
constexpr LaunchWord parameterWord(u64 offset) {
  return LaunchWord{static_cast<u32>(kGridWords + offset / sizeof(u32))};
}

using KnownWords = std::map<LaunchWord, u32>;

struct Assumptions {
  Dim3 block;
  bool clustered = false;  ///< If not, every cluster is one block.
  Target target = hostTarget();
  KnownWords known;
};

}  // namespace margay::jit
