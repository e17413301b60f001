// What a generated kernel is given.
#pragma once

using u8 = unsigned char;
using s8 = signed char;
using u16 = unsigned short;
using s16 = short;
using u32 = unsigned;
using s32 = int;
using u64 = unsigned long long;
using s64 = long long;

struct Parameters {
  u32 any;
  u32 edge;         ///< Near a power of two, so that sums with it wrap inside a warp.
  u32 small;        ///< Below 70.
  u32 threads;      ///< In the grid.
  u32 powerOfTwo;   ///< The least that is not below `threads`.
  u32 regionBytes;  ///< The output is kRegions of these.
  u32 width;        ///< From 1 to 200.
  s32 negative;     ///< From -49 to 0.
  u64 wide;
  u8 bytes[8];
};

/// A kernel's `in` points to the middle, so that an index may be negative.
constexpr u32 kInputBytes = 1 << 17;

/// The parts of the output.
enum Region : u32 {
  kDigests,
  kPrivate,  ///< Five regions, each with a mapping of its own from threads to places.
  kAtomics = kPrivate + 5,  ///< Two regions, each for one commutative operation.
  kCells = kAtomics + 2,
  kFloats,  ///< Raw floats, whose NaNs differ from the host's.
  kRegions,
};
