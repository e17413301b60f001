// Recipes for the video instructions. Recent GPUs have no hardware for most of them, and what the
// assembler puts in their place departs from the manual in several corners; these follow the GPU.
//
// Sources are U32 or S32, and that says how their parts are extended.
#pragma once

#include <array>

#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

enum class VideoOp : u8 { Add, Sub, AbsDiff, Min, Max, Average, Shl, Shr, Set };

constexpr bool isShift(VideoOp op) { return op == VideoOp::Shl || op == VideoOp::Shr; }

/// How the result meets the third source.
enum class VideoSecondary : u8 { None, Add, Min, Max };

struct VideoMods {
  VideoOp op = VideoOp::Add;
  Compare compare = Compare::Never;  ///< For Set.
  bool signedResult = false;
  bool saturate = false;
  VideoSecondary secondary = VideoSecondary::None;
};

/// A byte, a half or the whole of a register.
struct VideoPart {
  u32 bits = 32;
  u32 index = 0;
};

/// `a` and `b` are the selected parts, already extended, and a shift's count is at most 32. The
/// result replaces part `merge` of `c`.
Expr scalarVideo(const VideoMods& mods, const Expr& a, const Expr& b, const Expr& c,
                 VideoPart merge);

struct VideoMadMods {
  bool negateProduct = false;
  bool negateAddend = false;
  bool plusOne = false;
  bool saturate = false;
  u32 shift = 0;
};

Expr videoMultiplyAdd(const VideoMadMods& mods, const Expr& a, const Expr& b, const Expr& c);

/// For each lane, the elements of b:a that are its two sources.
struct VideoLanes {
  u32 count = 4;  ///< 2 or 4.
  std::array<u32, 4> first{};
  std::array<u32, 4> second{};
  u32 mask = 0;  ///< The lanes that are written into `c`, or added to it.
};

Expr simdVideo(const VideoMods& mods, const VideoLanes& lanes, const Expr& a, const Expr& b,
               const Expr& c);

}  // namespace margay::ir::recipes
