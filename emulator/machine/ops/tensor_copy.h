// Which bytes a copy through a tensor map moves.
#pragma once

#include <functional>

#include "emulator/ir/tensor_copy.h"
#include "emulator/machine/warp_op.h"
#include "emulator/tensor_map/layout.h"

namespace margay::machine {

class TensorCopy {
 public:
  static constexpr u32 kPieceBytes = 16;

  /// A load fills in what is not `present`. A store moves a whole piece, or none of it.
  struct Piece {
    u32 shared;
    DevicePtr global;
    u32 present;
  };

  /// Reads and checks a lane's map. Throws Fault.
  TensorCopy(const WarpOp& op, u32 lane);

  const tensor_map::Map& map() const { return map_; }
  tensor_map::Format format() const {
    return static_cast<tensor_map::Format>(map_.get(tensor_map::kFormat));
  }
  /// Those of the whole box, which a load tells its barrier. Padding does not count.
  u32 bytes() const { return static_cast<u32>(rows_ * rowBytes_ / kPieceBytes * globalPiece_); }
  bool flips() const { return map_.get(tensor_map::kSwizzleAtom) == tensor_map::kFlippedAtom; }
  Access sharedAccess() const { return form_.writesTensor() ? Access::Read : Access::Write; }
  Access tensorAccess() const;

  /// Gives the pieces a row at a time.
  void forEachRow(const std::function<void(std::span<const Piece>)>& visit) const;
  void forEachAccess(const std::function<void(ir::Space, u64 address, u32 bytes)>& visit) const;

 private:
  using Point = std::array<s64, ir::kMaxTensorRank>;

  void check(bool condition, const char* reason, Cause cause = Cause::BadTensorCopy) const;
  void readMap();
  void measureBox();
  s64 size(u32 axis) const { return map_.count(tensor_map::tensorSize(axis)); }
  s64 step(u32 axis) const { return map_.count(tensor_map::elementStride(axis)); }
  /// An interleaved box has one group of channels, whatever its size says.
  bool isChannels(u32 axis) const { return axis == (interleave_ != 0 ? rank_ - 2 : 0); }
  /// The axis of an im2col's offset or corner.
  u32 spatialAxis(u32 index) const { return interleave_ != 0 ? index : index + 1; }
  void advance(Point& point, u64 row) const;
  Point withOffsets(Point point) const;

  const WarpOp& op_;
  u32 lane_;
  ir::TensorForm form_;
  tensor_map::Map map_;
  u32 rank_ = 0, interleave_ = 0;
  u32 elementBits_ = 0;  ///< An interleaved element is a group of channels.
  u32 globalPiece_ = 0;  ///< The bytes of a piece, less its padding.
  u32 span_ = 0, atom_ = 0;
  u32 shared_ = 0;
  Point start_{};
  u64 rows_ = 1;
  u32 rowBytes_ = 0, pitch_ = 0;
};

/// The lanes that have a copy to make. CUTLASS has a whole warp issue one store, which counts once.
LaneMask copyingLanes(const WarpOp& op);

}  // namespace margay::machine
