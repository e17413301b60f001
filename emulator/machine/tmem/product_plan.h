// What one thread's TmemMma multiplies, and where all of that is.
#pragma once

#include "emulator/machine/tmem/footprint.h"

namespace margay::machine {

class ProductPlan {
 public:
  static constexpr u32 kStripRows = 2 * ir::kMmaTile;

  /// Sixteen rows of a block's part of A, times some of B's columns. They have sixteen lanes, both
  /// in D and in the other operands that are in tensor memory.
  struct Strip {
    u32 lane, row;
    u32 part;  ///< Which of B's columns, in units of `stripColumns`.
  };

  /// Reads and checks the descriptors. Throws Fault.
  ProductPlan(const WarpOp& op, u32 lane);

  Strip strip(u32 index) const;
  /// A bit for each of its lanes that keeps its sums.
  u32 disabledLanes(u32 rank, const Strip& strip) const;
  Panel panelOfA(u32 rank) const;
  /// The blocks of a pair each have half of B's columns.
  Panel panelOfB(u32 rank) const;

  // Each of these has all the lanes.
  TmemArea areaOfD(u32 rank) const { return area(rank, Sources::kD, stripColumns); }
  TmemArea areaOfA(u32 rank) const;
  TmemArea areaOfMetadata(u32 rank) const;
  TmemArea areaOfScales(u32 rank, bool ofA) const;
  /// The columns between a word of scales and the one that has the next bytes of the same row.
  u32 scaleStride(bool ofA) const;

  TmemFootprint footprint() const;

  const ir::TmemMmaForm form;
  u32 firstRank = 0, endRank = 0;
  ir::Mods tile;        ///< Those of an Mma op for sixteen rows and eight columns.
  ir::Factor a{}, b{};  ///< As they are stored. The tile has E4M3 for smaller floats.
  u32 piecesOfA = 2;    ///< In a row. With three, the last needs a second Mma op.
  u32 rows = 0;         ///< Of each block.
  u32 columns = 0, strips = 0, stripColumns = 0;
  u32 skippedColumns = 0;  ///< Of B, before those that are used.
  bool accumulates = false, negated = false;
  u32 scaleByteA = 0, scaleByteB = 0;

 private:
  using Sources = ir::TmemMmaSources;

  u32 field(u32 low, u32 bits) const {
    return descriptor_ >> low & static_cast<u32>(lowBits(bits));
  }
  void require(bool condition, std::string_view what) const;
  void readTypes();
  ir::BlockScales readScales();
  void readShape();
  void checkLanes();
  bool usesHalfOfLanes() const { return strips * kStripRows < ir::kTmemLanes; }
  TmemArea area(u32 rank, u32 source, u32 count, u32 offset = 0) const;
  Panel panel(char name, u32 rank, ir::Factor type, u32 count, u32 pieces) const;

  const WarpOp& op_;
  u32 lane_;
  u32 descriptor_;
  bool sparse_;
  u32 firstLane_ = 0;
};

}  // namespace margay::machine
