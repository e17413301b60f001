// The blocks, warps and strands of a running cluster.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "emulator/ir/kernel.h"
#include "emulator/machine/tmem.h"
#include "emulator/machine/warp_op.h"

namespace margay::machine {

struct Block;
struct Cluster;
class Parking;

inline constexpr u32 kMaxBlockThreads = 1024;
/// Host bytes past the end of shared and local memory, for engines that read a byte as a word.
inline constexpr u32 kWindowSlack = 4;

/// Lanes of one warp that an engine runs together, handling their branches itself. A warp is one
/// strand until some of its lanes must wait while others go on.
struct Strand {
  enum class State : u8 {
    Ready,
    AtCollective,  ///< Waits for other strands of its warp to reach a like op.
    AtBarrier,     ///< Waits for the rest of its warp to reach the barrier.
    InBarrier,     ///< Waits for other warps.
    InClusterWait,
    InWarpgroup,  ///< Waits for the rest of its warpgroup to commit their products.
  };

  LaneMask lanes = 0;
  State state = State::Ready;
  u8 barrier = 0;
  u8 neglect = 0;                   ///< The back edges at which it has stopped without `idle`.
  LaneMask idle = 0;                ///< Lanes that have been waiting further on all that time.
  LaneMask active = 0;              ///< The lanes that were running when it last stopped.
  bool polling = false;             ///< Whether that was in a loop that may poll.
  bool yielding = false;            ///< Whether that loop, or one around it, may.
  u8 patience = 0;                  ///< At a convergence barrier, the polls that it yet sits out.
  bool skipsTurn = false;           ///< It has yielded to warps that have yet to run in this round.
  u32 loop = ir::kNone;             ///< The loop at whose back edge they stopped, if they did.
  ir::OriginId origin = ir::kNone;  ///< Or else the instruction.
  const Step* step = nullptr;       ///< The op that it waits at or has just passed, if any.
  std::byte* registers = nullptr;   ///< What the rows of `step` are relative to.
  void* frame = nullptr;            ///< The engine's own.
};

struct Warp {
  Block* block = nullptr;
  u32 index = 0;
  LaneMask threads = 0;  ///< The lanes that the block's size gives it.
  LaneMask live = 0;
  LaneMask clusterArrived = 0;
  /// Word w of lane l's local memory is at `(w * 32 + l) * 4`, so one offset is one vector.
  std::byte* local = nullptr;
  std::vector<Strand> strands;
};

struct Barrier {
  u32 arrivedWarps = 0;
  u32 expectedWarps = 0;  ///< 0 for every warp that has not exited.
  u32 votes = 0;
  u32 voters = 0;
};

struct Block {
  Cluster* cluster = nullptr;
  Dim3 id;
  u32 rank = 0;  ///< In its cluster.
  u32 liveWarps = 0;
  std::byte* shared = nullptr;
  std::unique_ptr<Tmem> tmem;  ///< Null until a block of this rank allocates some.
  std::vector<Warp> warps;
  std::array<Barrier, kBarrierCount> barriers;
};

struct Cluster {
  const ir::Kernel* kernel = nullptr;  ///< It may be an outline.
  const Launch* launch = nullptr;
  Parking* parking = nullptr;
  u32 sm = 0;                   ///< That of the first block. The others are on the next ones.
  u32 sharedBytes = 0;          ///< For each block.
  u32 localBytes = 0;           ///< For each thread.
  bool phaseCompleted = false;  ///< Of an mbarrier, whose waiters have yet to be given a turn.
  std::vector<Block> blocks;
  std::vector<Region> regions;  ///< Those that this launch has used, the latest first.
  std::unordered_map<u64, std::shared_ptr<const texture::Object>> textures;  ///< By handle.
  std::array<std::byte, 32> paddedConstant;  ///< A read that runs off the end of a bank's data.
  alignas(32) std::array<std::array<u32, kMaxBlockThreads>, 3> threadIds;  ///< By axis and thread.

  /// The region that holds a global address, or null. Valid until the next call.
  const Region* findRegion(DevicePtr address) {
    if (!regions.empty() && address - regions[0].base < regions[0].size) return regions.data();
    return findOtherRegion(address);
  }
  const Region* findOtherRegion(DevicePtr address);
};

inline Dim3 threadId(const Warp& warp, u32 lane) {
  return warp.block->cluster->launch->block.at(warp.index * kWarpSize + lane);
}

/// The value of a special register that is the same throughout a block.
u64 blockSpecial(const Block& block, ir::Special which);

}  // namespace margay::machine
