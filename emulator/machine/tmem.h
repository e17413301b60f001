// A block's tensor memory, and what it has allocated of it.
#pragma once

#include <deque>

#include "emulator/ir/tmem.h"
#include "emulator/machine/warp_op.h"

namespace margay::machine {

struct Block;

struct Tmem {
  using Column = std::array<u32, ir::kTmemLanes>;

  alignas(32) std::array<Column, ir::kTmemColumns> columns;
  u32 units = 0;   ///< A bit for each unit that is allocated.
  u32 firsts = 0;  ///< And for each that begins an allocation.
  bool mayAllocate = true;
  std::deque<u32> fromPeer;  ///< The first columns of allocations that the block has yet to await.
  FaultingThread allocator;  ///< The latest.
};

struct TmemAddress {
  /// The top two bits may number a byte, which the hardware ignores.
  explicit constexpr TmemAddress(u32 bits) : lane(bits >> 16 & 0x3fff), column(bits & 0xffff) {}

  u32 lane, column;
};

/// A rectangle of one block's tensor memory.
struct TmemArea {
  u32 rank = 0;
  u32 lane = 0, lanes = 0;
  u32 column = 0, columns = 0;
};

/// The area's first column. Throws the Fault of a lane's thread, in which `name` is the address,
/// unless all of it is allocated.
Tmem::Column* locateTmem(const WarpOp& op, u32 lane, const TmemArea& area, std::string_view name);

/// A shift moves rows of 32 bytes.
inline constexpr u32 kShiftedColumns = 8;

/// In each quarter of the lanes, all but the last take the row of the next.
void shiftRows(Tmem::Column* first);

/// The ranks of the blocks that an op acts on, from the first to one past the last. Throws Fault.
std::pair<u32, u32> ranksOf(const WarpOp& op, u32 lane, bool paired);

/// Before a block starts, since the one before it may have been abandoned.
void startTmem(Block& block);
/// After it has ended. Throws Fault.
void endTmem(const Block& block);

}  // namespace margay::machine
