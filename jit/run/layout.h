// The memory that generated code shares with the runner.
#pragma once

#include "emulator/machine/schedule/scheduler.h"
#include "emulator/machine/x86/special_functions.h"
#include "jit/ssa/geometry.h"

namespace margay::jit {

class BlockRunner;

/// Room for the operands of an op that waits in the scheduler, or that runs through its handler.
inline constexpr u32 kRowBytes = kWarpSize * 8;

/// A gather from shared memory may read this many bytes from a lane's place on.
inline constexpr u32 kGatherWindow = 4 * kWidestVector;

/// A strand's state. It is a coroutine: whatever is live when it stops is in the frame, so a
/// barrier is a jump to the next warp's frame, and a warp divides by copying it. The header is
/// followed by the masks of waiting lanes, by operand rows, and by spill slots.
struct alignas(kWidestVector) Frame {
  const u8* resume;  ///< Preceded in the code by the number of its SuspendPoint.
  Frame* next;       ///< Runs when this one exits or reaches a plain barrier.
  LaneMask active;
  LaneMask lanes;  ///< The strand's, less those that have exited.
  LaneMask live;   ///< The same for the whole warp.
  u32 warpId;
  machine::Warp* warp;
  std::byte* local;
  u64 rowIds[3][kMaxSlices];  ///< Each row's first thread id, by axis.
  alignas(kWidestVector) u32 threadIds[3][kWarpSize];
};

/// A block's state. The header is followed by the kernel's data (constants, launch values and an
/// AccessCache for each access), and then by the block's shared memory.
struct alignas(kWidestVector) ExecutionContext {
  machine::Budget budget;
  u32 running;  ///< Frames in the ring that have not exited.
  u32 yielded;  ///< Those that have stopped at a yield point in this lap.
  u32 savedFloatMode;
  u64 blockId[3];
  void* hostStack;
  BlockRunner* runner;
  /// Returns a CallResult.
  u32 (*call)(ExecutionContext* context, Frame* frame, u32 site, LaneMask lanes);
  const machine::SpecialFunction* specialFunctions;       ///< By ir::Approximation.
  alignas(kWidestVector) std::byte spare[kWidestVector];  ///< Breaks cycles of moves.
};

enum class CallResult : u32 { Done, MustWait, Faulted };

/// The memory that one access last used. It may go ahead if `(address - base) / unit < limit`;
/// if not, its handler does the access and renews this. One that counts in indices has the
/// least valid index as its base, which `host` is the place of.
struct AccessCache {
  u64 base;
  u64 limit;
  std::byte* host;
};

}  // namespace margay::jit
