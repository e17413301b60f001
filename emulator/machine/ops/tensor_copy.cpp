#include "emulator/machine/ops/tensor_copy.h"

#include "emulator/base/address_map.h"
#include "emulator/base/swizzle.h"
#include "emulator/machine/fault.h"

namespace margay::machine {
namespace {

namespace layout = tensor_map;
using ir::TensorMode;
using ir::TensorSources;

constexpr u32 kSharedAlignment = 128, kLongestRow = 256 * 32;
/// No block has so much shared memory.
constexpr u64 kLargestBox = 1 << 18;

}  // namespace

TensorCopy::TensorCopy(const WarpOp& op, u32 lane)
    : op_(op), lane_(lane), form_(ir::TensorForm::of(op.mods())) {
  readMap();
  const u32 coordinates = op.srcCount() - TensorSources::kCoordinates;
  check(rank_ == (form_.mode == TensorMode::FourRows ? 2 : coordinates),
        "gave a number of coordinates that is not the map's rank");
  for (u32 i = 0; i < coordinates; ++i) {
    start_[i] = static_cast<s32>(op.src32(TensorSources::kCoordinates + i, lane));
    check(start_[i] >= 0 || !form_.writesTensor(), "gave a negative coordinate to a store");
  }
  check(start_[0] * elementBits_ % (8 * kPieceBytes) == 0,
        "gave a first coordinate that is not at a multiple of 16 bytes");
  shared_ = static_cast<u32>(op.address(TensorSources::kShared, lane));
  check(shared_ % kSharedAlignment == 0,
        "gave an address in shared memory that is not a multiple of 128",
        Cause::MisalignedTensorCopy);
  measureBox();
}

void TensorCopy::check(bool condition, const char* reason, Cause cause) const {
  if (!condition) op_.fail(lane_, {.cause = cause, .reason = reason});
}

void TensorCopy::readMap() {
  const DevicePtr address = op_.address(TensorSources::kMap, lane_);
  // ptxas aligns a parameter within its constant bank, which starts before the first of them.
  check(address % layout::kAlignment == 0 || address - kParamWindow < kWindowBytes,
        "gave a map whose address is not a multiple of 64", Cause::MisalignedTensorCopy);
  const std::span bytes = std::as_writable_bytes(std::span(map_.words));
  for (u32 done = 0; done < layout::kUsedBytes; done += kPieceBytes)
    op_.read(lane_, ir::Space::Generic, address + done, bytes.subspan(done, kPieceBytes));

  rank_ = static_cast<u32>(map_.count(layout::kRank));
  interleave_ = static_cast<u32>(map_.get(layout::kInterleave));
  check(format() <= layout::Format::PaddedU6, "gave a map whose element type is no type");
  check(format() != layout::Format::PaddedU4 || !form_.writesTensor(),
        "gave a map whose element type, padded 4-bit elements, is only for loads");
  check(map_.get(layout::kSwizzle96) == 0,
        "gave a map with the 96-byte swizzle, which Margay does not support");
  check(!flips() || !form_.writesTensor(),
        "gave a map whose swizzle, the flipped one, is only for loads");
  check((map_.get(layout::kIsIm2col) != 0) == form_.isIm2col() &&
            (map_.get(layout::kIsWide) != 0) == form_.isWide(),
        "gave a map whose mode, tiled or im2col, is not the instruction's");
  check(interleave_ == 0 || (interleave_ <= 2 && rank_ >= 3),
        "gave a map whose interleave is invalid, or needs a higher rank");
  check(map_.get(layout::kAddress) % kPieceBytes == 0,
        "gave a map whose global address is not a multiple of 16", Cause::MisalignedTensorCopy);
  elementBits_ = interleave_ != 0 ? interleave_ * kPieceBytes * 8 : layout::bitsOf(format());
  globalPiece_ = kPieceBytes * layout::bitsOf(format()) / layout::sharedBitsOf(format());
  span_ = kPieceBytes << map_.get(layout::kSwizzle);
  atom_ = std::to_array({16U, 32U, 32U, 64U}).at(map_.get(layout::kSwizzleAtom));
}

void TensorCopy::measureBox() {
  const auto along = [&](u32 axis) {
    const s64 length = map_.count(layout::boxSize(axis));
    if (isChannels(axis)) return static_cast<u32>(interleave_ != 0 ? 1 : length);
    return static_cast<u32>((length + step(axis) - 1) / step(axis));
  };
  const u32 elements = form_.isIm2col() && interleave_ != 0 ? 1 : along(0);
  rowBytes_ = elements * (interleave_ != 0 ? elementBits_ : layout::sharedBitsOf(format())) / 8;
  if (form_.mode == TensorMode::Tiled) {
    for (u32 axis = 1; axis < rank_; ++axis) rows_ *= along(axis);
  } else if (form_.isWide()) {
    const u32 halo = op_.src32(TensorSources::kOffsets, lane_) & lowBits(TensorSources::kHaloBits);
    check(form_.mode == TensorMode::Wide || halo == 0,
          "gave a halo to .im2col::w::128, which Margay does not support");
    rows_ =
        form_.mode == TensorMode::Wide ? static_cast<u64>(map_.count(layout::kPixels)) + halo : 128;
  } else {
    rows_ = form_.isIm2col() ? static_cast<u64>(map_.count(layout::kPixels)) : 4;
  }
  // A row that is narrower than its swizzle is padded.
  pitch_ = span_ > kPieceBytes && interleave_ == 0 ? span_ : rowBytes_;
  check(
      rowBytes_ % kPieceBytes == 0 && rowBytes_ <= pitch_,
      "gave a map whose box's rows are not a multiple of 16 bytes, or are wider than its swizzle");
  check(rows_ * pitch_ <= kLargestBox, "gave a map whose box is larger than any shared memory",
        Cause::TensorCopyOutOfBounds);
}

Access TensorCopy::tensorAccess() const {
  if (form_.action == ir::TensorAction::Reduce) return Access::Update;
  return form_.writesTensor() ? Access::Write : Access::Read;
}

/// Moves to the row that follows `row`.
void TensorCopy::advance(Point& point, u64 row) const {
  if (form_.mode == TensorMode::FourRows) {
    point[1] = start_[std::min<u64>(row + 2, start_.size() - 1)];
  } else if (form_.isIm2col()) {
    const u32 bits = form_.isWide() ? 16 : ir::im2colBits(rank_);
    for (u32 i = 0; i < (form_.isWide() ? 1 : rank_ - 2); ++i) {
      const u32 axis = spatialAxis(i);
      point[axis] += step(axis);
      if (point[axis] < size(axis) + map_.getSigned(layout::upperCorner(i, bits))) return;
      point[axis] = map_.getSigned(layout::lowerCorner(i, bits));
    }
    point[rank_ - 1] += step(rank_ - 1);
  } else {
    for (u32 axis = 1; axis < rank_; ++axis) {
      if (isChannels(axis)) continue;
      point[axis] += step(axis);
      if (point[axis] < start_[axis] + map_.count(layout::boxSize(axis))) return;
      point[axis] = start_[axis];
    }
  }
}

TensorCopy::Point TensorCopy::withOffsets(Point point) const {
  if (!form_.isIm2col()) return point;
  const u32 bits = ir::im2colBits(rank_), offsets = op_.src32(TensorSources::kOffsets, lane_);
  if (form_.isWide()) point[spatialAxis(0)] += offsets >> TensorSources::kHaloBits;
  for (u32 i = 0; i < rank_ - 2 && !form_.isWide(); ++i)
    point[spatialAxis(i)] += static_cast<s64>(offsets >> i * bits & lowBits(bits));
  return point;
}

void TensorCopy::forEachRow(const std::function<void(std::span<const Piece>)>& visit) const {
  std::array<Piece, kLongestRow / kPieceBytes> pieces;
  const u32 count = rowBytes_ / kPieceBytes, element = elementBits_ / 8;
  const s64 width = size(0) * elementBits_ / 8,
            gap = interleave_ != 0 ? (step(0) - 1) * element : 0;
  Point next = start_;
  for (u64 row = 0; row < rows_; advance(next, row++)) {
    const Point point = withOffsets(next);
    DevicePtr base = map_.get(layout::kAddress);
    bool inside = true;
    for (u32 axis = 1; axis < rank_; ++axis) {
      const u64 stride =
          map_.get(layout::strideHigh(axis - 1)) << 32 | map_.get(layout::strideLow(axis - 1));
      base += static_cast<u64>(point[axis]) * stride << layout::kStrideShift;
      inside &= point[axis] >= 0 && point[axis] < size(axis);
    }
    const u32 first = shared_ + static_cast<u32>(row) * pitch_;
    for (u32 i = 0; i < count; ++i) {
      const u32 done = i * globalPiece_;
      const s64 column = point[0] * elementBits_ / 8 + done + (gap != 0 ? done / element * gap : 0);
      const s64 left = inside && column >= 0 ? std::clamp<s64>(width - column, 0, globalPiece_) : 0;
      const auto present =
          static_cast<u32>(left != 0 && form_.writesTensor() ? globalPiece_ : left);
      pieces[i] = {swizzled(first + i * kPieceBytes, span_, atom_), base + static_cast<u64>(column),
                   present};
    }
    visit(std::span(pieces).first(count));
  }
}

void TensorCopy::forEachAccess(const std::function<void(ir::Space, u64, u32)>& visit) const {
  forEachRow([&](std::span<const Piece> pieces) {
    for (const Piece& piece : pieces) {
      if (piece.present != 0) visit(ir::Space::Global, piece.global, piece.present);
      if (piece.present != 0 || !form_.writesTensor())
        visit(ir::Space::Shared, piece.shared, kPieceBytes);
    }
  });
}

LaneMask copyingLanes(const WarpOp& op) {
  if (ir::TensorForm::of(op.mods()).action != ir::TensorAction::Store) return op.mask();
  const u32 first = firstLane(op.mask());
  LaneMask lanes = LaneMask{1} << first;
  for (const u32 lane : op.lanes()) {
    for (u32 source = 0; source < op.srcCount(); ++source)
      lanes |= op.src(source, lane) != op.src(source, first) ? LaneMask{1} << lane : 0;
  }
  return lanes;
}

}  // namespace margay::machine
