// What the compiler says of the code that it made.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "jit/ssa/assumptions.h"

namespace margay::jit {

struct Report {
  std::vector<std::string> slowOps;  ///< Ops with no emitter, which call their shared semantics.
  std::span<const u8> code;
  std::span<const u8> hotCode;    ///< The part that runs while every check passes.
  std::vector<size_t> dataWords;  ///< The offsets of the words in `code` that are data.
  /// Those from which addresses and branches are computed, so that knowing them would help.
  std::vector<LaunchWord> shapingWords;
  KnownWords reliedOn;      ///< Of the known words, those that it read.
  u32 gathers = 0;          ///< Loads made a lane at a time, outside cold code.
  u32 innerLoopSpills = 0;  ///< Vector registers stored to the frame inside innermost loops.
};

}  // namespace margay::jit
