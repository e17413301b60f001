// The threads of a block on the host, which reference.cpp runs as coroutines.
#pragma once

#include "parameters.h"

struct Dim3 {
  u32 x, y, z;
};

extern Dim3 threadIdx, blockIdx, blockDim, gridDim;

constexpr u32 kWarpSize = 32;

/// Lanes meet only in the same operation.
enum class Collective { Sync, Ballot, Any, All, MatchAny, MatchAll, Index, Xor, Up, Down };

struct Exchange {
  u32 lanes;  ///< Those of the mask that had not exited.
  u64 values[kWarpSize];
};

u32 laneId();

/// Waits for the lanes of `mask`, and returns what each brought.
const Exchange& exchange(Collective operation, u32 mask, u64 value);

/// Waits for the block, and returns how many of its threads gave true.
u32 blockBarrier(bool vote);
